#pragma once

#include <memory>
#include <optional>

#include "compare/speedup.h"
#include "report/labels.h"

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
    /// Runs that are still being timed count too, with what they have made so far.
    bool takesRunning = false;
    /// If there are only two runs, they are compared even though they are repeats of one case.
    bool comparesTwoRuns = false;
    Names names;

    bool operator==(const Options&) const = default;
};

struct Row {
    const Case* candidate = nullptr;
    const Case* baseline = nullptr;  ///< Null in the baseline's own row, and in a group that has none.
    std::string group;               ///< Empty if there is only one.
    std::string label;               ///< Within the group.
    std::string baselineLabel;
    Speedup speedup;
    stats::Verdict verdict = stats::Verdict::Inconclusive;
    /// The iteration by which compiling has paid off. Infinite for never, and NaN if it costs no more than the
    /// baseline's.
    double payoffIterations = kNaN;

    bool isBaseline() const { return baseline == nullptr && speedup.typical.value == 1; }
    /// The candidate's transitions an iteration over the baseline's, if they differ by over 5%.
    std::optional<double> unequalWork() const;
};

/// The geometric mean over the groups, for rows of one label.
struct Mean {
    std::string label;
    std::size_t groups = 0;
    stats::Speedups speedup;
};

/// Refers to the runs, which must outlive it.
struct Comparison {
    Options options;
    std::shared_ptr<const std::vector<Case>> cases;
    std::vector<Row> rows;  ///< By group, each baseline first.
    std::vector<Mean> means;
    Runs used;
    Runs leftOut;     ///< Those that lack some of their timed iterations.
    Runs otherRanks;  ///< Those whose launch a lower rank stands for.
};

/// Throws config::UsageError if the baseline names no case.
Comparison compareRuns(std::span<const Run* const> runs, Options options = {});

/// Cases in the groups that are compared by default.
struct Grouping {
    std::shared_ptr<const std::vector<Case>> cases;
    std::vector<std::vector<const Case*>> groups;
};

/// Takes the runs whether or not they are fully timed.
Grouping groupRuns(const Runs& runs, Options options);

/// Whether there are several backends, and one has no eager case. Then libraries are compared, each on the same work.
bool comparesLibraries(const std::vector<const Case*>& cases);

/// For each run, the one among them whose case is its baseline by default. They need only their options.
std::vector<std::size_t> defaultBaselines(std::span<const Run* const> runs, bool prefersEager);

/// How much longer a case takes than its baseline.
struct Slowdown {
    double share = 0;
    bool isOfTotal = false;
    /// Its interval excludes no change, or it has none.
    bool isSure = false;
};

/// Gives the slowdown of a typical iteration or of the total, if one is over `limit`. A sure one comes first.
std::optional<Slowdown> slowdownBeyond(const Row& row, double limit);

}  // namespace gfnprof::compare
