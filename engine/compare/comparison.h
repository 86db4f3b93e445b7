#pragma once

#include <memory>
#include <optional>

#include "compare/cases.h"

namespace gfnprof::compare {

struct Options {
    /// A run's id, a case's label, or an option's value such as `step` or `batch_size=32`. Empty for the default.
    std::string baseline;
    double noise = 0.02;
    /// Only runs that were started together are repeats, and equal cases of different sweeps are compared.
    bool sweepsApart = false;
    /// Outside a matrix, the default baseline is the first eager case rather than the first case.
    bool prefersEager = false;
    std::optional<double> targetL1;
    std::optional<double> targetLoss;
};

struct Row {
    const Case* candidate = nullptr;
    const Case* baseline = nullptr;  ///< Null in the baseline's own row, and in a group that has none.
    std::string group;               ///< Empty if there is only one.
    std::string label;               ///< Within the group.
    std::string baselineLabel;
    stats::Estimate speedup;
    stats::Verdict verdict = stats::Verdict::Inconclusive;
    /// The iteration by which compiling has paid off. Infinite for never, and NaN if it costs no more than the
    /// baseline's.
    double payoffIterations = kNaN;
};

/// The geometric mean over the groups, for rows of one label.
struct Mean {
    std::string label;
    std::size_t groups = 0;
    stats::Estimate speedup;
};

/// Refers to the runs, which must outlive it.
struct Comparison {
    Options options;
    std::shared_ptr<const std::vector<Case>> cases;
    std::vector<Row> rows;  ///< By group, each baseline first.
    std::vector<Mean> means;
    Runs used;
    Runs leftOut;  ///< Those that lack some of their timed iterations.
};

/// Throws config::UsageError if the baseline names no case.
Comparison compareRuns(std::span<const Run* const> runs, Options options = {});

/// By more than `share` of the baseline's time, with an interval that excludes no change if there is one.
bool isSlowerBy(const Row& row, double share);

}  // namespace gfnprof::compare
