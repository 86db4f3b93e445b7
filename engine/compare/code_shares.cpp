#include "compare/code_shares.h"

#include <map>
#include <utility>

#include "base/text.h"
#include "report/code_report.h"
#include "report/profile_tables.h"

namespace gfnprof::compare {
namespace {

using trace::CodeUnit;
using PartKey = std::pair<std::string, std::string>;

PartKey keyOf(const trace::CodeCost& cost, CodeUnit unit) {
    if (unit == CodeUnit::Function) return {report::functionName(cost.function), cost.file};
    return {"`" + (cost.text.empty() ? "line " + std::to_string(cost.line) : cost.text) + "`",
            cost.file + "\n" + cost.function};
}

/// Of equal lines, the one with the most time stands for all.
std::map<PartKey, std::string> placesIn(const trace::CodeProfile& code, CodeUnit unit) {
    std::map<PartKey, std::string> places;
    for (const trace::CodeCost& cost : trace::codeCosts(code, unit))
        places.try_emplace(keyOf(cost, unit), report::placeOf(cost.file, cost.line));
    return places;
}

}  // namespace

trace::StepTable codeShares(const trace::CodeProfile& code, CodeUnit unit, double meanMs) {
    trace::StepTable table{.steps = 1};
    const double microsecondsPerMs = 1000 * meanMs / code.totalMs();
    double restMs = code.totalMs();
    for (const trace::CodeCost& cost : trace::codeCosts(code, unit)) {
        if (cost.ms <= 0) continue;
        auto [name, group] = keyOf(cost, unit);
        table.operators.push_back(
            {.name = std::move(name), .calls = 1, .selfCpuUs = cost.ms * microsecondsPerMs, .group = std::move(group)});
        restMs -= cost.ms;
    }
    if (restMs > 1e-6 * code.totalMs()) table.operators.push_back({"outside your code", 1, restMs * microsecondsPerMs});
    return table;
}

void addPlaces(std::vector<trace::Difference>& differences, const trace::CodeProfile& base,
               const trace::CodeProfile& other, CodeUnit unit) {
    const auto before = placesIn(base, unit);
    const auto after = placesIn(other, unit);
    for (trace::Difference& part : differences) {
        const PartKey key{part.name, std::exchange(part.group, {})};
        if (after.contains(key)) {
            part.name = after.at(key) + " " + part.name;
        } else if (before.contains(key)) {
            part.name = "the baseline's " + before.at(key) + " " + part.name;
        }
    }
}

CodeDiff diffCode(const TimedCode& base, const TimedCode& other, CodeUnit unit) {
    CodeDiff diff{
        trace::diffTables(codeShares(*base.code, unit, base.meanMs), codeShares(*other.code, unit, other.meanMs))};
    addPlaces(diff.rows, *base.code, *other.code, unit);
    diff.table = report::partsDiffTable(diff.rows, unit == CodeUnit::Line ? "Line" : "Function");
    diff.table.caption = "The mean iteration goes from " + text::duration(base.meanMs / 1000) + " to " +
                         text::duration(other.meanMs / 1000) +
                         (base.code->samples > 0 && other.code->samples > 0
                              ? " in these two runs, and each part has its share of the samples."
                              : ", with the overhead of recording stacks.");
    return diff;
}

}  // namespace gfnprof::compare
