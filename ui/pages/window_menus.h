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

    QAction* exportPage = nullptr;
    QAction* exportChart = nullptr;
    QAction* exportTable = nullptr;
    QAction* exportRuns = nullptr;
    QAction* run = nullptr;
    QAction* stop = nullptr;
    QAction* copyCommand = nullptr;
    QAction* setUpPython = nullptr;
    QAction* dark = nullptr;
    QMenu* view = nullptr;
};

}  // namespace gfnprof::ui
