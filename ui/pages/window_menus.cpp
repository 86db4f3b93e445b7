#include "pages/window_menus.h"

#include <QApplication>
#include <QMenuBar>
#include <QMessageBox>

#include "pages/icons.h"

namespace gfnprof::ui {
namespace {

QAction* addNamed(QMenu& menu, const QString& name, const QString& text, const QKeySequence& shortcut = {}) {
    QAction* action = menu.addAction(text, shortcut);
    action->setObjectName(name);
    return action;
}

void showAbout(QWidget& window, const QString& libraryFolder) {
    auto* box = new QMessageBox(QMessageBox::NoIcon, "About gfnprof", {}, QMessageBox::Close, &window);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setTextFormat(Qt::PlainText);
    box->setIconPixmap(window.windowIcon().pixmap(64));
    box->setText(QString("gfnprof %1, a profiler for GFlowNet training.\n\n"
                         "The native backend's compile modes are kernels fused ahead of time, or CUDA graphs. Its "
                         "timings describe this engine and do not predict a Python run's. The torchgfn backend runs "
                         "the real library under torch.compile, and the gfnx backend runs gfnx under jax.jit.\n\n"
                         "Runs are kept in %2\n\n"
                         "Free software under the GNU GPL, version 3 or later, with no warranty.")
                     .arg(QApplication::applicationVersion(), libraryFolder));
    box->open();
}

}  // namespace

WindowMenus::WindowMenus(QMainWindow& window, const QString& libraryFolder) {
    QMenu* file = window.menuBar()->addMenu("&File");
    open = addNamed(*file, "open", "&Open…", {Qt::CTRL | Qt::Key_O});
    openFolder = addNamed(*file, "open folder", "Open a &Folder of Traces…");
    import = addNamed(*file, "import", "&Import into the Library…");
    exports = file->addMenu("&Export");
    exportPage = addNamed(*exports, "export page", "This &Page's Figure…", {Qt::CTRL | Qt::Key_E});
    exports->addSeparator();
    exportFigure = addNamed(*exports, "export figure", "&Figure…");
    exportComparison = addNamed(*exports, "export comparison", "&Comparison Table…");
    exportTable = addNamed(*exports, "export table", "Profiler &Table…");
    exportIterations = addNamed(*exports, "export iterations", "Every &Iteration, as CSV…");
    exportRuns = addNamed(*exports, "export runs", "Ticked &Runs, as JSON or Zipped with Traces…");
    file->addSeparator();
    QObject::connect(addNamed(*file, "quit", "&Quit", {Qt::CTRL | Qt::Key_Q}), &QAction::triggered, &window,
                     &QWidget::close);

    QMenu* running = window.menuBar()->addMenu("&Run");
    run = addNamed(*running, "run", "&Run", {Qt::CTRL | Qt::Key_R});
    stop = addNamed(*running, "stop", "&Stop", {Qt::Key_Escape});
    pause = addNamed(*running, "pause", "P&ause", {Qt::CTRL | Qt::Key_P});
    pause->setCheckable(true);
    skip = addNamed(*running, "skip", "S&kip");
    skip->setToolTip("Ends the cases that are under way, and goes on with the next");
    rerunFailed = addNamed(*running, "rerun failed", "Rerun &Failed Cases");
    running->addSeparator();
    loadSweep = addNamed(*running, "load sweep", "&Load Sweep…");
    saveSweep = addNamed(*running, "save sweep", "Sa&ve Sweep…");
    copyCommand = addNamed(*running, "copy command", "&Copy as Command");
    setUpPython = addNamed(*running, "set up python", "Set Up &Python…");

    view = window.menuBar()->addMenu("&View");
    form = addNamed(*view, "form", "&Form", {Qt::Key_F9});
    form->setCheckable(true);
    form->setChecked(true);
    form->setToolTip("Shows the form, or folds it away (F9)");
    dark = addNamed(*view, "dark", "&Dark Theme");
    dark->setCheckable(true);
    view->addSeparator();

    QMenu* help = window.menuBar()->addMenu("&Help");
    pageHelp = addNamed(*help, "page help", "Help on This &Page", {Qt::Key_F1});
    manual = addNamed(*help, "manual", "&Manual");
    QObject::connect(addNamed(*help, "about", "&About gfnprof"), &QAction::triggered, &window,
                     [&window, libraryFolder] { showAbout(window, libraryFolder); });

    for (const auto& [action, icon] : {std::pair{open, Icon::Open},
                                       {exportPage, Icon::Export},
                                       {run, Icon::Run},
                                       {stop, Icon::Stop},
                                       {pause, Icon::Pause},
                                       {skip, Icon::Skip},
                                       {rerunFailed, Icon::Again},
                                       {form, Icon::Form},
                                       {pageHelp, Icon::Help}}) {
        action->setIcon(iconOf(icon));
        // In a menu, the icon would hide the tick.
        action->setIconVisibleInMenu(!action->isCheckable());
    }
}

}  // namespace gfnprof::ui
