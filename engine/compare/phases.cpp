#include "compare/phases.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace gfnprof::compare {
namespace {

/// An iteration within this share of the median counts as typical.
constexpr double kTypicalBand = 0.1;
/// A smaller share than this outside all phases is the clock's own time, and is spread over them.
constexpr double kLeastOther = 0.005;
constexpr double kSlowFactor = 1.5;
constexpr std::size_t kMostDrawnPhases = 12;
constexpr const char* kTheRest = "[the rest]";

/// Times by the name of their phase, in the order of first appearance.
class PhaseTotals {
public:
    double& operator[](const std::string& name) {
        const auto [place, isNew] = places_.try_emplace(name, phases_.size());
        return (isNew ? phases_.emplace_back(PhaseTime{name}) : phases_[place->second]).ms;
    }
    const std::vector<PhaseTime>& all() const { return phases_; }

private:
    std::vector<PhaseTime> phases_;
    std::map<std::string, std::size_t> places_;
};

double sumOf(const std::vector<PhaseTime>& phases) {
    double total = 0;
    for (const PhaseTime& phase : phases) total += phase.ms;
    return total;
}

std::vector<PhaseTime> scaledTo(std::vector<PhaseTime> phases, double totalMs) {
    const double factor = totalMs / sumOf(phases);
    if (!std::isfinite(factor)) return {};
    for (PhaseTime& phase : phases) phase.ms *= factor;
    return phases;
}

/// Adds up each phase, and "other", over the iterations whose time is chosen.
std::vector<PhaseTime> addUpPhases(const Series& series, const auto& isChosen) {
    if (series.phases.empty()) return {};
    PhaseTotals totals;
    for (const PhaseSeries& phase : series.phases) {
        double& total = totals[phase.name()];
        phase.forEach([&](std::size_t iteration, double ms) { total += isChosen(series.ms[iteration]) ? ms : 0; });
    }
    double all = 0;
    for (const double ms : series.ms) all += isChosen(ms) ? ms : 0;
    if (const double rest = all - sumOf(totals.all()); rest > kLeastOther * all) totals["other"] += rest;
    return totals.all();
}

}  // namespace

std::vector<PhaseTime> typicalPhases(const Run& run) {
    const double median = run.summary.medianMs;
    // The median of an even number of iterations may lie far from all of them.
    double nearest = std::numeric_limits<double>::infinity();
    for (const double ms : run.timed.ms) nearest = std::min(nearest, std::abs(ms - median));
    const double band = nearest + (kTypicalBand * median);
    return scaledTo(addUpPhases(run.timed, [&](double ms) { return std::abs(ms - median) <= band; }), median);
}

std::vector<PhaseTime> typicalPhases(const Case& repeats) {
    PhaseTotals shares;
    for (const Run* run : repeats.runs) {
        for (const PhaseTime& phase : typicalPhases(*run)) shares[phase.name] += phase.ms / run->summary.medianMs;
    }
    return scaledTo(shares.all(), repeats.medianMs().value);
}

std::vector<PhaseTime> largestPhases(std::vector<PhaseTime> phases) {
    if (phases.size() <= kMostDrawnPhases) return phases;
    std::vector<PhaseTime*> bySize(phases.size());
    std::ranges::transform(phases, bySize.begin(), [](PhaseTime& phase) { return &phase; });
    std::ranges::stable_sort(bySize, std::greater(), &PhaseTime::ms);
    for (PhaseTime* small : std::span(bySize).subspan(kMostDrawnPhases - 1)) small->name = kTheRest;
    std::ranges::stable_partition(phases, [](const PhaseTime& phase) { return phase.name != kTheRest; });
    PhaseTotals totals;
    for (const PhaseTime& phase : phases) totals[phase.name] += phase.ms;
    return totals.all();
}

SlowIterations slowIterations(const Case& repeats) {
    SlowIterations slow;
    double slowMs = 0;
    std::map<std::int64_t, std::int64_t> gaps;
    PhaseTotals extraByPhase;
    for (const Run* run : repeats.runs) {
        const auto isSlow = [&](double ms) { return ms > kSlowFactor * run->summary.medianMs; };
        std::int64_t count = 0;
        for (std::int64_t index = 0, previous = 0; index < std::ssize(run->timed.ms); ++index) {
            if (!isSlow(run->timed.ms[index])) continue;
            const std::int64_t number = run->numberOf(std::ssize(run->warmup.ms) + index);
            if (count++ > 0) ++gaps[number - previous];
            previous = number;
            slowMs += run->timed.ms[index];
            slow.extraMs += run->timed.ms[index] - run->summary.medianMs;
        }
        slow.count += count;
        slow.outOf += std::ssize(run->timed.ms);
        for (const PhaseTime& phase : addUpPhases(run->timed, isSlow)) extraByPhase[phase.name] += phase.ms;
        for (const PhaseTime& phase : typicalPhases(*run))
            extraByPhase[phase.name] -= static_cast<double>(count) * phase.ms;
    }
    if (slow.count == 0) return slow;
    for (const PhaseTime& phase : extraByPhase.all()) {
        if (phase.ms > slow.extraMs / 2 && phase.name != "other") slow.phase = phase.name;
    }
    for (const auto& [gap, times] : gaps) {
        if (gap > 1 && times > 1 && 2 * times > slow.count) slow.period = gap;
    }
    slow.meanMs = slowMs / static_cast<double>(slow.count);
    slow.extraMs /= static_cast<double>(slow.outOf);
    return slow;
}

}  // namespace gfnprof::compare
