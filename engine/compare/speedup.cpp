#include "compare/speedup.h"

#include <algorithm>
#include <cmath>

namespace gfnprof::compare {
namespace {

/// Two runs are a pair if this share of their iterations lies in common rounds. After a resume, some may not.
constexpr double kLeastPairedShare = 0.75;

/// Appends the rounds in which both made the same iterations, and returns the number of those.
std::int64_t addCommonRounds(const Turns& baseline, const Turns& candidate, std::vector<stats::Round>& rounds) {
    std::int64_t iterations = 0;
    std::int64_t baselineAt = baseline.first;
    std::int64_t candidateAt = candidate.first;
    for (std::size_t b = 0, c = 0; b < baseline.times.size() && c < candidate.times.size();) {
        const bool isCommon = baselineAt == candidateAt && baseline.counts[b] == candidate.counts[c];
        if (isCommon && baseline.times[b].medianMs > 0 && candidate.times[c].medianMs > 0) {
            rounds.push_back({baseline.times[b], candidate.times[c]});
            iterations += baseline.counts[b];
        }
        if (baselineAt <= candidateAt) {
            baselineAt += baseline.counts[b++];
        } else {
            candidateAt += candidate.counts[c++];
        }
    }
    return iterations;
}

std::optional<Pair> pairUp(const Run& baseline, const Run& candidate) {
    std::vector<stats::Round> rounds;
    std::int64_t iterations = 0;
    for (const Turns& turns : candidate.turns) {
        const auto theirs = std::ranges::find(baseline.turns, turns.group, &Turns::group);
        if (theirs != baseline.turns.end()) iterations += addCommonRounds(*theirs, turns, rounds);
    }
    const auto made = static_cast<double>(std::min(baseline.summary.iterations, candidate.summary.iterations));
    if (rounds.empty() || static_cast<double>(iterations) < kLeastPairedShare * made) return std::nullopt;
    return Pair{&baseline, &candidate, stats::speedupsOfRepeat(rounds)};
}

std::vector<Pair> pairsOf(const Case& candidate, const Case& baseline) {
    std::map<std::string_view, const Run*> byGroup;
    for (const Run* run : baseline.runs) {
        for (const Turns& turns : run->turns) byGroup.emplace(turns.group, run);
    }
    std::vector<Pair> pairs;
    for (const Run* run : candidate.runs) {
        for (const Turns& turns : run->turns) {
            const auto partner = byGroup.find(turns.group);
            if (const auto pair = partner != byGroup.end() ? pairUp(*partner->second, *run) : std::nullopt) {
                pairs.push_back(*pair);
                break;
            }
        }
    }
    // A few pairs must not stand for many other runs.
    if (2 * pairs.size() < std::min(candidate.runs.size(), baseline.runs.size())) pairs.clear();
    return pairs;
}

}  // namespace

Speedup speedupOf(const Case& candidate, const Case& baseline) {
    std::vector<Pair> pairs = pairsOf(candidate, baseline);
    const double precision = std::max(candidate.precision(), baseline.precision());
    if (pairs.empty()) {
        const auto ratioOf = [&](double Summary::* figure, bool trims) {
            return stats::speedupOverRepeats(baseline.each(figure), candidate.each(figure), {trims, precision});
        };
        return {{ratioOf(&Summary::medianMs, true), ratioOf(&Summary::meanMs, false)}};
    }
    std::vector<stats::Speedups> repeats(pairs.size());
    std::ranges::transform(pairs, repeats.begin(), &Pair::speedups);
    return {stats::speedupsOfRepeats(repeats, precision), std::move(pairs)};
}

double payoffOf(const Case& candidate, const Case& baseline) {
    const double cost = candidate.compileSeconds() - std::fmax(baseline.compileSeconds(), 0);
    return cost > 0 ? stats::payoffIterations(cost, baseline.medianMs().value, candidate.medianMs().value) : kNaN;
}

}  // namespace gfnprof::compare
