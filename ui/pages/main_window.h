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
class OptionsPanel;
class ProfilePage;
class RunsPanel;
class SweepBar;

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
    /// What `handler` throws is shown in the banner.
    void on(QAction* action, std::function<void()> handler);
    void reporting(const std::function<void()>& work);
    void updateActions();

    void run();
    void rerun(const std::vector<const Run*>& runs, int repeats);
    void send(const std::vector<const Run*>& runs);
    /// Asks first about a script that the user has not agreed to. `prepare` is called only if the sweep does start.
    void start(const std::vector<config::Case>& cases, const std::function<void()>& prepare = {});
    void launch(std::vector<config::Case> cases);
    void exportFigure();
    /// `prepare` runs on this thread, and gives what writes the file on another.
    void exportAs(const QString& what, const QStringList& suffixes,
                  const std::function<FileWriter(const QString& path)>& prepare);
    void complain(const QString& message);

    Library library_;
    RunListModel runs_;
    RunFeed feed_;
    RunFiles files_;
    Runner runner_;
    WindowMenus menus_;
    bool running_ = false;  ///< Stays true until the list has the end of the sweep.
    std::vector<std::string> failedIds_;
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
};

}  // namespace gfnprof::ui
