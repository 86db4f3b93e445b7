#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "trace/device_work.h"
#include "trace/groups.h"

namespace gfnprof::trace {

struct Operator {
    std::string name;
    std::int64_t calls = 0;
    double selfCpuUs = 0;
    double cpuTotalUs = 0;
    double selfDeviceUs = 0;
    double deviceTotalUs = 0;
    double selfCpuBytes = 0;  ///< Allocated less freed.
    double cpuBytes = 0;
    double selfDeviceBytes = 0;
    double deviceBytes = 0;
    double flops = 0;
    std::string group;  ///< The shapes or the stack, in a table that is grouped by one of them.
    /// It is no call, but holds what belongs to no operator, module or phase. A program's own name may look the same.
    bool isRest = false;

    bool operator==(const Operator&) const = default;
};

// The names of the rows that hold a rest.
inline constexpr std::string_view kUngrouped = "[none]";
inline constexpr std::string_view kLooseMemory = "[memory]";
inline constexpr std::string_view kLooseKernels = "[kernels without an operator]";

/// The fields that add up, with their keys in JSON.
inline constexpr std::array<std::pair<const char*, double Operator::*>, 9> kOperatorSums{{
    {"self_cpu_us", &Operator::selfCpuUs},
    {"cpu_total_us", &Operator::cpuTotalUs},
    {"self_device_us", &Operator::selfDeviceUs},
    {"device_total_us", &Operator::deviceTotalUs},
    {"self_cpu_bytes", &Operator::selfCpuBytes},
    {"cpu_bytes", &Operator::cpuBytes},
    {"self_device_bytes", &Operator::selfDeviceBytes},
    {"device_bytes", &Operator::deviceBytes},
    {"flops", &Operator::flops},
}};

/// By the rules of torch.profiler's `key_averages()`, with the greatest self CPU time first. Grouping by shape or stack
/// splits an operator's row. Grouping by module or phase gives one row to each of those, which is then its name, and
/// whose totals are its self amounts.
std::vector<Operator> operatorTable(const Trace& trace, Grouping grouping = Grouping::Name, Part part = {});

/// Adds the rows of `other` to those of the same name and group, and sorts again.
void addTable(std::vector<Operator>& table, const std::vector<Operator>& other);

}  // namespace gfnprof::trace
