#include "trace/diff.h"

#include <cmath>
#include <map>

namespace gfnprof::trace {
namespace {

std::string_view changeOf(const Difference& row) {
    if (row.baseCalls == 0) return "added";
    if (row.otherCalls == 0) return "removed";
    if (std::abs(row.deltaUs()) <= 1e-9 * row.baseUs) return "same";
    return row.deltaUs() > 0 ? "slower" : "faster";
}

}  // namespace

std::vector<Difference> diffTables(const StepTable& base, const StepTable& other, bool deviceTime) {
    std::map<std::pair<std::string, std::string>, Difference> rows;
    const auto add = [&](const StepTable& table, double Difference::* time, double Difference::* calls) {
        const double steps = table.steps > 0 ? table.steps : 1;
        for (const Operator& entry : table.operators) {
            if (entry.isRest && entry.selfCpuUs == 0 && !deviceTime) continue;
            Difference& row =
                rows.try_emplace({entry.name, entry.group}, Difference{entry.name, entry.group}).first->second;
            row.*time += (deviceTime ? entry.selfDeviceUs : entry.selfCpuUs) / steps;
            row.*calls += static_cast<double>(entry.calls) / steps;
        }
    };
    add(base, &Difference::baseUs, &Difference::baseCalls);
    add(other, &Difference::otherUs, &Difference::otherCalls);

    std::vector<Difference> differences;
    double total = 0;
    for (auto& [key, row] : rows) {
        total += row.deltaUs();
        if (!deviceTime || row.baseUs != 0 || row.otherUs != 0) differences.push_back(std::move(row));
    }
    for (Difference& row : differences) {
        row.change = changeOf(row);
        row.share = std::abs(total) > 1e-6 ? row.deltaUs() / total : std::numeric_limits<double>::quiet_NaN();
    }
    std::ranges::stable_sort(differences, [](const Difference& a, const Difference& b) {
        return std::abs(a.deltaUs()) > std::abs(b.deltaUs());
    });
    return differences;
}

}  // namespace gfnprof::trace
