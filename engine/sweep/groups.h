#pragma once

// Which cases of a sweep will be compared, and which of those can be open at once.

#include <vector>

#include "backends/backend.h"
#include "config/backends.h"

namespace gfnprof {

struct PlannedCase {
    config::Case toRun;
    std::size_t position = 0;  ///< Orders the sweep's results.

    bool canRun() const { return !config::whySkipped(toRun.config); }
};
using PlannedCases = std::vector<PlannedCase>;

/// The cases that will be compared with one baseline, for each of their repeats in order.
using CaseGroup = std::vector<PlannedCases>;

/// A group is the cases of one environment and loss. Where that leaves each case alone, it is all of them.
std::vector<CaseGroup> groupCases(const std::vector<config::Case>& cases);

/// Divides one repeat of a group into parts that fit in memory, each case with its baseline where the two fit. A
/// baseline that is needed again gets an id of its own. Without turns, each case is a part.
std::vector<PlannedCases> partsThatFit(const PlannedCases& repeat, const Backend& backend, bool prefersEager);

}  // namespace gfnprof
