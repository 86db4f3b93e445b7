#pragma once

#include "trace/job.h"
#include "trace/operator_table.h"

namespace gfnprof::trace {

inline Trace parseTrace(std::string_view json, const Limits& limits = {}) {
    JobBuilder builder;
    const auto source = [&](char* buffer, std::size_t size) {
        const std::size_t count = json.copy(buffer, size);
        json.remove_prefix(count);
        return count;
    };
    readEvents(source, limits, builder);
    Job job = std::move(builder).finish();
    job.ranks.front().repairs = job.repairs;
    return std::move(job.ranks.front());
}

/// The time that shares of the CPU are taken of.
inline double totalSelfCpuUs(const std::vector<Operator>& table) {
    double total = 0;
    for (const Operator& row : table) total += row.selfCpuUs;
    return total;
}

}  // namespace gfnprof::trace
