#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "record/run.h"

namespace gfnprof {

struct VersusEager {
    const Run* baseline = nullptr;
    double speedup = kNaN;           ///< Of the medians.
    double payoffIterations = kNaN;  ///< Infinite if compiling never pays off.
};

/// The options of the run, had it been eager.
Values eagerConfig(const Run& run);

/// The eager runs among some, which must outlive this.
class EagerRuns {
public:
    explicit EagerRuns(std::span<const Run* const> runs);

    /// Compares a compiled run with an eager one that did the same work on the same machine: the one from its own sweep
    /// and repeat, or else the latest. Both must be fully timed.
    std::optional<VersusEager> versus(const Run& run) const;

private:
    std::unordered_map<std::string, const Run*> latest_;
};

/// "iteration 3" or "never".
std::string payoffText(double iterations);

}  // namespace gfnprof
