#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "compare/cases.h"
#include "record/result_file.h"

namespace gfnprof {

/// The options of the run, had it been eager.
Values eagerConfig(const Run& run);
/// Is equal for the options of a script that differ only in its code, and in where that ends.
std::string keyWithoutCode(Values config);

/// Sets the case of a run against its eager case, among runs that must outlive this.
class EagerRuns {
public:
    explicit EagerRuns(std::span<const Run* const> runs);

    /// Gives what `compareRuns` would for the fully timed repeats in the run's sweep. If that has no eager case, it
    /// takes the one of the latest sweep before it.
    std::optional<VersusEager> versus(const Run& run) const;

private:
    using BySweep = std::map<std::string, compare::Case>;

    const compare::Case* eagerCaseFor(const Run& run) const;

    std::unordered_map<std::string, BySweep> cases_;  ///< By `Run::caseKey`.
    std::unordered_map<const Run*, const compare::Case*> caseOf_;
    /// Has the eager case, if there is one, and the figures of each case that was asked for.
    mutable std::unordered_map<const compare::Case*, std::pair<const compare::Case*, VersusEager>> known_;
};

/// Compares each run with the eager ones among the same runs.
std::vector<VersusEager> versusEager(std::span<const Run* const> runs);

/// "iteration 3" or "never".
std::string payoffText(double iterations);

}  // namespace gfnprof
