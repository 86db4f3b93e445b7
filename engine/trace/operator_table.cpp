#include "trace/operator_table.h"

#include <algorithm>
#include <map>

namespace gfnprof::trace {
namespace {

struct Totals {
    std::int64_t calls = 0;
    std::int64_t selfCpuNs = 0;
    std::int64_t cpuNs = 0;
    std::int64_t selfDeviceNs = 0;
    std::int64_t deviceNs = 0;
};

double microseconds(std::int64_t nanoseconds) {
    return static_cast<double>(nanoseconds) / 1000;
}

std::string rowName(const std::string& name) {
    return name.starts_with("ProfilerStep#") ? "ProfilerStep*" : name;
}

}  // namespace

std::vector<Operator> operatorTable(const std::vector<Call>& tree) {
    std::map<std::string, Totals> totals;
    std::vector<std::int64_t> deviceNs(tree.size());
    for (std::size_t index = tree.size(); index-- > 0;) {
        const Call& call = tree[index];
        Totals& row = totals[rowName(call.span.name)];
        deviceNs[index] = call.span.deviceNs;
        row.selfCpuNs += call.span.durationNs;
        for (const std::size_t child : call.children) {
            row.selfCpuNs -= tree[child].span.durationNs;
            deviceNs[index] += deviceNs[child];
        }
        row.calls += 1;
        row.cpuNs += call.span.durationNs;
        row.selfDeviceNs += call.span.deviceNs;
        row.deviceNs += deviceNs[index];

        // An operator that only forwards to another overload of itself is one call, not two.
        if (call.children.size() == 1 && tree[call.children[0]].span.name == call.span.name) {
            row.calls -= 1;
            row.cpuNs -= tree[call.children[0]].span.durationNs;
            row.deviceNs -= deviceNs[call.children[0]];
        }
    }

    std::vector<Operator> table;
    table.reserve(totals.size());
    for (const auto& [name, row] : totals) {
        table.push_back({name, row.calls, microseconds(row.selfCpuNs), microseconds(row.cpuNs),
                         microseconds(row.selfDeviceNs), microseconds(row.deviceNs)});
    }
    std::ranges::stable_sort(table, std::greater{}, &Operator::selfCpuUs);
    return table;
}

double totalSelfCpuUs(const std::vector<Operator>& table) {
    double total = 0;
    for (const Operator& row : table) total += row.selfCpuUs;
    return total;
}

}  // namespace gfnprof::trace
