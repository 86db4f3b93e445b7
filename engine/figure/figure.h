#pragma once

// What a figure shows, apart from how it is drawn. The window and the command line both make their figures here.

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compare/comparison.h"
#include "report/table.h"

namespace gfnprof::figure {

enum class Kind : std::uint8_t { Iterations, Speedup, Overview, Distribution, Phases, Scaling, Quality, Operators };

inline constexpr std::array<std::string_view, 8> kKindNames{"iterations", "speedup", "overview", "distribution",
                                                            "phases",     "scaling", "quality",  "operators"};

inline constexpr double kColumnInches = 3.25;
inline constexpr double kFullWidthInches = 6.75;
/// Of a table on a page.
inline constexpr std::size_t kTableRows = 15;

struct Request {
    Kind kind = Kind::Iterations;
    double widthInches = kFullWidthInches;
    std::optional<double> heightInches;
    bool logarithmic = false;  ///< The axis of time.
    bool perTransition = false;
    bool hasCaption = true;
    std::optional<std::string> title;
    std::optional<std::string> xLabel;
    std::optional<std::string> yLabel;
    std::map<std::string, std::string> names;  ///< New names of series, by their old ones.
    compare::Options comparison;
};

/// Its slot picks its colour, and its dash or hatch.
struct Series {
    std::string name;
    int slot = 0;
};

struct Point {
    double x = 0;
    stats::Estimate y;
};

struct Line {
    Series series;
    std::vector<Point> points;
};

/// A run's iterations, each and as a rolling median.
struct RunLine {
    Series series;
    const Run* run = nullptr;
};

/// A row of a panel.
struct Bar {
    struct Part {
        Series series;
        double from = 0;
        double to = 0;
    };

    std::string label;
    std::vector<Part> parts;
    double low = kNaN;  ///< Of its whisker.
    double high = kNaN;
    double mark = kNaN;  ///< A line across it.
    std::string text;    ///< Beside it.
};

/// Has lines, runs, bars or a table.
struct Panel {
    std::string title;
    std::string xLabel;
    std::string yLabel;
    bool logX = false;
    bool logY = false;
    std::vector<Line> lines;
    std::vector<RunLine> runs;
    bool showsLoss = false;  ///< Of its runs, in place of their time.
    std::vector<Bar> bars;
    double reference = kNaN;  ///< A line across all bars.
    std::optional<report::Table> table;
};

/// Refers to its runs.
struct Figure {
    Request request;
    std::string title;
    std::vector<Series> legend;
    bool legendIsOfBars = false;
    std::vector<Panel> panels;
    /// This many successive panels belong together, and stand side by side if there is room.
    std::size_t panelsPerRow = 1;
    std::string caption;
};

/// Throws std::runtime_error, with what to do, if the runs lack the data.
Figure makeFigure(const Request& request, std::span<const Run* const> runs);
Figure tableFigure(std::string title, const report::Table& table, std::size_t rows);

/// The names that `Request::names` can change.
std::vector<std::string> seriesNames(const Figure& figure);
/// The numbers that are drawn, as CSV.
std::string dataOf(const Figure& figure);

/// Single panels, for the Compare page.
Panel speedupPanel(std::span<const compare::Row> rows, const compare::Options& options);
Panel distributionPanel(std::span<const compare::Row> rows, bool logarithmic);

}  // namespace gfnprof::figure
