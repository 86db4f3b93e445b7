#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace/call_tree.h"

namespace gfnprof::trace {

struct Operator {
    std::string name;
    std::int64_t calls = 0;
    double selfCpuUs = 0;
    double cpuTotalUs = 0;
    double selfDeviceUs = 0;
    double deviceTotalUs = 0;

    bool operator==(const Operator&) const = default;
};

/// One row per name, by the rules of torch.profiler's `key_averages()`, with the greatest self CPU time first.
std::vector<Operator> operatorTable(const std::vector<Call>& tree);

/// The time that shares of the CPU are taken of.
double totalSelfCpuUs(const std::vector<Operator>& table);

}  // namespace gfnprof::trace
