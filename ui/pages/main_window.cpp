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
#include "pages/compare_page.h"
#include "pages/file_dialogs.h"
#include "pages/live_page.h"
#include "pages/manual_window.h"
#include "pages/options_panel.h"
#include "pages/profile_page.h"
#include "pages/python_dialog.h"
#include "pages/runs_panel.h"
#include "pages/style.h"
#include "pages/sweep_bar.h"
#include "pages/training_page.h"
#include "pages/window_exports.h"
#include "pages/window_settings.h"
#include "record/sweep_file.h"
#include "sweep/again.h"
#include "sweep/naming.h"

namespace gfnprof::ui {

namespace {

// A message in the banner goes when its cause does, or when the same is tried again.
constexpr const char* kOfRunning = "running";
constexpr const char* kOfBusyEngine = "busy engine";
constexpr const char* kOfFiles = "files";
constexpr const char* kOfSending = "sending";

}  // namespace

MainWindow::MainWindow(std::unique_ptr<Backend> backend, const Library& library)
    : library_(library),
      feed_(library, runs_),
      files_(library, feed_),
      runner_(std::move(backend), library),
      menus_(*this, qt(library.folder().string())),
      sweep_(new SweepBar(runner_, menus_)),
      options_(new OptionsPanel(runner_.backend(), runs_)),
      live_(new LivePage(feed_)),
      profile_(new ProfilePage(runs_, library)),
      compare_(new ComparePage(feed_)),
      list_(new RunsPanel(feed_, files_, library)),
      banner_(new Banner),
      pages_(new QTabWidget),
      exports_(new WindowExports(*this, menus_, feed_, files_, library, *profile_,
                                 [this]() -> Page& { return currentPage(); })) {
    QApplication::setStyle(makeStyle());
    setWindowTitle("gfnprof");
    setWindowIcon(QIcon(":/gfnprof.png"));
    setAcceptDrops(true);
    buildLayout();
    connectParts();
    connectEngine();
    connectRunActions();
    connectFileActions();
    connectViewActions();
    menus_.dark->setChecked(
        QSettings().value("dark", QApplication::palette().window().color().lightness() < 128).toBool());
    QApplication::setPalette(windowPalette(menus_.dark->isChecked()));
    restoreLayout(*this);
    if (const auto request = lastRequest()) options_->setRequest(*request);
    feed_.refresh([this] { options_->validate(); });  // The library's runs make its estimate better.
    updateActions();
}

// These point into the model and the feed, so they go first.
MainWindow::~MainWindow() {
    qDeleteAll(findChildren<QDialog*>(Qt::FindDirectChildrenOnly));
    delete takeCentralWidget();
    delete sweep_;
}

void MainWindow::buildLayout() {
    QToolButton* exportButton = toolButton(Icon::Export, "Export  ");
    exportButton->setMenu(menus_.exports);
    exportButton->setPopupMode(QToolButton::InstantPopup);
    QToolButton* formButton = toolButton(Icon::Form, "Form", false);
    formButton->setDefaultAction(menus_.form);
    pages_->setObjectName("pages");
    pages_->setDocumentMode(true);
    pages_->setCornerWidget(exportButton);
    pages_->setCornerWidget(formButton, Qt::TopLeftCorner);
    for (const auto& [page, title] : std::initializer_list<std::pair<Page*, QString>>{
             {live_, "Live"}, {compare_, "Compare"}, {profile_, "Profile"}, {new TrainingPage(feed_), "Training"}}) {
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
    auto* rows = new QSplitter(Qt::Vertical);
    rows->setObjectName("rows");
    rows->addWidget(upper);
    rows->addWidget(list_);
    rows->setStretchFactor(0, 3);
    rows->setStretchFactor(1, 1);
    auto* columns = new QSplitter;
    columns->setObjectName("columns");
    columns->addWidget(options_);
    columns->addWidget(rows);
    columns->setStretchFactor(1, 1);
    columns->setSizes({270, 1010});
    rows->setSizes({488, 182});
    for (QSplitter* splitter : {rows, columns}) splitter->setChildrenCollapsible(false);
    setCentralWidget(columns);
    statusBar()->addWidget(sweep_, 1);
    resize(1280, 720);
}

Page& MainWindow::currentPage() const {
    return *qobject_cast<Page*>(pages_->currentWidget());
}

void MainWindow::connectParts() {
    connect(&options_->footer(), &FormFooter::runRequested, menus_.run, &QAction::trigger);
    connect(&options_->footer(), &FormFooter::stopRequested, menus_.stop, &QAction::trigger);
    connect(options_, &OptionsPanel::pythonRequested, menus_.setUpPython, &QAction::trigger);
    connect(options_, &OptionsPanel::requestChanged, this, [this] {
        banner_->withdraw(kOfSending);
        updateActions();
    });
    connect(&runs_, &RunTreeModel::selectionChanged, this, &MainWindow::updateActions);
    connect(pages_, &QTabWidget::currentChanged, this, [this] { runs_.setWatching(&currentPage() == live_); });
    connect(profile_, &ProfilePage::openRequested, menus_.open, &QAction::trigger);
    connect(profile_, &ProfilePage::sourcesChanged, this, &MainWindow::updateActions);
    connect(compare_, &ComparePage::repeatsRequested, this, &MainWindow::rerun);
    connect(list_, &RunsPanel::rerunRequested, this, [this](const RunSnapshot& runs) { rerun(runs, 1); });
    connect(list_, &RunsPanel::resumeRequested, this, [this](const RunSnapshot& runs) {
        reporting(kOfRunning, [&] { start(casesToResume(runs.pointers(), library_, options_->python())); });
    });
    connect(list_, &RunsPanel::sendRequested, this,
            [this](const RunSnapshot& runs) { reporting(kOfSending, [&] { send(runs); }); });
    connect(list_, &RunsPanel::sweepComparisonRequested, this, [this] {
        compare_->setSweepsApart(true);
        pages_->setCurrentWidget(compare_);
    });
    connect(&feed_, &RunFeed::failed, this, [this](const QString& message) { complain(message, {}); });
}

void MainWindow::connectEngine() {
    connect(&runner_, &Runner::runBegan, &feed_, &RunFeed::expect);
    connect(&runner_, &Runner::runEnded, this, [this](const std::shared_ptr<Run>& run, const std::string& caseText) {
        if (run->status == Status::Failed) {
            failed_.runs.push_back(
                std::make_shared<const Run>(Run{.id = run->id, .config = run->config, .settings = run->settings}));
            banner_->showMessage(qt("In " + caseText + ": " + run->reason), kOfRunning);
        }
        const std::string failedScript = run->status == Status::Failed && run->isScript() ? run->id : "";
        feed_.conclude(run);
        if (!failedScript.empty()) feed_.whenSettled([this, failedScript] { list_->showOutputOf(failedScript); });
    });
    connect(&runner_, &Runner::finished, this, [this] {
        feed_.whenSettled([this] {
            running_ = false;
            runs_.setOwnSweepRuns(false);
            menus_.pause->setChecked(false);
            banner_->withdraw(kOfBusyEngine);
            options_->validate();
            if (closing_) close();
        });
    });
    connect(menus_.stop, &QAction::triggered, &runner_, &Runner::stop);
    connect(menus_.pause, &QAction::toggled, &runner_, &Runner::setPaused);
    connect(menus_.skip, &QAction::triggered, this, [this] {
        runner_.skip();
        menus_.pause->setChecked(false);
    });
}

void MainWindow::reporting(const QString& cause, const std::function<void()>& work) {
    banner_->withdraw(cause);
    try {
        work();
    } catch (const std::runtime_error& error) {
        complain(qt(error.what()), cause);
    }
}

void MainWindow::connectRunActions() {
    connect(menus_.run, &QAction::triggered, this, [this] { reporting(kOfRunning, [this] { run(); }); });
    connect(menus_.rerunFailed, &QAction::triggered, this, [this] { rerun(failed_, 1); });
    connect(menus_.setUpPython, &QAction::triggered, this, [this] {
        const config::PythonNeed& need = options_->pythonToSetUp();
        auto* dialog = new PythonDialog(need, options_->findPython(need), this);
        connect(dialog, &QDialog::finished, options_, &OptionsPanel::validate);
        dialog->show();
    });
    connect(menus_.copyCommand, &QAction::triggered, this, [this] {
        QApplication::clipboard()->setText(qt(options_->request().value_or(config::Request()).commandLine()));
        sweep_->showStatus("Copied: " + QApplication::clipboard()->text());
    });
    connect(menus_.loadSweep, &QAction::triggered, this,
            [this] { askToOpen(*this, [this](const QStringList& paths) { files_.openSweep(paths.value(0)); }); });
    connect(menus_.saveSweep, &QAction::triggered, this, [this] {
        exports_->exportAs(
            "sweep", {"json"},
            [request = options_->request().value_or(config::Request())](const QString& /*path*/) -> FileWriter {
                return [request](const std::filesystem::path& file) { writeSweepFile(file, request); };
            });
    });
}

void MainWindow::connectFileActions() {
    connect(menus_.open, &QAction::triggered, this,
            [this] { askToOpen(*this, [this](const QStringList& paths) { openFiles(paths); }); });
    connect(menus_.openFolder, &QAction::triggered, this,
            [this] { askForFolder(*this, [this](const QString& path) { openFiles({path}); }); });
    connect(menus_.import, &QAction::triggered, this,
            [this] { askToOpen(*this, [this](const QStringList& paths) { files_.import(paths); }); });
    connect(exports_, &WindowExports::noticed, this, [this](const QString& message) { banner_->showMessage(message); });
    connect(&files_, &RunFiles::began, this, [this] { banner_->withdraw(kOfFiles); });
    connect(&files_, &RunFiles::failed, this, [this](const QString& message) { complain(message, kOfFiles); });
    connect(&files_, &RunFiles::done, this, [this](const QString& message) {
        log::info(message.toStdString());
        sweep_->showStatus(message);
    });
    connect(&files_, &RunFiles::tracesFound, this, [this](const QStringList& paths) {
        profile_->openTraces(paths);
        pages_->setCurrentWidget(profile_);
        menus_.form->setChecked(false);
    });
    connect(&files_, &RunFiles::sweepFound, this, [this](const config::Request& request) {
        formHasUnseenScript_ = formHasUnseenScript_ || request.isForScript();
        options_->setRequest(request);
        menus_.form->setChecked(true);
    });
}

void MainWindow::connectViewActions() {
    connect(menus_.form, &QAction::toggled, this, [this](bool isShown) {
        options_->setVisible(isShown);
        sweep_->setHasStop(!isShown);
    });
    connect(menus_.dark, &QAction::triggered, this, [](bool isDark) {
        QApplication::setPalette(windowPalette(isDark));
        QSettings().setValue("dark", isDark);
    });
    const auto showManual = [this](const QString& link) {
        if (manual_ == nullptr) manual_ = new ManualWindow(this);
        manual_->showPart(link);
    };
    connect(menus_.manual, &QAction::triggered, this, [showManual] { showManual("README.md"); });
    connect(menus_.pageHelp, &QAction::triggered, this, [this, showManual] { showManual(currentPage().manual()); });
}

void MainWindow::openFiles(QStringList paths) {
    const QStringList scripts = paths.filter(QRegularExpression("\\.py$", QRegularExpression::CaseInsensitiveOption));
    paths.removeIf([&](const QString& path) { return scripts.contains(path); });
    files_.open(paths);
    if (scripts.isEmpty()) return;
    QStringList absolute;
    for (const QString& path : scripts) absolute << QFileInfo(path).absoluteFilePath();
    options_->setScriptFiles(absolute);
    menus_.form->setChecked(true);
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
        compare_->setSweepsApart(false);
    });
}

void MainWindow::start(const std::vector<config::Case>& cases, const std::function<void()>& prepare) {
    if (running_) {
        complain("A sweep is running. Wait for it, or stop it.", kOfBusyEngine);
        return;
    }
    consent_.require(*this, cases, [this, cases, prepare] {
        reporting(kOfRunning, [&] {
            if (prepare) prepare();
            launch(cases);
        });
    });
}

void MainWindow::launch(std::vector<config::Case> cases) {
    banner_->hide();
    if (cases.empty()) return;
    for (config::Case& toRun : cases) toRun.settings.set(opt::interface, "window");
    failed_ = {};
    runs_.setOwnSweepRuns(true);
    runner_.start(std::move(cases));
    running_ = true;
    updateActions();
}

void MainWindow::rerun(const RunSnapshot& runs, int repeats) {
    reporting(kOfRunning, [&] { start(casesToRepeat(runs.pointers(), repeats, options_->python())); });
}

void MainWindow::send(const RunSnapshot& runs) {
    const auto& request = options_->request();
    const Values settings = request ? request->cases().front().settings : Values();
    if (!Trackers::areAskedFor(settings))
        throw std::runtime_error("Choose a tracker first, under Trackers in the form.");
    sweep_->showSending(std::ssize(runs.runs));
    for (const Run* run : runs.pointers()) {
        if (library_.contains(run->id)) {
            runner_.trackers().send(library_.folder() / run->id, settings);
        } else {
            runner_.trackers().send(*run, settings);
        }
    }
}

void MainWindow::updateActions() {
    const bool anyTicked = !runs_.ticked().empty();
    const bool isValid = options_->request().has_value();
    for (QAction* action : {menus_.stop, menus_.pause, menus_.skip}) action->setEnabled(running_);
    menus_.rerunFailed->setEnabled(!running_ && !failed_.runs.empty());
    sweep_->setRunning(running_);
    options_->footer().setRunning(running_);
    menus_.run->setEnabled(!running_ && isValid);
    for (QAction* action : {menus_.copyCommand, menus_.saveSweep}) action->setEnabled(isValid);
    for (QAction* action : {menus_.exportFigure, menus_.exportComparison, menus_.exportIterations, menus_.exportRuns})
        action->setEnabled(anyTicked);
    menus_.exportPage->setEnabled(anyTicked || profile_->hasTable());
    menus_.exportTable->setEnabled(profile_->hasTable());
    for (int index = 0; index < pages_->count(); ++index)
        qobject_cast<Page*>(pages_->widget(index))->setCanRun(menus_.run->isEnabled());
}

void MainWindow::complain(const QString& message, const QString& cause) {
    log::error(message.toStdString());
    banner_->showMessage(message, cause);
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
