#pragma once

#include <ctime>

#include "gfn/scope.h"

namespace gfnprof::gfn {

/// The processor time that this thread has had.
inline double threadMicroseconds() {
    timespec now{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (1e6 * static_cast<double>(now.tv_sec)) + (1e-3 * static_cast<double>(now.tv_nsec));
}

/// Takes processor time and not time on the clock, so that more threads than cores gain nothing.
inline void simulateCost(std::int64_t transitions, double microsecondsEach) {
    if (microsecondsEach <= 0) return;
    const Scope scope("simulated environment cost");
    const double end = threadMicroseconds() + (static_cast<double>(transitions) * microsecondsEach);
    while (threadMicroseconds() < end) {
    }
}

}  // namespace gfnprof::gfn
