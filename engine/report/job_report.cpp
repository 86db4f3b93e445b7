#include "report/job_report.h"

#include <stdexcept>

#include "report/rank_findings.h"

namespace gfnprof::report {
namespace {

/// "steps 1 to 3, 7", or "none".
std::string listOfNumbers(const std::string& noun, const std::vector<std::int64_t>& numbers) {
    std::string list;
    for (std::size_t index = 0; index < numbers.size(); ++index) {
        const std::int64_t each = numbers[index];
        const bool follows = index > 0 && numbers[index - 1] == each - 1;
        const bool goesOn = index + 1 < numbers.size() && numbers[index + 1] == each + 1;
        if (!follows) list += (index > 0 ? ", " : noun + (numbers.size() > 1 ? "s " : " ")) + std::to_string(each);
        if (follows && !goesOn) list += " to " + std::to_string(each);
    }
    return list.empty() ? "none" : list;
}

trace::Part partOf(const trace::Trace& trace, std::optional<std::int64_t> number, const std::string& name) {
    if (!number) return {};
    // A file that was merged by hand has the step once for each process.
    std::optional<trace::Range> range;
    for (const trace::Step& step : trace.steps) {
        if (step.number != *number || (range && trace.cycleAt(range->beginNs) != trace.cycleAt(step.range.beginNs)))
            continue;
        range = {std::min(step.range.beginNs, range.value_or(step.range).beginNs),
                 std::max(step.range.endNs, range.value_or(step.range).endNs)};
    }
    if (range) return {*range};
    std::vector<std::int64_t> numbers(trace.steps.size());
    std::ranges::transform(trace.steps, numbers.begin(), &trace::Step::number);
    std::ranges::sort(numbers);
    numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
    throw std::runtime_error(name + " has no step " + std::to_string(*number) + ". It has " +
                             listOfNumbers("step", numbers) + ".");
}

std::size_t indexOfRank(const trace::Job& job, std::int64_t rank, const std::string& name) {
    const auto found = std::ranges::find(job.ranks, rank, &trace::Trace::rank);
    if (found != job.ranks.end()) return found - job.ranks.begin();
    std::vector<std::int64_t> numbers;
    for (const trace::Trace& trace : job.ranks) {
        if (trace.rank) numbers.push_back(*trace.rank);
    }
    throw std::runtime_error(name + " has no rank " + std::to_string(rank) + ". It has " +
                             listOfNumbers("rank", numbers) + ".");
}

}  // namespace

std::size_t leadingRank(const std::vector<trace::RankTime>& ranks) {
    return trace::stragglerAmong(ranks).value_or(0);
}

TraceReport reportOfJob(const trace::Job& job, const JobQuery& query, const std::string& name) {
    TraceReport result{.repairs = job.repairs,
                       .ranks = trace::rankTimes(job.ranks, query.step),
                       .worldSize = job.worldSize,
                       .rank = job.ranks.size() == 1 ? job.ranks.front().rank : query.rank};
    const std::size_t leading = query.rank ? indexOfRank(job, *query.rank, name) : leadingRank(result.ranks);
    result.findings = rankFindings(job, result.ranks, query.step);
    for (std::size_t index = 0; index < job.ranks.size(); ++index) {
        const trace::Trace& trace = job.ranks[index];
        const std::string rank = job.ranks.size() > 1 ? "Rank " + std::to_string(trace.rank.value_or(0)) : "";
        const bool isWanted = !query.rank || index == leading;
        if (!isWanted && query.step && std::ranges::count(trace.steps, *query.step, &trace::Step::number) == 0)
            continue;
        const trace::Part part = partOf(trace, query.step, rank.empty() ? name : text::join({rank, name}, " of "));
        if (!isWanted) {
            std::ranges::move(trace::gpuTimes(trace, part), std::back_inserter(result.gpusOfRanks));
            continue;
        }
        const TraceSums sums(trace, part);
        result.gpusOfRanks.insert(result.gpusOfRanks.end(), sums.gpus.begin(), sums.gpus.end());
        const bool isByName = query.grouping == trace::Grouping::Name;
        trace::addTable(result.table.operators,
                        isByName ? sums.operators : trace::operatorTable(trace, query.grouping, sums.part));
        result.table.steps += sums.steps;
        if (result.gpus.empty()) {
            result.kernels = sums.kernels;
        } else {
            result.kernels.add(trace, sums.work);
        }
        result.gpus.insert(result.gpus.end(), sums.gpus.begin(), sums.gpus.end());
        if (index != leading) continue;
        result.code = trace::codeOf(trace, sums.part.range);
        for (Finding& finding : findings(sums)) {
            if (!rank.empty()) finding.text = rank + ": " + finding.text;
            result.findings.push_back(std::move(finding));
        }
    }
    return result;
}

}  // namespace gfnprof::report
