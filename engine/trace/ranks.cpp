#include "trace/ranks.h"

#include <cmath>
#include <tuple>

namespace gfnprof::trace {
namespace {

struct Collective {
    SpanRef place;
    std::int64_t startNs = 0;
    std::int64_t durationNs = 0;
    std::size_t cycle = 0;
    std::optional<std::int64_t> step;  ///< In which it was asked for.
};

/// Collectives that every rank of their group makes in the same order, by the index of the rank.
using Series = std::map<std::size_t, std::vector<Collective>>;

/// The work of gloo and MPI is the range itself. That of NCCL is a kernel, which its range only launches.
bool isCollective(const Trace& trace, const Span& span) {
    if (span.kind == Kind::Kernel) return span.work == Work::Communication;
    const std::string_view name = trace.texts[span.name];
    const bool isBetweenTwo = name.ends_with(":send") || name.find(":recv") != std::string_view::npos;
    return !isBetweenTwo && (name.starts_with("gloo:") || name.starts_with("mpi:"));
}

class Matcher {
public:
    Matcher(std::vector<RankTime>& times, std::optional<std::int64_t> step)
        : times_(&times), step_(step), longestNs_(times.size(), -1), coverage_(times.size()) {}

    void addRank(const Trace& trace, std::size_t rank) {
        std::vector<Step> steps = trace.steps;
        std::ranges::sort(steps, {}, [](const Step& step) { return step.range.beginNs; });
        const auto stepFrom = [&](std::int64_t timeNs) {
            return std::ranges::upper_bound(steps, timeNs, {}, [](const Step& step) { return step.range.endNs; });
        };
        const bool knowsLaunches =
            std::ranges::any_of(trace.tracks, [](const Track& track) { return !track.deviceNs.empty(); });
        for (std::int32_t track = 0; track < std::ssize(trace.tracks); ++track) {
            const Track& each = trace.tracks[track];
            if (each.type != Track::Type::Stream && each.type != Track::Type::Async) continue;
            for (std::int32_t index = 0; index < std::ssize(each.spans); ++index) {
                const Span& span = each.spans[index];
                const bool isKernel = span.kind == Kind::Kernel;
                if (!isCollective(trace, span)) continue;
                const SpanRef owner = isKernel ? each.launches[index].owner : SpanRef();
                // One that was launched before the recording may be missing from another rank's.
                if (isKernel && !owner && knowsLaunches) {
                    if (!step_) ++(*times_)[rank].unmatched;
                    continue;
                }
                const std::int64_t askedNs = owner ? trace[owner].startNs : span.startNs;
                const auto step = stepFrom(askedNs);
                const bool isInStep = step != steps.end() && step->range.contains(askedNs);
                // A rank may lack a cycle's file, so a cycle goes by its first step where it has one.
                const std::size_t cycle = trace.cycleAt(askedNs);
                const auto first = stepFrom(trace.cycles[cycle].beginNs);
                const Key key{first != steps.end() ? first->number : static_cast<std::int64_t>(cycle),
                              trace.texts[trace.inputs[span.inputs].processGroup], trace.texts[span.name]};
                series_[key][rank].push_back({{track, index},
                                              span.startNs,
                                              span.durationNs,
                                              cycle,
                                              isInStep ? std::optional(step->number) : std::nullopt});
            }
        }
    }

    void match() {
        for (auto& [key, series] : series_) {
            for (auto& [rank, calls] : series) std::ranges::stable_sort(calls, {}, &Collective::startNs);
            if (matchInOrder(series)) continue;
            // Some rank lacks a few. The steps of which all have the same number can still be matched.
            std::map<std::optional<std::int64_t>, Series> bySteps;
            for (const auto& [rank, calls] : series) {
                for (const Collective& call : calls) bySteps[call.step][rank].push_back(call);
            }
            for (const auto& [step, part] : bySteps) {
                if (step && part.size() == series.size() && matchInOrder(part)) continue;
                for (const auto& [rank, calls] : part) {
                    (*times_)[rank].unmatched += counts(step) ? std::ssize(calls) : 0;
                    if (step) coverage_[rank].unmatchedSteps.insert(*step);
                }
            }
        }
    }

    /// A step counts if its cycle has matches, unless it has only collectives without a partner.
    double matchedStepsOf(const Trace& trace, std::size_t rank) const {
        const Coverage& known = coverage_[rank];
        return static_cast<double>(std::ranges::count_if(trace.steps, [&](const Step& step) {
            return counts(step.number) && known.cycles.contains(trace.cycleAt(step.range.beginNs)) &&
                   (known.steps.contains(step.number) || !known.unmatchedSteps.contains(step.number));
        }));
    }

private:
    struct Coverage {
        std::set<std::size_t> cycles;
        std::set<std::optional<std::int64_t>> steps;
        std::set<std::int64_t> unmatchedSteps;
    };
    using Key = std::tuple<std::int64_t, std::string, std::string>;

    bool counts(std::optional<std::int64_t> step) const { return !step_ || step == step_; }

    bool matchInOrder(const Series& series) {
        const std::vector<Collective>& first = series.begin()->second;
        const auto differs = [&](const auto& entry) { return entry.second.size() != first.size(); };
        if (series.size() < 2 || std::ranges::any_of(series, differs)) return false;
        if (std::ranges::none_of(first, [this](const Collective& call) { return counts(call.step); })) return true;
        for (const auto& [rank, calls] : series) {
            for (const auto& partner : series) (*times_)[rank].partners.insert(partner.first);
        }
        for (std::size_t order = 0; order < first.size(); ++order) {
            if (!counts(first[order].step)) continue;
            std::int64_t shortestNs = first[order].durationNs;
            for (const auto& [rank, calls] : series) shortestNs = std::min(shortestNs, calls[order].durationNs);
            for (const auto& [rank, calls] : series) {
                RankTime& time = (*times_)[rank];
                const std::int64_t waitNs = calls[order].durationNs - shortestNs;
                time.waitUs = (time.matched++ == 0 ? 0 : time.waitUs) + (static_cast<double>(waitNs) / 1000);
                time.collectivesUs += static_cast<double>(calls[order].durationNs) / 1000;
                coverage_[rank].cycles.insert(calls[order].cycle);
                coverage_[rank].steps.insert(calls[order].step);
                if (waitNs > longestNs_[rank]) time.longestWait = calls[order].place;
                longestNs_[rank] = std::max(longestNs_[rank], waitNs);
            }
        }
        return true;
    }

    std::vector<RankTime>* times_;
    std::optional<std::int64_t> step_;
    std::vector<std::int64_t> longestNs_;
    std::vector<Coverage> coverage_;
    std::map<Key, Series> series_;
};

double meanWaitOf(const RankTime& time) {
    return time.matched > 0 ? time.waitUs / static_cast<double>(time.matched) : -1;
}

}  // namespace

std::size_t longestWaitingAmong(const std::vector<RankTime>& ranks) {
    return std::ranges::max_element(ranks, {}, meanWaitOf) - ranks.begin();
}

std::optional<std::size_t> stragglerAmong(const std::vector<RankTime>& ranks) {
    if (ranks.empty()) return std::nullopt;
    const RankTime& waiting = ranks[longestWaitingAmong(ranks)];
    const auto least =
        std::ranges::min_element(waiting.partners, {}, [&](std::size_t index) { return meanWaitOf(ranks[index]); });
    if (least == waiting.partners.end() || meanWaitOf(ranks[*least]) == meanWaitOf(waiting)) return std::nullopt;
    return *least;
}

std::vector<RankTime> rankTimes(std::span<const Trace> ranks, std::optional<std::int64_t> step) {
    if (ranks.size() < 2) return {};
    std::vector<RankTime> times(ranks.size());
    Matcher matcher(times, step);
    for (std::size_t index = 0; index < ranks.size(); ++index) {
        RankTime& time = times[index];
        time.rank = ranks[index].rank.value_or(0);
        double totalMs = 0;
        for (const Step& each : ranks[index].steps) {
            if (step && each.number != *step) continue;
            ++time.steps;
            totalMs += static_cast<double>(each.range.lengthNs()) / 1e6;
        }
        if (time.steps > 0) time.stepMs = totalMs / time.steps;
        for (const Range cycle : ranks[index].cycles) time.recordedUs += static_cast<double>(cycle.lengthNs()) / 1000;
        matcher.addRank(ranks[index], index);
    }
    matcher.match();
    for (std::size_t index = 0; index < ranks.size(); ++index)
        times[index].matchedSteps = matcher.matchedStepsOf(ranks[index], index);
    return times;
}

}  // namespace gfnprof::trace
