#pragma once

// Figures for paper: a white background, a width in inches, 8-point text and 300 dpi. The window and the command line
// get the same image.

#include <QAbstractItemModel>
#include <QImage>
#include <filesystem>

#include "models/shown_run.h"

namespace gfnprof::ui {

inline constexpr double kFullWidthInches = 6.75;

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
/// The operators figure for one run, with the top rows of a table that the user has sorted and filtered.
QImage drawOperators(const Run& run, const QAbstractItemModel& table, double widthInches);

/// Which iterations a profile covers, as a sentence.
QString describeProfile(const Profile& profile);

/// Throws FileError, and leaves the old file whole.
void savePng(const QImage& image, const std::filesystem::path& path);

}  // namespace gfnprof::ui
