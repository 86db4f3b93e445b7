#pragma once

#include "compare/table.h"
#include "models/run_files.h"
#include "pages/profile_page.h"
#include "pages/window_menus.h"

namespace gfnprof::ui {

/// Gives the actions of the Export menu their meaning.
class WindowExports : public QObject {
    Q_OBJECT

public:
    /// `currentPage` gives the page in view.
    WindowExports(QWidget& window, const WindowMenus& menus, RunFeed& feed, RunFiles& files, Library library,
                  ProfilePage& profile, std::function<Page&()> currentPage);

    /// `prepare` runs on this thread, and gives what writes the file on another.
    void exportAs(const QString& what, const QStringList& suffixes,
                  const std::function<FileWriter(const QString& path)>& prepare);

Q_SIGNALS:
    /// It is not a failure, but the user should know.
    void noticed(const QString& message);

private:
    void exportRuns(const QString& what, const QStringList& suffixes, const compare::TableRequest& request);

    QWidget* window_;
    RunFeed* feed_;
    RunFiles* files_;
    Library library_;
    std::shared_ptr<Names> newNames_ = std::make_shared<Names>();
};

}  // namespace gfnprof::ui
