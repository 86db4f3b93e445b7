#pragma once

// All that the commands need of Qt. A build without it has the same functions, and they say so.

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "record/library.h"

namespace gfnprof::app {

/// Returns the exit status.
int openWindow(const Library& library, const std::vector<std::string>& files);

struct FigureRequest {
    std::string kind;
    double widthInches = 0;
    bool logAxis = false;
    bool perTransition = false;
};

/// Needs no display.
void writeFigure(const FigureRequest& request, std::span<const Run* const> runs, const std::filesystem::path& path);

}  // namespace gfnprof::app
