#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "trace/operator_table.h"

namespace gfnprof::trace {

/// A table and the number of steps that it sums over. 0 steps count as one.
struct StepTable {
    std::vector<Operator> operators;
    double steps = 0;
};

/// Self time and calls per step.
struct Difference {
    std::string name;
    std::string group;
    std::string_view change;  ///< added, removed, slower, faster or same
    double baseUs = 0;
    double otherUs = 0;
    double baseCalls = 0;
    double otherCalls = 0;
    /// Of the difference of all self time. Negative where the operator goes against it, and NaN if there is none.
    double share = 0;

    double deltaUs() const { return otherUs - baseUs; }
};

/// The greatest difference first, whichever its sign.
std::vector<Difference> diffTables(const StepTable& base, const StepTable& other, bool deviceTime = false);

}  // namespace gfnprof::trace
