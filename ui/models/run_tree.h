#pragma once

// The library as the window lists it: sweeps, their cases, and the repeats of those. A tree never changes once it is
// made, so one thread can make it and another show it.

#include <array>
#include <functional>
#include <unordered_map>

#include "models/shown_run.h"

namespace gfnprof::ui {

struct RunNode {  // NOLINT(misc-no-recursion): a tree has three levels
    enum Column : std::uint8_t { Name, State, MedianMs, Verdict, Options, Started, ColumnCount };

    std::string key;  ///< Finds the same row among its siblings in a later tree.
    std::array<QString, ColumnCount> cells;
    double medianMs = kNaN;
    double speedup = kNaN;
    int tone = 0;
    QString verdictHelp;
    RunSnapshot runs;  ///< All that are below it, oldest first.
    /// A case that was run once has none.
    std::vector<RunNode> children;
};
using SharedNode = std::shared_ptr<const RunNode>;

struct RunTree {
    /// Those that the search has left, in order.
    std::vector<SharedNode> sweeps;
    /// All of them whole, by `sweepKey`.
    std::unordered_map<std::string, SharedNode> byKey;
    /// The newest runs, which tell how long others will take.
    RunSnapshot newest;
    QString search;
};

/// What the user has chosen of the tree.
struct TreeOrder {
    QString search;
    int column = RunNode::Started;
    bool isDescending = true;
};

/// The runs must be those of one sweep, oldest first.
RunNode sweepNode(const std::string& name, RunSnapshot runs, bool withVerdicts);
/// Keeps only these runs, and the rows above them.
RunNode withRunsOnly(const RunNode& sweep, const std::function<bool(const Run&)>& isKept);
/// The names and the times sort the sweeps, and all but the times sort the cases within each.
void sortSweeps(std::vector<SharedNode>& sweeps, const TreeOrder& order);

}  // namespace gfnprof::ui
