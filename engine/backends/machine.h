#pragma once

// Facts about this machine and process, from Linux's /proc and /sys.

#include <functional>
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

    /// What `work` takes and gives back does not count.
    void leavingOut(const std::function<void()>& work);
    /// NaN if the system does not let the peak be measured anew.
    double megabytes() const;

private:
    double earlierMb_ = 0;
};

}  // namespace gfnprof
