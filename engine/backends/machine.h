#pragma once

// Facts about this machine and process, from Linux's /proc and /sys.

#include <optional>
#include <string>

#include "config/values.h"

namespace gfnprof {

std::string version();
std::string cpuModel();
/// All that a record says of the machine, apart from what only a backend knows.
Values describeMachine();

/// The bytes that this process can still take: the least that the system, its control groups and its limits allow.
double availableMemory();

/// The process's greatest resident memory from now on.
class PeakMemory {
public:
    PeakMemory();

    /// What the process takes and gives back between these two calls does not count. Calling one twice does nothing.
    void pause();
    void resume();
    /// NaN if the system does not let the peak be measured anew.
    double megabytes() const;

private:
    double earlierMb_ = 0;
    std::optional<double> residentAtPause_;
};

}  // namespace gfnprof
