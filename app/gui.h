#pragma once

// All that the commands need of Qt. A build without it has the same functions, and they say so.

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "record/library.h"
#include "report/table.h"

namespace gfnprof::app {

/// Returns the exit status.
int openWindow(const Library& library, const std::vector<std::string>& files);

struct FigureRequest {
    std::string kind;
    double widthInches = 0;
    bool logAxis = false;
    bool perTransition = false;
};

/// These need no display.
void writeTableFigure(const std::string& title, const report::Table& table, std::size_t rows,
                      const std::filesystem::path& path);
void writeFigure(const FigureRequest& request, std::span<const Run* const> runs, const std::filesystem::path& path);

}  // namespace gfnprof::app
