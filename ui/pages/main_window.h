#pragma once

#include <QMainWindow>
#include <QTabWidget>
#include <functional>

#include "models/run_feed.h"
#include "models/run_files.h"
#include "pages/window_menus.h"
#include "runner/runner.h"

namespace gfnprof::ui {

class Banner;
class ComparePage;
class LivePage;
class OptionsPanel;
class ProfilePage;
class SweepBar;

/// Puts the panels and pages together, owns the engine, and connects them all to the library.
class MainWindow : public QMainWindow {
public:
    MainWindow(std::unique_ptr<Backend> backend, const Library& library);
    ~MainWindow() override;

    void openFiles(const QStringList& paths) { files_.open(paths); }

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
    void start(std::vector<config::Case> cases);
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

    SweepBar* sweep_;
    OptionsPanel* options_;
    LivePage* live_;
    ProfilePage* profile_;
    ComparePage* compare_;
    Banner* banner_;
    QTabWidget* pages_;
};

}  // namespace gfnprof::ui
