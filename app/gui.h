#pragma once

// All that the commands need of Qt. A build without it has the same functions, and they say so.

#include <filesystem>
#include <string>
#include <vector>

#include "figure/figure.h"
#include "library/library.h"

namespace gfnprof::app {

/// Returns the exit status.
int openWindow(const Library& library, const std::vector<std::string>& files);

/// In the format of the path's extension. Needs no display.
void writeFigure(const figure::Figure& figure, const std::filesystem::path& path);
/// Throws UsageError if this build draws no figures.
void requireFigures();

}  // namespace gfnprof::app
