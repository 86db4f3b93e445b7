#include "report/trace_report.h"

#include <utility>

#include "record/json_parts.h"

namespace gfnprof {
namespace {

json::Json writeRepairs(const trace::Repairs& repairs) {
    json::Json list = json::Json::array();
    repairs.forEach([&](const trace::DamageName& name, const trace::Repairs::Entry& entry) {
        list.push_back({{"kind", name.kind}, {"count", entry.count}});
        if (!entry.sources.empty()) list.back()["sources"] = entry.sources;
    });
    return list;
}

json::Json writeDifferences(const std::vector<trace::Difference>& differences) {
    json::Json rows = json::Json::array();
    for (const trace::Difference& row : differences) {
        rows.push_back({{"name", row.name},
                        {"change", row.change},
                        {"share", row.share},
                        {"base_us", row.baseUs},
                        {"other_us", row.otherUs},
                        {"base_calls", json::count(row.baseCalls)},
                        {"other_calls", json::count(row.otherCalls)}});
    }
    return rows;
}

json::Json writeDiff(const TraceReport::Diff& diff) {
    return {{"time", diff.deviceTime ? "device" : "cpu"},
            {"repairs", writeRepairs(diff.repairs)},
            {"operators", writeDifferences(diff.rows)},
            {"kernels", writeDifferences(diff.kernels)}};
}

json::Json rankOrNull(std::optional<std::int64_t> rank) {
    return rank ? json::Json(*rank) : json::Json();
}

template <typename Row>
json::Json writeEach(const std::vector<Row>& rows, json::Json (*write)(const Row&)) {
    json::Json list = json::Json::array();
    for (const Row& row : rows) list.push_back(write(row));
    return list;
}

json::Json writeKernel(const trace::Kernel& row) {
    constexpr std::array kinds{"compute", "communication", "copy"};
    return {{"name", row.name},
            {"calls", row.calls},
            {"total_us", row.totalUs},
            {"mean_us", row.totalUs / static_cast<double>(row.calls)},
            {"min_us", row.leastUs},
            {"max_us", row.greatestUs},
            {"kind", kinds.at(static_cast<std::size_t>(row.work))},
            {"operator", json::textOrNull(row.launcher())},
            {"blocks_per_sm", row.blocksPerSm.value()},
            {"occupancy_percent", row.occupancyPercent.value()},
            {"tflops_per_s", row.teraflopsPerS.value()},
            {"gb_per_s", row.gigabytesPerS.value()}};
}

json::Json writeProduct(const trace::Product& row) {
    return {{"name", row.name},
            {"type", json::textOrNull(row.shape.type)},
            {"batch", json::count(row.shape.batch)},
            {"m", json::count(row.shape.m)},
            {"n", json::count(row.shape.n)},
            {"k", json::count(row.shape.k)},
            {"calls", row.calls},
            {"total_us", row.totalUs},
            {"tflops_per_s", row.teraflopsPerS()},
            {"mean_tflops_per_s", row.callRates.value()},
            {"gb_per_s", row.gigabytesPerS()}};
}

json::Json writeIdleCause(const trace::IdleCause& cause) {
    return {{"name", cause.name}, {"us", cause.us}};
}

json::Json writeGpu(const trace::GpuTime& gpu) {
    const std::optional<std::int64_t> number = text::parseInteger(gpu.device);
    return {{"rank", rankOrNull(gpu.rank)},
            {"device", number ? json::Json(*number) : json::Json(gpu.device)},
            {"name", json::textOrNull(gpu.name)},
            {"span_us", gpu.spanUs},
            {"compute_us", gpu.computeUs},
            {"communication_us", gpu.communicationUs},
            {"exposed_communication_us", gpu.exposedCommunicationUs},
            {"exposed_copy_us", gpu.exposedCopyUs},
            {"idle_us", gpu.idleUs()},
            {"idle_host_us", gpu.idleHostUs},
            {"idle_between_kernels_us", gpu.idleBetweenKernelsUs},
            {"idle_other_us", gpu.idleOtherUs},
            {"idle_host_causes", writeEach(gpu.causes, writeIdleCause)}};
}

json::Json writeRank(const trace::RankTime& time) {
    return {{"rank", time.rank},
            {"step_ms", time.stepMs},
            {"wait_us", time.waitUs},
            {"steps", json::count(time.steps)},
            {"matched_steps", json::count(time.matchedSteps)},
            {"collectives", time.matched},
            {"collectives_us", time.collectivesUs},
            {"unmatched_collectives", time.unmatched}};
}

json::Json writeFinding(const report::Finding& finding) {
    return finding.sentences();
}

}  // namespace

std::string encodeTraceReport(const TraceReport& report) {
    const std::optional<std::size_t> straggler = trace::stragglerAmong(report.ranks);
    json::Json object{{"format", "gfnprof-trace"},
                      {"version", 1},
                      {"steps", json::count(report.table.steps)},
                      {"repairs", writeRepairs(report.repairs)},
                      {"findings", writeEach(report.findings, writeFinding)},
                      {"operators", json::write(report.table.operators)},
                      {"kernels", writeEach(report.kernels.kernels, writeKernel)},
                      {"products", writeEach(report.kernels.products, writeProduct)},
                      {"gpus", writeEach(report.gpus, writeGpu)},
                      {"rank", rankOrNull(report.rank)},
                      {"ranks", writeEach(report.ranks, writeRank)},
                      {"straggler", straggler ? json::Json(report.ranks[*straggler].rank) : json::Json()},
                      {"world_size", report.worldSize > 0 ? json::Json(report.worldSize) : json::Json()}};
    if (!report.code.stacks.empty()) json::addOwnCode(object, report.code);
    if (report.diff) object["diff"] = writeDiff(*report.diff);
    return json::dump(object) + "\n";
}

}  // namespace gfnprof
