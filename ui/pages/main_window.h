#pragma once

#include <QMainWindow>
#include <QTabWidget>
#include <functional>

#include "models/run_feed.h"
#include "models/run_files.h"
#include "pages/script_consent.h"
#include "pages/window_menus.h"
#include "runner/runner.h"

namespace gfnprof::ui {

class Banner;
class ComparePage;
class LivePage;
class ManualWindow;
class OptionsPanel;
class Page;
class ProfilePage;
class RunsPanel;
class SweepBar;
class WindowExports;

/// Puts the panels and pages together, owns the engine, and connects them all to the library.
class MainWindow : public QMainWindow {
public:
    MainWindow(std::unique_ptr<Backend> backend, const Library& library);
    ~MainWindow() override;

    /// A Python script goes into the form.
    void openFiles(QStringList paths);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void buildLayout();
    void connectParts();
    void connectEngine();
    void connectRunActions();
    void connectFileActions();
    void connectViewActions();
    /// Shows in the banner what `work` throws, in place of what an earlier attempt of the same cause has left there.
    void reporting(const QString& cause, const std::function<void()>& work);
    void updateActions();
    Page& currentPage() const;

    void run();
    void rerun(const RunSnapshot& runs, int repeats);
    void send(const RunSnapshot& runs);
    /// Asks first about a script that the user has not agreed to. `prepare` is called only if the sweep does start.
    void start(const std::vector<config::Case>& cases, const std::function<void()>& prepare = {});
    void launch(std::vector<config::Case> cases);
    void complain(const QString& message, const QString& cause);

    Library library_;
    RunTreeModel runs_;
    RunFeed feed_;
    RunFiles files_;
    Runner runner_;
    WindowMenus menus_;
    bool running_ = false;  ///< Stays true until the list has the end of the sweep.
    RunSnapshot failed_;
    bool closing_ = false;
    ScriptConsent consent_;
    bool formHasUnseenScript_ = false;  ///< Whether a file has put it there.

    SweepBar* sweep_;
    OptionsPanel* options_;
    LivePage* live_;
    ProfilePage* profile_;
    ComparePage* compare_;
    RunsPanel* list_;
    Banner* banner_;
    QTabWidget* pages_;
    WindowExports* exports_;
    ManualWindow* manual_ = nullptr;
};

}  // namespace gfnprof::ui
