#pragma once

// Figures for paper: a white background, a width in inches, 8-point text and 300 dpi. The window and the command line
// get the same image.

#include <QImage>
#include <filesystem>

#include "models/shown_run.h"
#include "report/table.h"

namespace gfnprof::ui {

inline constexpr double kFullWidthInches = 6.75;

/// Of a table on a page.
inline constexpr std::size_t kFigureRows = 15;

enum class FigureKind : std::uint8_t { Iterations, Operators };

struct TimeAxis {
    bool logarithmic = false;
    bool perTransition = false;
};

struct Figure {
    FigureKind kind = FigureKind::Iterations;
    double widthInches = kFullWidthInches;
    TimeAxis axis;
};

/// Throws std::runtime_error if no run has the data.
QImage drawFigure(const Figure& figure, const ShownRuns& runs);
QImage drawTableFigure(const std::string& title, const report::Table& table, std::size_t rows, double widthInches);

/// Which steps a run's profile covers, and on what machine.
std::string describeProfileOf(const Run& run);

/// Throws FileError, and leaves the old file whole.
void savePng(const QImage& image, const std::filesystem::path& path);

}  // namespace gfnprof::ui
