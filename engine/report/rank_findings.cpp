#include "report/rank_findings.h"

#include "trace/kernel_table.h"

namespace gfnprof::report {
namespace {

/// A straggler that holds the others up for less of a step than this is hardly one.
constexpr double kNotableDelay = 0.05;

std::string rankName(const trace::RankTime& time) {
    return "rank " + std::to_string(time.rank);
}

double waitPerStepUs(const trace::RankTime& time) {
    return time.perStep(time.waitUs);
}

/// Self time by operator, and by kernel, without what only waits.
trace::StepTable ownWorkOf(const trace::Trace& trace, std::optional<std::int64_t> step) {
    const auto found = std::ranges::find(trace.steps, step, &trace::Step::number);
    const trace::Range range = found != trace.steps.end() ? found->range : trace::Range();
    trace::StepTable table{trace::operatorTable(trace, trace::Grouping::Name, {range}), trace.stepsIn(range)};
    std::erase_if(table.operators, [](const trace::Operator& row) {
        return row.name.ends_with("Synchronize") || row.name.find("Memcpy") != std::string::npos ||
               row.name.starts_with("c10d::");
    });
    trace::KernelTable kernels;
    kernels.add(trace, trace::deviceWork(trace, {range}));
    for (const trace::Kernel& kernel : kernels.kernels) {
        if (kernel.work != trace::Work::Communication)
            table.operators.push_back({kernel.name, kernel.calls, kernel.totalUs});
    }
    return table;
}

Finding straggler(const trace::Job& job, const std::vector<trace::RankTime>& ranks, std::optional<std::int64_t> step) {
    const std::optional<std::size_t> last = trace::stragglerAmong(ranks);
    if (std::ranges::none_of(ranks, &trace::RankTime::matched))
        return {"No collective could be matched between the ranks, so no straggler can be named."};
    if (!last) return {"The ranks wait for one another equally long, so there is no straggler."};
    const std::size_t first = trace::longestWaitingAmong(ranks);
    const std::string each = ranks[*last].matchedSteps > 0 ? " a step" : "";
    const double delayUs = waitPerStepUs(ranks[first]) - waitPerStepUs(ranks[*last]);
    const bool isSlight =
        delayUs < kNotableDelay * (each.empty() ? ranks[*last].recordedUs : 1000 * ranks[*last].stepMs);
    Finding finding{"The straggler is " + rankName(ranks[*last]) + (isSlight ? ", but only just" : "") +
                        ": in collectives it waits " + text::duration(waitPerStepUs(ranks[*last]) / 1e6) + each +
                        ", and " + rankName(ranks[first]) + " waits " +
                        text::duration(waitPerStepUs(ranks[first]) / 1e6) + ".",
                    isSlight ? "The ranks are late by turns, or hardly at all."
                             : "Give it less to do, or look for what slows its device or its host.",
                    Evidence::of(job.ranks[first], ranks[first].longestWait)};
    if (isSlight) return finding;
    for (const trace::Difference& row :
         trace::diffTables(ownWorkOf(job.ranks[first], step), ownWorkOf(job.ranks[*last], step))) {
        if (row.deltaUs() < 0.25 * delayUs) continue;
        const std::string place =
            row.name == "ProfilerStep*" ? "code between operators" : trace::shortKernelName(row.name);
        finding.text += " It spends " + text::duration(row.deltaUs() / 1e6) + each;
        finding.text += " more in " + place + ".";
        break;
    }
    return finding;
}

}  // namespace

std::vector<Finding> rankFindings(const trace::Job& job, const std::vector<trace::RankTime>& ranks,
                                  std::optional<std::int64_t> step) {
    std::vector<Finding> found;
    if (!ranks.empty()) found.push_back(straggler(job, ranks, step));
    if (job.ranks.front().rank && job.worldSize > std::ssize(job.ranks)) {
        found.push_back({"This is only " + std::to_string(job.ranks.size()) + " of the job's " +
                             text::counted(job.worldSize, "rank") + ", and one that is missing may be the slowest.",
                         "Open the traces of all ranks together."});
    }
    std::int64_t unmatched = 0;
    for (const trace::RankTime& time : ranks) unmatched += time.unmatched;
    if (unmatched > 0 && trace::stragglerAmong(ranks)) {
        found.push_back({"The waits leave out " + text::counted(unmatched, "collective") +
                         " without a certain partner among these ranks."});
    }
    return found;
}

}  // namespace gfnprof::report
