#pragma once

// One chart or table, apart from how it is drawn. The window's pages and the exported figures draw the same panels.

#include <optional>
#include <string>
#include <vector>

#include "record/run.h"
#include "report/table.h"
#include "stats/interval.h"

namespace gfnprof::figure {

/// The slots from this one on are of the parts of a bar, whose colours must not be taken for those of cases.
inline constexpr int kFirstPartSlot = 1'000'000;

/// Its slot picks its colour, and its dash, marker or hatch.
struct Series {
    std::string name;
    int slot = 0;
};

struct Point {
    double x = 0;
    stats::Estimate y;
};

struct Points {
    std::vector<double> x;
    std::vector<double> y;
};

struct Line {
    /// An iteration whose time is off the scale, and why.
    struct Mark {
        double x = 0;
        std::string text;
    };

    Series series;
    std::vector<Point> points;
    bool hasBand = false;  ///< The points' intervals are drawn as a band, and not as whiskers.
    Points faint;          ///< Single iterations, behind the line.
    std::vector<Mark> marks;
};

/// A row of a panel.
struct Bar {
    struct Part {
        Series series;
        double from = 0;
        double to = 0;
    };
    struct Dot {
        Series series;
        stats::Estimate value;
        std::string text;  ///< Stands beside the row, in the column of its series. All or none have one.
    };

    std::string label;
    std::vector<Part> parts;
    double low = kNaN;  ///< Of its whisker.
    double high = kNaN;
    double mark = kNaN;  ///< A line across it.
    std::string text;    ///< Beside it.
    std::vector<Dot> dots;
    bool standsApart = false;  ///< A rule parts it from the rows above.
};

struct Axis {
    std::string label;
    bool isLogarithmic = false;
    double low = kNaN;
    double high = kNaN;
    bool isWhole = false;  ///< It counts, so its ticks are whole numbers.

    bool operator==(const Axis&) const = default;
};

/// A run whose numbers are behind a line.
struct RunLine {
    Series series;
    const Run* run = nullptr;
};

/// Has lines, bars or a table.
struct Panel {
    /// Stands below the panel's title.
    struct Note {
        std::string text;
        int tone = 0;  ///< Is above 0 for good news, and below for bad.
    };

    std::string title;
    Axis x;
    Axis y;
    std::vector<Line> lines;
    bool linesMayCoincide = false;   ///< They are drawn so that none hides another.
    std::vector<double> warmupEnds;  ///< The iterations up to each are shaded.
    std::vector<Bar> bars;
    double reference = kNaN;  ///< A line across all bars, or a level among lines.
    std::optional<report::Table> table;
    std::vector<Note> notes;

    // These two are not drawn. They have each repeat's numbers, for the figure's data.
    std::vector<RunLine> runs;
    std::vector<Line> repeats;
    bool showsLoss = false;  ///< Of its runs, in place of their time.
};

/// Gives each panel's axes a range that holds what it draws. An axis that has a range keeps it.
void fitAxes(Panel& panel);
/// The same, with one range for all the axes of one label. If `mayTurnLogarithmic`, a vertical axis becomes that where
/// a linear one would flatten some lines.
void shareAxes(std::vector<Panel>& panels, bool mayTurnLogarithmic);

}  // namespace gfnprof::figure
