#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "record/result_file.h"

namespace gfnprof {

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

/// Compares each run with the eager ones among the same runs.
std::vector<VersusEager> versusEager(std::span<const Run* const> runs);

/// "iteration 3" or "never".
std::string payoffText(double iterations);

}  // namespace gfnprof
