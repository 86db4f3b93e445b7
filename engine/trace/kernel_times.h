#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gfnprof::trace {

/// All the device work of one name. This much of a kernel is kept with a run.
struct KernelTime {
    std::string name;
    std::int64_t calls = 0;
    double totalUs = 0;
};

/// Adds the rows of `other` to those of the same name, and puts the greatest time first.
void addKernelTimes(std::vector<KernelTime>& times, const std::vector<KernelTime>& other);

}  // namespace gfnprof::trace
