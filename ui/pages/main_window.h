#pragma once

#include <QLabel>
#include <QMainWindow>
#include <QProgressBar>
#include <QSplitter>
#include <QTabWidget>
#include <QTimer>
#include <functional>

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

    void askToOpen();
    void askToSave(const QString& suggestion, const std::function<void(const QString&)>& save);
    void exportImage(const QString& suggestion, const std::function<QImage()>& draw);
    void complain(const QString& message);

    RunListModel runs_;
    RunFiles files_;
    Runner runner_;
    WindowMenus menus_;
    Progress progress_;
    QTimer ticker_;
    bool closing_ = false;
    QString lastFolder_;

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
