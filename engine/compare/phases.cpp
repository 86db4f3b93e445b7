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

double& entryOf(std::vector<PhaseTime>& phases, const std::string& name) {
    const auto known = std::ranges::find(phases, name, &PhaseTime::name);
    return known != phases.end() ? known->ms : phases.emplace_back(PhaseTime{name}).ms;
}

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
    std::vector<PhaseTime> phases;
    if (series.phases.empty()) return phases;
    const auto addUp = [&](const std::vector<double>& ms) {
        double total = 0;
        for (std::size_t index = 0; index < ms.size(); ++index)
            total += isChosen(series.ms[index]) && !std::isnan(ms[index]) ? ms[index] : 0;
        return total;
    };
    for (const PhaseSeries& phase : series.phases) entryOf(phases, phase.name) += addUp(phase.ms);
    const double all = addUp(series.ms);
    if (const double rest = all - sumOf(phases); rest > kLeastOther * all) entryOf(phases, "other") += rest;
    return phases;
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
    std::vector<PhaseTime> shares;
    for (const Run* run : repeats.runs) {
        for (const PhaseTime& phase : typicalPhases(*run))
            entryOf(shares, phase.name) += phase.ms / run->summary.medianMs;
    }
    return scaledTo(std::move(shares), repeats.medianMs().value);
}

SlowIterations slowIterations(const Case& repeats) {
    SlowIterations slow;
    double slowMs = 0;
    std::map<std::int64_t, std::int64_t> gaps;
    std::vector<PhaseTime> extraByPhase;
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
        for (const PhaseTime& phase : addUpPhases(run->timed, isSlow)) entryOf(extraByPhase, phase.name) += phase.ms;
        for (const PhaseTime& phase : typicalPhases(*run))
            entryOf(extraByPhase, phase.name) -= static_cast<double>(count) * phase.ms;
    }
    if (slow.count == 0) return slow;
    for (const PhaseTime& phase : extraByPhase) {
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
