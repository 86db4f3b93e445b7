#pragma once

#include <QAction>
#include <QMainWindow>
#include <QMenu>

namespace gfnprof::ui {

/// The window's menus and their shortcuts. The window gives the actions their meaning.
struct WindowMenus {
    WindowMenus(QMainWindow& window, const QString& libraryFolder);

    QMenu* exports = nullptr;
    QAction* open = nullptr;
    QAction* openFolder = nullptr;
    QAction* import = nullptr;
    QAction* exportPage = nullptr;
    QAction* exportFigure = nullptr;
    QAction* exportComparison = nullptr;
    QAction* exportTable = nullptr;
    QAction* exportIterations = nullptr;
    QAction* exportRuns = nullptr;
    QAction* run = nullptr;
    QAction* stop = nullptr;
    QAction* pause = nullptr;
    QAction* skip = nullptr;
    QAction* rerunFailed = nullptr;
    QAction* loadSweep = nullptr;
    QAction* saveSweep = nullptr;
    QAction* copyCommand = nullptr;
    QAction* setUpPython = nullptr;
    QAction* dark = nullptr;
    QAction* form = nullptr;
    QAction* manual = nullptr;
    QAction* pageHelp = nullptr;
    QMenu* view = nullptr;
};

}  // namespace gfnprof::ui
