#include "pages/window_exports.h"

#include "compare/output.h"
#include "pages/figure_dialog.h"
#include "pages/file_dialogs.h"
#include "pages/table_dialog.h"
#include "record/result_file.h"

namespace gfnprof::ui {

WindowExports::WindowExports(QWidget& window, const WindowMenus& menus, RunFeed& feed, RunFiles& files, Library library,
                             ProfilePage& profile, std::function<Page&()> currentPage)
    : QObject(&window), window_(&window), feed_(&feed), files_(&files), library_(std::move(library)) {
    connect(menus.exportPage, &QAction::triggered, this, [&menus, &profile, currentPage] {
        (&currentPage() == &profile ? menus.exportTable : menus.exportFigure)->trigger();
    });
    connect(menus.exportFigure, &QAction::triggered, this, [this, page = std::move(currentPage)] {
        feed_->withSnapshot(
            [this, shown = page().figureRequest()](const RunSnapshot& runs, const compare::Options& options) {
                figure::Request request = shown;
                request.comparison = options;
                (new FigureDialog(runs, request, newNames_, *files_, window_))->show();
            });
    });
    connect(menus.exportComparison, &QAction::triggered, this, [this] {
        feed_->withSnapshot([this](const RunSnapshot& runs, const compare::Options& options) {
            (new TableDialog(runs, options, newNames_, *files_, window_))->show();
        });
    });
    connect(menus.exportTable, &QAction::triggered, this, [this, &profile] {
        exportAs("table", {"png", "pdf", "svg", "json", "csv", "md", "tex"},
                 [&profile](const QString& path) { return profile.tableWriter(path); });
    });
    connect(menus.exportIterations, &QAction::triggered, this,
            [this] { exportRuns("iterations", {"csv"}, {.hasIterations = true}); });
    connect(menus.exportRuns, &QAction::triggered, this, [this] { exportRuns("runs", {"json", "zip"}, {}); });
}

void WindowExports::exportAs(const QString& what, const QStringList& suffixes,
                             const std::function<FileWriter(const QString& path)>& prepare) {
    askToSave(*window_, what, suffixes, [this, what, prepare](const QString& path) {
        try {
            files_->write(path, "the " + what, prepare(path));
        } catch (const std::runtime_error& error) {
            Q_EMIT files_->failed(qt(error.what()));
        }
    });
}

void WindowExports::exportRuns(const QString& what, const QStringList& suffixes, const compare::TableRequest& request) {
    askToSave(*window_, what, suffixes, [this, what, request](const QString& path) {
        feed_->withSnapshot([this, what, request, path](const RunSnapshot& runs, const compare::Options& options) {
            if (!request.hasIterations && holdSource(runs.pointers()))
                Q_EMIT noticed(qt(compare::sourceNotice(path.toStdString())));
            files_->write(path, "the " + what,
                          [runs, options, request, library = library_](const std::filesystem::path& file) {
                              compare::exportRuns(file, runs.pointers(), options, library, request);
                          });
        });
    });
}

}  // namespace gfnprof::ui
