#pragma once

// What a figure shows, apart from how it is drawn. The window and the command line both make their figures here.

#include <array>
#include <limits>

#include "figure/facets.h"

namespace gfnprof::figure {

enum class Kind : std::uint8_t {
    Iterations,
    Speedup,
    Overview,
    Distribution,
    Phases,
    Scaling,
    Quality,
    Operators,
    Loss,
    LogZ,
    Reasons
};

inline constexpr std::array<std::string_view, 11> kKindNames{"iterations", "speedup", "overview", "distribution",
                                                             "phases",     "scaling", "quality",  "operators",
                                                             "loss",       "log-z",   "reasons"};

/// What the difference between two cases is divided into. The first is lines for a script, and otherwise phases.
enum class Parts : std::uint8_t { Usual, Phases, Operators, Lines, Functions, Kernels };

inline constexpr std::array<std::string_view, 6> kPartsNames{"auto",  "phases",    "operators",
                                                             "lines", "functions", "kernels"};

/// The choices of a `Request` that only some kinds heed.
enum class Choice : std::uint8_t { Logarithmic, PerTransition, ByIteration, AsShares, Parts, XLabel, YLabel, Baseline };

bool heeds(Kind kind, Choice choice);

inline constexpr double kColumnInches = 3.25;
inline constexpr double kFullWidthInches = 6.75;
/// Of a table on a page.
inline constexpr std::size_t kTableRows = 15;

/// The part of a figure that a page has in view. An export has all of it.
struct View {
    static constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();

    std::size_t firstPanel = 0;
    std::size_t panels = kAll;
    std::size_t lines = kAll;  ///< In a panel.
    std::size_t rows = kAll;   ///< Of a panel of bars.
    std::optional<std::pair<double, double>> iterations;
    int pixels = 700;  ///< A line has about as many points as this is wide.
};

struct Request {
    Kind kind = Kind::Iterations;
    double widthInches = kFullWidthInches;
    std::optional<double> heightInches;
    bool logarithmic = false;  ///< The axis of time. Some kinds turn to that by themselves where the range is wide.
    bool perTransition = false;
    bool byIteration = false;  ///< Quality goes by iterations, and not by seconds.
    bool asShares = false;     ///< Phases are in per cent.
    Parts parts = Parts::Usual;
    std::string candidate;  ///< Reasons are given only for the case of this run, if it is not empty.
    bool hasCaption = true;
    std::optional<std::string> title;
    std::optional<std::string> xLabel;
    std::optional<std::string> yLabel;
    compare::Options comparison;
    View view;
};

/// Its data refers to its runs.
struct Figure {
    enum class Legend : std::uint8_t { Lines, Boxes, Dots };

    Request request;
    std::string subject;  ///< What all its runs share. It is the title unless another is asked for.
    std::string title;
    std::vector<Series> legend;
    Legend legendKind = Legend::Lines;
    std::vector<Panel> panels;
    std::size_t allPanels = 0;  ///< With those that are out of view.
    /// This many successive panels belong together, and stand side by side if there is room.
    std::size_t panelsPerRow = 1;
    std::string key;  ///< Says how to read the panels, and begins the caption.
    std::string caption;
    /// Has those of all cases and groups, some of which only an axis or the caption may name.
    std::vector<std::string> caseNames;
};

/// Throws std::runtime_error, with what to do, if the runs lack the data.
Figure makeFigure(const Request& request, std::span<const Run* const> runs);
/// The same without title and caption, for a page that makes several figures of the same runs.
Figure makePanels(const Request& request, Facets& facets, const compare::Comparison& comparison);
Figure tableFigure(std::string title, const report::Table& table, std::size_t rows);

/// Gives its subject and its caption, for the caption of a paper.
std::string captionText(const Figure& figure);
/// The names that `compare::Options::names` can change: each label, and then each part of one.
std::vector<std::string> seriesNames(const Figure& figure);
/// The same for the table of a comparison.
std::vector<std::string> namesInTable(const compare::Comparison& comparison);
/// The numbers that are drawn, as CSV.
std::string dataOf(const Figure& figure);

}  // namespace gfnprof::figure
