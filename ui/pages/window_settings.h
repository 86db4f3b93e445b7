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

}  // namespace gfnprof::ui
