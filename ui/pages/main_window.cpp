#include "pages/main_window.h"

#include <QApplication>
#include <QClipboard>
#include <QCloseEvent>
#include <QFileInfo>
#include <QMimeData>
#include <QRegularExpression>
#include <QSettings>
#include <QSplitter>
#include <QStatusBar>
#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "compare/output.h"
#include "pages/compare_page.h"
#include "pages/figure_dialog.h"
#include "pages/file_dialogs.h"
#include "pages/live_page.h"
#include "pages/options_panel.h"
#include "pages/profile_page.h"
#include "pages/python_dialog.h"
#include "pages/runs_panel.h"
#include "pages/sweep_bar.h"
#include "pages/training_page.h"
#include "pages/window_settings.h"
#include "record/result_file.h"
#include "record/sweep_file.h"
#include "sweep/again.h"
#include "sweep/naming.h"

namespace gfnprof::ui {

MainWindow::MainWindow(std::unique_ptr<Backend> backend, const Library& library)
    : library_(library),
      feed_(library, runs_),
      files_(library, runs_, feed_),
      runner_(std::move(backend), library),
      menus_(*this, qt(library.folder().string())),
      sweep_(new SweepBar(runner_, menus_)),
      options_(new OptionsPanel(runner_.backend())),
      live_(new LivePage(runs_, [this] { return compare_->options(); })),
      profile_(new ProfilePage(runs_, library)),
      compare_(new ComparePage(runs_)),
      list_(new RunsPanel(runs_, files_, library)),
      banner_(new Banner),
      pages_(new QTabWidget) {
    QApplication::setStyle(makeStyle());
    setWindowTitle("gfnprof");
    setWindowIcon(QIcon(":/gfnprof.png"));
    setAcceptDrops(true);
    buildLayout();
    connectParts();
    connectEngine();
    connectRunActions();
    connectFileActions();
    menus_.dark->setChecked(
        QSettings().value("dark", QApplication::palette().window().color().lightness() < 128).toBool());
    QApplication::setPalette(windowPalette(menus_.dark->isChecked()));
    restoreLayout(*this);
    if (const auto request = lastRequest()) options_->setRequest(*request);
    updateActions();
}

// These point into the list of runs, so they go first.
MainWindow::~MainWindow() {
    qDeleteAll(findChildren<QDialog*>(Qt::FindDirectChildrenOnly));
    delete takeCentralWidget();
    delete sweep_;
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
             {live_, "Live"}, {profile_, "Profile"}, {compare_, "Compare"}, {new TrainingPage(runs_), "Training"}}) {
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
    connect(list_, &RunsPanel::rerunRequested, this, [this](const std::vector<const Run*>& runs) { rerun(runs, 1); });
    connect(list_, &RunsPanel::resumeRequested, this, [this](const std::vector<const Run*>& runs) {
        reporting([&] { start(casesToResume(runs, library_, options_->python())); });
    });
    connect(list_, &RunsPanel::sendRequested, this,
            [this](const std::vector<const Run*>& runs) { reporting([&] { send(runs); }); });
    auto* rows = new QSplitter(Qt::Vertical);
    rows->setObjectName("rows");
    rows->addWidget(upper);
    rows->addWidget(list_);
    rows->setStretchFactor(0, 1);
    rows->setSizes({520, 150});
    auto* columns = new QSplitter;
    columns->setObjectName("columns");
    columns->addWidget(options_);
    columns->addWidget(rows);
    columns->setStretchFactor(1, 1);
    columns->setSizes({270, 1010});
    for (QSplitter* splitter : {rows, columns}) splitter->setChildrenCollapsible(false);
    setCentralWidget(columns);
    statusBar()->addWidget(sweep_, 1);
    resize(1280, 720);
}

void MainWindow::connectParts() {
    connect(options_, &OptionsPanel::runRequested, menus_.run, &QAction::trigger);
    connect(options_, &OptionsPanel::stopRequested, menus_.stop, &QAction::trigger);
    connect(options_, &OptionsPanel::pythonRequested, menus_.setUpPython, &QAction::trigger);
    connect(options_, &OptionsPanel::requestChanged, this, &MainWindow::updateActions);
    connect(&runs_, &RunListModel::selectionChanged, this, &MainWindow::updateActions);
    connect(profile_, &ProfilePage::openRequested, menus_.open, &QAction::trigger);
    connect(profile_, &ProfilePage::sourcesChanged, this, &MainWindow::updateActions);
    connect(compare_, &ComparePage::repeatsRequested, this, &MainWindow::rerun);
    connect(&feed_, &RunFeed::failed, this, &MainWindow::complain);
    connect(&files_, &RunFiles::failed, this, &MainWindow::complain);
    connect(&files_, &RunFiles::done, this, [this](const QString& message) {
        log::info(message.toStdString());
        sweep_->showStatus(message);
    });
    connect(&files_, &RunFiles::traceFound, this, [this](const QString& path) {
        profile_->openTrace(path);
        pages_->setCurrentWidget(profile_);
    });
    connect(&files_, &RunFiles::sweepFound, this, [this](const config::Request& request) {
        formHasUnseenScript_ = formHasUnseenScript_ || request.isForScript();
        options_->setRequest(request);
    });
}

void MainWindow::connectEngine() {
    connect(&runner_, &Runner::runBegan, &feed_, &RunFeed::expect);
    connect(&runner_, &Runner::runEnded, this, [this](const std::shared_ptr<Run>& run, const std::string& caseText) {
        if (run->status == Status::Failed) {
            failedIds_.push_back(run->id);
            banner_->showMessage(qt("In " + caseText + ": " + run->reason));
        }
        const std::string failedScript = run->status == Status::Failed && run->isScript() ? run->id : "";
        feed_.conclude(run);
        if (!failedScript.empty()) feed_.refresh([this, failedScript] { list_->showOutputOf(failedScript); });
    });
    connect(&runner_, &Runner::finished, this, [this] {
        feed_.refresh([this] {
            running_ = false;
            menus_.pause->setChecked(false);
            updateActions();
            if (closing_) close();
        });
    });
    connect(menus_.stop, &QAction::triggered, &runner_, &Runner::stop);
    connect(menus_.pause, &QAction::toggled, &runner_, &Runner::setPaused);
    on(menus_.skip, [this] {
        runner_.skip();
        menus_.pause->setChecked(false);
    });
}

void MainWindow::reporting(const std::function<void()>& work) {
    try {
        work();
    } catch (const std::runtime_error& error) {
        complain(qt(error.what()));
    }
}

void MainWindow::on(QAction* action, std::function<void()> handler) {
    connect(action, &QAction::triggered, this, [this, work = std::move(handler)] { reporting(work); });
}

void MainWindow::connectRunActions() {
    on(menus_.run, [this] { run(); });
    on(menus_.rerunFailed, [this] { rerun(runs_.find(failedIds_), 1); });
    on(menus_.setUpPython, [this] {
        auto* dialog = new PythonDialog(this);
        connect(dialog, &QDialog::finished, options_, &OptionsPanel::validate);
        dialog->show();
    });
    on(menus_.copyCommand, [this] {
        QApplication::clipboard()->setText(qt(options_->request().value_or(config::Request()).commandLine()));
        sweep_->showStatus("Copied: " + QApplication::clipboard()->text());
    });
    on(menus_.loadSweep,
       [this] { askToOpen(*this, [this](const QStringList& paths) { files_.openSweep(paths.value(0)); }); });
    on(menus_.saveSweep, [this] {
        exportAs("sweep", {"json"},
                 [request = options_->request().value_or(config::Request())](const QString& /*path*/) -> FileWriter {
                     return [request](const std::filesystem::path& file) { writeSweepFile(file, request); };
                 });
    });
    on(menus_.dark, [this] {
        QApplication::setPalette(windowPalette(menus_.dark->isChecked()));
        QSettings().setValue("dark", menus_.dark->isChecked());
    });
}

void MainWindow::connectFileActions() {
    on(menus_.open, [this] { askToOpen(*this, [this](const QStringList& paths) { openFiles(paths); }); });
    on(menus_.import, [this] { askToOpen(*this, [this](const QStringList& paths) { files_.import(paths); }); });
    on(menus_.exportPage,
       [this] { (pages_->currentWidget() == profile_ ? menus_.exportTable : menus_.exportFigure)->trigger(); });
    on(menus_.exportFigure, [this] { exportFigure(); });
    on(menus_.exportTable, [this] {
        exportAs("table", {"png", "pdf", "svg", "json", "csv", "md", "tex"},
                 [this](const QString& path) { return profile_->tableWriter(path); });
    });
    on(menus_.exportComparison, [this] {
        exportAs("comparison", {"tex", "md", "csv"},
                 [this](const QString& /*path*/) { return files_.tickedWriter(compare_->options()); });
    });
    on(menus_.exportRuns, [this] {
        exportAs("runs", {"json", "zip"}, [this](const QString& path) {
            if (holdSource(runs_.snapshot().pointers()))
                banner_->showMessage(qt(compare::sourceNotice(path.toStdString())));
            return files_.tickedWriter({});
        });
    });
}

void MainWindow::openFiles(QStringList paths) {
    const QStringList scripts = paths.filter(QRegularExpression("\\.py$", QRegularExpression::CaseInsensitiveOption));
    paths.removeIf([&](const QString& path) { return scripts.contains(path); });
    files_.open(paths);
    if (scripts.isEmpty()) return;
    QStringList absolute;
    for (const QString& path : scripts) absolute << QFileInfo(path).absoluteFilePath();
    options_->setScriptFiles(absolute);
}

void MainWindow::run() {
    const std::optional<config::Request> request = options_->request();
    if (!request) return;
    const std::vector<config::Case> cases = namedCases(*request, library_);
    if (!formHasUnseenScript_) consent_.grant(cases);
    start(cases, [this, cases, request = *request] {
        formHasUnseenScript_ = formHasUnseenScript_ && !request.isForScript();
        saveLastRequest(request);
        options_->rememberScript();
        log::setThreshold(request.logLevel("info"));
        claimRunId(request, cases, library_);
        runs_.untickAll();
    });
}

void MainWindow::start(const std::vector<config::Case>& cases, const std::function<void()>& prepare) {
    if (running_) throw std::runtime_error("A sweep is running. Wait for it, or stop it.");
    consent_.require(*this, cases, [this, cases, prepare] {
        reporting([&] {
            if (prepare) prepare();
            launch(cases);
        });
    });
}

void MainWindow::launch(std::vector<config::Case> cases) {
    banner_->hide();
    if (cases.empty()) return;
    for (config::Case& toRun : cases) toRun.settings.set(opt::interface, "window");
    failedIds_.clear();
    runner_.start(std::move(cases));
    running_ = true;
    updateActions();
}

void MainWindow::rerun(const std::vector<const Run*>& runs, int repeats) {
    reporting([&] { start(casesToRepeat(runs, repeats, options_->python())); });
}

void MainWindow::send(const std::vector<const Run*>& runs) {
    const auto& request = options_->request();
    const Values settings = request ? request->cases().front().settings : Values();
    if (!Trackers::areAskedFor(settings))
        throw std::runtime_error("Choose a tracker first, under Trackers in the form.");
    for (const Run* run : runs) {
        if (library_.contains(run->id)) {
            runner_.trackers().send(library_.folder() / run->id, settings);
        } else {
            runner_.trackers().send(*run, settings);
        }
    }
    sweep_->showStatus(qt("Sending " + text::counted(std::ssize(runs), "run") + ". The log says how it went."));
}

void MainWindow::updateActions() {
    const bool anyTicked = runs_.hasTicked();
    const bool isValid = options_->request().has_value();
    for (QAction* action : {menus_.stop, menus_.pause, menus_.skip}) action->setEnabled(running_);
    menus_.rerunFailed->setEnabled(!running_ && !failedIds_.empty());
    sweep_->setRunning(running_);
    options_->setRunning(running_);
    menus_.run->setEnabled(!running_ && isValid);
    for (QAction* action : {menus_.copyCommand, menus_.saveSweep}) action->setEnabled(isValid);
    for (QAction* action : {menus_.exportFigure, menus_.exportComparison, menus_.exportRuns})
        action->setEnabled(anyTicked);
    menus_.exportPage->setEnabled(anyTicked || profile_->hasTable());
    menus_.exportTable->setEnabled(profile_->hasTable());
    for (int index = 0; index < pages_->count(); ++index)
        qobject_cast<Page*>(pages_->widget(index))->setCanRun(menus_.run->isEnabled());
}

void MainWindow::exportFigure() {
    using figure::Kind;
    constexpr std::array byPage{Kind::Iterations, Kind::Operators, Kind::Speedup, Kind::Quality};
    figure::Request request = pages_->currentWidget() == live_ ? live_->figureRequest() : figure::Request();
    request.kind = byPage.at(pages_->currentIndex());
    request.comparison = compare_->options();
    (new FigureDialog(runs_.snapshot(), request, files_, this))->show();
}

void MainWindow::exportAs(const QString& what, const QStringList& suffixes,
                          const std::function<FileWriter(const QString& path)>& prepare) {
    askToSave(*this, what, suffixes, [this, what, prepare](const QString& path) {
        reporting([&] { files_.write(path, "the " + what, prepare(path)); });
    });
}

void MainWindow::complain(const QString& message) {
    log::error(message.toStdString());
    banner_->showMessage(message);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    saveLayout(*this);
    // What is restored tomorrow passes for the user's own.
    const auto& request = options_->request();
    if (request && !(formHasUnseenScript_ && request->isForScript())) saveLastRequest(*request);
    closing_ = running_;
    menus_.stop->trigger();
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
