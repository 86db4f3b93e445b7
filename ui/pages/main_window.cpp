#include "pages/main_window.h"

#include <QApplication>
#include <QClipboard>
#include <QCloseEvent>
#include <QMimeData>
#include <QSettings>
#include <QStatusBar>
#include <QToolButton>
#include <algorithm>
#include <utility>

#include "config/options.h"
#include "config/text.h"
#include "log/log.h"
#include "pages/file_dialogs.h"
#include "pages/live_page.h"
#include "pages/options_panel.h"
#include "pages/profile_page.h"
#include "pages/python_dialog.h"
#include "pages/runs_panel.h"
#include "pages/training_page.h"

namespace gfnprof::ui {
namespace {

constexpr int kSettingsVersion = 1;

}  // namespace

MainWindow::MainWindow(std::unique_ptr<Backend> backend, const Library& library)
    : files_(library, runs_),
      watcher_(library, runs_),
      runner_(std::move(backend), library),
      menus_(*this, qt(library.folder().string())),
      options_(new OptionsPanel(runner_.backend())),
      live_(new LivePage(runs_)),
      profile_(new ProfilePage(runs_, library)),
      banner_(new Banner),
      pages_(new QTabWidget),
      columns_(new QSplitter),
      rows_(new QSplitter(Qt::Vertical)),
      status_(plainLabel("Ready")),
      progressBar_(new QProgressBar),
      stage_(plainLabel()) {
    QApplication::setStyle(makeStyle());
    setWindowTitle("gfnprof");
    setWindowIcon(QIcon(":/gfnprof.png"));
    setAcceptDrops(true);
    buildLayout();
    connectActions();
    restoreSettings();
    updateActions();
    ticker_.start(200);
}

// The pages point into the list of runs, so they go first.
MainWindow::~MainWindow() {
    delete takeCentralWidget();
}

void MainWindow::buildLayout() {
    auto* exportButton = new QToolButton;
    exportButton->setText("Export  ");
    exportButton->setMenu(menus_.exports);
    exportButton->setPopupMode(QToolButton::InstantPopup);
    exportButton->setAutoRaise(true);
    pages_->setObjectName("pages");
    pages_->setDocumentMode(true);
    pages_->setCornerWidget(exportButton);
    for (const auto& [page, title] : std::initializer_list<std::pair<Page*, QString>>{
             {live_, "Live"}, {profile_, "Profile"}, {new TrainingPage(runs_), "Training"}}) {
        const int index = pages_->addTab(page, title);
        connect(page, &Page::runRequested, menus_.run, &QAction::trigger);
        menus_.view->addAction("&" + title, QKeySequence(QString("Ctrl+%1").arg(index + 1)), this,
                               [this, index] { pages_->setCurrentIndex(index); });
    }

    auto* upper = new QWidget;
    auto* column = new QVBoxLayout(upper);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(banner_);
    column->addWidget(pages_, 1);
    rows_->addWidget(upper);
    rows_->addWidget(new RunsPanel(runs_));
    rows_->setStretchFactor(0, 1);
    rows_->setSizes({520, 150});
    columns_->addWidget(options_);
    columns_->addWidget(rows_);
    columns_->setStretchFactor(1, 1);
    columns_->setSizes({270, 1010});
    for (QSplitter* splitter : {rows_, columns_}) splitter->setChildrenCollapsible(false);
    setCentralWidget(columns_);

    progressBar_->setRange(0, 1000);
    progressBar_->setTextVisible(false);
    progressBar_->setFixedSize(180, 10);
    progressBar_->setAccessibleName("Progress of the case");
    status_->setObjectName("status");
    status_->setContentsMargins(8, 0, 4, 0);
    statusBar()->addWidget(status_);
    statusBar()->addWidget(progressBar_);
    statusBar()->addWidget(stage_, 1);
    resize(1280, 720);
}

void MainWindow::connectActions() {
    connect(options_, &OptionsPanel::runRequested, menus_.run, &QAction::trigger);
    connect(options_, &OptionsPanel::stopRequested, menus_.stop, &QAction::trigger);
    connect(options_, &OptionsPanel::requestChanged, this, &MainWindow::updateActions);
    connect(&runs_, &RunListModel::selectionChanged, this, &MainWindow::updateActions);
    connect(&runner_, &Runner::eventsArrived, this, &MainWindow::receive);
    connect(&runner_, &Runner::finished, this, &MainWindow::sweepFinished);
    connect(&ticker_, &QTimer::timeout, this, &MainWindow::tick);
    connect(options_, &OptionsPanel::pythonRequested, menus_.setUpPython, &QAction::trigger);
    connect(&watcher_, &LibraryWatcher::failed, this, &MainWindow::complain);
    connect(profile_, &ProfilePage::openRequested, menus_.open, &QAction::trigger);
    connect(profile_, &ProfilePage::sourcesChanged, this, &MainWindow::updateActions);
    connect(&files_, &RunFiles::traceFound, this, [this](const QString& path) {
        profile_->openTrace(path);
        pages_->setCurrentWidget(profile_);
    });
    connect(&files_, &RunFiles::failed, this, &MainWindow::complain);
    connect(&files_, &RunFiles::done, this, [this](const QString& message) {
        log::info(message.toStdString());
        status_->setText(message);
    });

    const auto on = [this](QAction* action, auto handler) {
        connect(action, &QAction::triggered, this, std::move(handler));
    };
    on(menus_.run, [this] { run(); });
    on(menus_.stop, [this] { runner_.stop(); });
    on(menus_.open, [this] { askToOpen(*this, [this](const QStringList& paths) { openFiles(paths); }); });
    on(menus_.setUpPython, [this] {
        auto* dialog = new PythonDialog(this);
        connect(dialog, &QDialog::finished, options_, &OptionsPanel::validate);
        dialog->show();
    });
    on(menus_.exportPage,
       [this] { (pages_->currentWidget() == profile_ ? menus_.exportTable : menus_.exportChart)->trigger(); });
    on(menus_.exportChart, [this] {
        exportAs("figure", {"png"}, [this](const QString& /*path*/) -> Writer {
            return [image = drawFigure({.axis = live_->timeAxis()}, runs_.ticked())](
                       const std::filesystem::path& file) { savePng(image, file); };
        });
    });
    on(menus_.exportTable, [this] {
        exportAs("table", {"png", "json", "csv", "md", "tex"},
                 [this](const QString& path) { return profile_->tableWriter(path); });
    });
    on(menus_.exportRuns,
       [this] { askToSave(*this, "runs", {"json"}, [this](const QString& path) { files_.saveTicked(path); }); });
    on(menus_.copyCommand, [this] {
        QApplication::clipboard()->setText(qt(options_->request().value_or(config::Request()).commandLine()));
        status_->setText("Copied: " + QApplication::clipboard()->text());
    });
    on(menus_.dark, [](bool dark) {
        QApplication::setPalette(windowPalette(dark));
        QSettings().setValue("dark", dark);
    });
}

void MainWindow::restoreSettings() {
    const QSettings settings;
    menus_.dark->setChecked(
        settings.value("dark", QApplication::palette().window().color().lightness() < 128).toBool());
    QApplication::setPalette(windowPalette(menus_.dark->isChecked()));
    if (settings.value("version").toInt() != kSettingsVersion) return;
    restoreGeometry(settings.value("geometry").toByteArray());
    columns_->restoreState(settings.value("columns").toByteArray());
    rows_->restoreState(settings.value("rows").toByteArray());

    try {
        config::Request request;
        for (const QString& line : settings.value("options").toStringList()) {
            const std::string key = line.section(' ', 0, 0).toStdString();
            const std::string rest = line.section(' ', 1).toStdString();
            request.set(key, config::option(key).type == config::Type::Text ? WordList{rest} : text::split(rest, ' '));
        }
        if (settings.contains("options")) options_->setRequest(request);
    } catch (const config::UsageError& error) {
        log::warning(std::string("The last options were not restored: ") + error.what());
    }
}

void MainWindow::saveSettings() const {
    QSettings settings;
    settings.setValue("version", kSettingsVersion);
    settings.setValue("geometry", saveGeometry());
    settings.setValue("columns", columns_->saveState());
    settings.setValue("rows", rows_->saveState());

    const auto& request = options_->request();
    if (!request) return;
    QStringList lines;
    for (const auto& [key, words] : request->words()) lines << qt(key + " " + text::join(words, " "));
    settings.setValue("options", lines);
}

void MainWindow::run() {
    const auto& request = options_->request();
    if (!request) return;
    std::vector<config::Case> cases = request->cases();
    for (config::Case& each : cases) each.settings.set("interface", "window");
    saveSettings();
    banner_->hide();
    runs_.untickAll();
    progress_ = Progress(cases.size());
    runner_.start(std::move(cases));
    tick();
    updateActions();
}

void MainWindow::receive(const std::vector<Event>& events) {
    for (const Event& event : events) {
        progress_.apply(event);
        const auto* finished = std::get_if<Finished>(&event);
        if (finished != nullptr && finished->status == Status::Failed)
            banner_->showMessage(qt("In " + progress_.caseText() + ": " + finished->reason));
    }
    runs_.apply(events);
}

void MainWindow::tick() {
    QElapsedTimer cost;
    cost.start();
    runs_.summarizeLive();
    ticker_.setInterval(static_cast<int>(std::clamp<qint64>(50 * cost.elapsed(), 200, 1000)));
    if (!runner_.isRunning()) return;
    status_->setText(qt(progress_.caseText()));
    progressBar_->setValue(static_cast<int>(1000 * progress_.fraction()));
    stage_->setText(closing_ ? "keeping the run before closing" : qt(progress_.stageText()));
}

void MainWindow::sweepFinished() {
    status_->setText(qt(progress_.outcomeText()));
    stage_->clear();
    updateActions();
    if (closing_) close();
}

void MainWindow::updateActions() {
    const bool running = runner_.isRunning();
    const bool anyTicked = !runs_.ticked().empty();
    options_->setRunning(running);
    progressBar_->setVisible(running);
    menus_.run->setEnabled(!running && options_->request().has_value());
    menus_.stop->setEnabled(running);
    menus_.copyCommand->setEnabled(options_->request().has_value());
    for (QAction* action : {menus_.exportChart, menus_.exportRuns}) action->setEnabled(anyTicked);
    menus_.exportPage->setEnabled(anyTicked || profile_->hasTable());
    menus_.exportTable->setEnabled(profile_->hasTable());
    for (int index = 0; index < pages_->count(); ++index)
        qobject_cast<Page*>(pages_->widget(index))->setCanRun(menus_.run->isEnabled());
}

void MainWindow::exportAs(const QString& what, const QStringList& suffixes,
                          const std::function<Writer(const QString& path)>& prepare) {
    askToSave(*this, what, suffixes, [this, what, prepare](const QString& path) {
        try {
            files_.write(path, "the " + what, prepare(path));
        } catch (const std::runtime_error& error) {
            complain(qt(error.what()));
        }
    });
}

void MainWindow::complain(const QString& message) {
    log::error(message.toStdString());
    banner_->showMessage(message);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    saveSettings();
    closing_ = runner_.isRunning();
    runner_.stop();
    event->setAccepted(!closing_);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (std::ranges::any_of(event->mimeData()->urls(), &QUrl::isLocalFile)) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    QStringList paths;
    for (const QUrl& url : event->mimeData()->urls()) {
        if (url.isLocalFile()) paths << url.toLocalFile();
    }
    openFiles(paths);
}

}  // namespace gfnprof::ui
