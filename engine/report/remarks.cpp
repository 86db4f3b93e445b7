#include "report/remarks.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.h"
#include "config/backends.h"
#include "report/occasional_work.h"

namespace gfnprof {
namespace {

std::string onCompiling(const Compiled& compiled) {
    const auto counted = [](double count, const char* noun) {
        return text::counted(std::isnan(count) ? 0 : std::llround(count), noun);
    };
    std::string note = "torch.compile compiled " + counted(compiled.graphs, "graph") + " in " +
                       text::duration(compiled.seconds) + ", with " + counted(compiled.graphBreaks, "graph break") +
                       " and " + counted(compiled.recompilations, "recompilation") + " while timed";
    if (compiled.fallbacks > 0) note += "; " + counted(compiled.fallbacks, "function") + " fell back to eager";
    if (compiled.cudaGraphs > 0)
        note += ". It recorded " + counted(compiled.cudaGraphs, "CUDA graph") + ", " +
                text::meanCount(compiled.timedCudaGraphs) + " of them while timed";
    return note + ".";
}

/// "1: 20%, 2: 80%", for the four most common sizes.
std::string commonBatchSizes(const WorkerTotals& totals) {
    std::vector<std::size_t> order(totals.batchSizes.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](std::size_t index) { return !(totals.batchSizes[index] > 0); });
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return totals.batchSizes[index]; });
    order.resize(std::min<std::size_t>(order.size(), 4));
    std::ranges::sort(order);
    std::vector<std::string> parts(order.size());
    std::ranges::transform(order, parts.begin(), [&](std::size_t index) {
        return std::to_string(index + 1) + ": " + text::fixed(100 * totals.batchSizes[index] / totals.batches(), 0) +
               "%";
    });
    return text::join(parts, ", ");
}

std::string onWorkers(const WorkerTotals& totals, bool wasResumed) {
    const std::string span =
        wasResumed ? "In the " + text::counted(totals.iterations, "iteration") + " of its last timed stretch, workers"
                   : "Workers";
    return span + " were busy for " + text::fixed(100 * totals.utilisation(), 0) + "% of sampling. Proxy batches had " +
           text::significant(totals.requests() / totals.batches()) + " requests (" + commonBatchSizes(totals) +
           ") and " + text::significant(totals.rows / totals.batches()) + " states; the mean queue wait was " +
           text::duration(totals.waitMs / totals.requests() / 1000) +
           (totals.retries > 0 ? ", with " + text::counted(totals.retries, "time-out") : "") + ".";
}

std::string onResumes(const Run& run) {
    const std::size_t count = run.resumes.size();
    return "Resumed " + (count > 1 ? std::to_string(count) + " times, last " : "") + "after iteration " +
           text::grouped(run.resumes.back().iteration) +
           (run.machine.has(kPartlyTimedOn) ? "; partly timed with " + run.machine.textOr(kPartlyTimedOn) : "") + ".";
}

}  // namespace

std::string describeUnreadLines(const Run& run) {
    if (!run.unread) return {};
    const std::string line = "line " + std::to_string(run.unread->line);
    return "Left out " +
           (run.unread->count == 1 ? line + " of its journal"
                                   : text::counted(run.unread->count, "line") + " of its journal, first " + line) +
           ": " + run.unread->cause + (run.unread->cause.ends_with('.') || run.unread->cause.ends_with('?') ? "" : ".");
}

std::string describeGpuProblem(const Run& run) {
    return "--device auto passes over " + run.machine.textOr(kGpuProblem) + ".";
}

std::vector<std::string> remarksOn(const Run& run) {
    std::vector<std::string> remarks = report::describeOccasionalWork(run);
    if (run.unread) remarks.push_back(describeUnreadLines(run));
    if (run.machine.has(kGpuProblem)) remarks.push_back(describeGpuProblem(run));
    if (run.prepared && !run.prepared->iterationRule.empty()) remarks.push_back(run.prepared->iterationRule);
    if (std::string unlike = config::describeUnlikeWork(run.config); run.prepared && !unlike.empty())
        remarks.push_back(std::move(unlike));
    for (const Remark& remark : run.remarks) remarks.push_back(remark.text);
    if (run.prepared && !std::isnan(run.prepared->compiled.graphs))
        remarks.push_back(onCompiling(run.prepared->compiled));
    if (run.workers) remarks.push_back(onWorkers(*run.workers, !run.resumes.empty()));
    if (!run.resumes.empty()) remarks.push_back(onResumes(run));
    return remarks;
}

}  // namespace gfnprof
