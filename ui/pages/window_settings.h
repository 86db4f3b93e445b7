#pragma once

// What the window remembers.

#include <QMainWindow>
#include <optional>

#include "config/request.h"

namespace gfnprof::ui {

/// Its geometry, and the state of each splitter that has a name.
void saveLayout(const QMainWindow& window);
void restoreLayout(QMainWindow& window);

void saveLastRequest(const config::Request& request);
std::optional<config::Request> lastRequest();

/// Keeps the options that say which script is run and how: those of its group, and the Python.
void saveRecentScript(const config::Request& request);
/// The newest comes first.
std::vector<config::Words> recentScripts();

}  // namespace gfnprof::ui
