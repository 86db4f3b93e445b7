#include "report/trace_report.h"

#include <utility>

#include "record/json_parts.h"

namespace gfnprof {
namespace {

json::Json writeRepairs(const trace::Repairs& repairs) {
    json::Json list = json::Json::array();
    repairs.forEach([&](const trace::DamageName& name, std::int64_t count) {
        list.push_back({{"kind", name.kind}, {"count", count}});
    });
    return list;
}

json::Json writeDiff(const TraceReport::Diff& diff) {
    json::Json rows = json::Json::array();
    for (const trace::Difference& row : diff.rows) {
        rows.push_back({{"name", row.name},
                        {"change", row.change},
                        {"share", row.share},
                        {"base_us", row.baseUs},
                        {"other_us", row.otherUs},
                        {"base_calls", json::count(row.baseCalls)},
                        {"other_calls", json::count(row.otherCalls)}});
    }
    return {{"time", diff.deviceTime ? "device" : "cpu"},
            {"repairs", writeRepairs(diff.repairs)},
            {"operators", std::move(rows)}};
}

}  // namespace

std::string encodeTraceReport(const TraceReport& report) {
    json::Json object{{"format", "gfnprof-trace"},
                      {"version", 1},
                      {"steps", json::count(report.table.steps)},
                      {"repairs", writeRepairs(report.repairs)},
                      {"findings", report.findings},
                      {"operators", json::write(report.table.operators)}};
    if (!report.code.stacks.empty()) json::addOwnCode(object, report.code);
    if (report.diff) object["diff"] = writeDiff(*report.diff);
    return json::dump(object) + "\n";
}

}  // namespace gfnprof
