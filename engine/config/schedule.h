#pragma once

#include <cstdint>
#include <string>

#include "config/keys.h"

namespace gfnprof::config {

/// When the profiler records, as with `torch.profiler.schedule`. Steps count from 0.
struct Schedule {
    std::int64_t skipFirst = 0;
    std::int64_t wait = 0;
    std::int64_t warmup = 0;
    std::int64_t active = 1;
    std::int64_t repeat = 1;
    bool startsFromSeed = false;

    static Schedule of(const Values& settings);

    std::int64_t firstRecorded(std::int64_t cycle) const {
        return skipFirst + (cycle * (wait + warmup + active)) + wait + warmup;
    }
    /// "Records steps 30–39 of a pass that goes on from the timed state, counting from 0."
    std::string describe() const;
};

/// "a pass that goes on from the timed state", or what it is instead.
std::string describePass(bool startsFromSeed);

}  // namespace gfnprof::config
