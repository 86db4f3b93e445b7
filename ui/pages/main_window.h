#pragma once

#include <QLabel>
#include <QMainWindow>
#include <QProgressBar>
#include <QSplitter>
#include <QTabWidget>
#include <QTimer>
#include <functional>

#include "models/library_watcher.h"
#include "models/run_files.h"
#include "pages/window_menus.h"
#include "runner/runner.h"
#include "sweep/progress.h"

namespace gfnprof::ui {

class Banner;
class LivePage;
class OptionsPanel;
class ProfilePage;

/// Puts the panels and pages together, and connects them to the engine and the library.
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
    void connectActions();
    void restoreSettings();
    void saveSettings() const;

    void run();
    void receive(const std::vector<Event>& events);
    void tick();
    void sweepFinished();
    void updateActions();

    /// `prepare` runs on this thread, and gives what writes the file on another.
    using Writer = std::function<void(const std::filesystem::path&)>;
    void exportAs(const QString& what, const QStringList& suffixes,
                  const std::function<Writer(const QString& path)>& prepare);
    void complain(const QString& message);

    RunListModel runs_;
    RunFiles files_;
    LibraryWatcher watcher_;
    Runner runner_;
    WindowMenus menus_;
    Progress progress_;
    QTimer ticker_;
    bool closing_ = false;

    OptionsPanel* options_;
    LivePage* live_;
    ProfilePage* profile_;
    Banner* banner_;
    QTabWidget* pages_;
    QSplitter* columns_;
    QSplitter* rows_;
    QLabel* status_;
    QProgressBar* progressBar_;
    QLabel* stage_;
};

}  // namespace gfnprof::ui
