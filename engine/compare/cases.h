#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "record/run.h"
#include "stats/interval.h"

namespace gfnprof::compare {

using Runs = std::vector<const Run*>;

/// The repeats of one configuration on one machine.
struct Case {
    Runs runs;
    std::string label;  ///< Tells it from all other cases.

    const Run& first() const { return *runs.front(); }
    std::vector<double> each(double Summary::* figure) const;
    /// The reach at which `--repeats auto` would have ended its repeats, or 0 if their number was fixed.
    double precision() const;
    /// The time of a typical iteration, from the repeats' medians.
    stats::Estimate medianMs() const;
    /// Joins another quantile of each repeat's iterations as the medians are joined. It is NaN for brief runs.
    double quantileMs(double probability) const;
    /// The timed iterations of one repeat added up. The repeats are joined as for the total speed-up.
    stats::Estimate totalSeconds() const { return stats::typicalTime(each(&Summary::elapsedS), {false, precision()}); }
    /// Over the repeats.
    double meanOf(double Summary::* figure) const { return stats::mean(each(figure)); }
    /// The standard deviation of all iterations of all repeats.
    double deviationMs() const;
    double compileSeconds() const;
    /// The median over the repeats of the seconds of training, warm-up included. Infinite if it is never reached, and
    /// NaN if it is not recorded.
    double secondsToL1(double target) const;
    /// Until the median of nine successive losses is that low.
    double secondsToLoss(double target) const;
};

/// In the order of their first runs. With `sweepsApart`, only runs that were started together are repeats.
std::vector<Case> casesOf(std::span<const Run* const> runs, bool sweepsApart = false);

/// The ranks of a distributed job are one launch, and its lowest rank stands for it. This takes the other ranks out of
/// `runs`, and returns them.
Runs takeOtherRanks(Runs& runs);

/// One run of each case, which has the case's name if any of its runs was given one.
Runs representatives(std::span<const Case* const> cases);

/// Splits by a key, in the order of first appearance.
template <typename Item, typename Key>
std::vector<std::vector<Item>> splitBy(const std::vector<Item>& items, const Key& keyOf) {
    std::vector<std::vector<Item>> parts;
    std::map<std::string, std::size_t> places;
    for (const Item& item : items) {
        const std::size_t place = places.try_emplace(keyOf(item), parts.size()).first->second;
        if (place == parts.size()) parts.emplace_back();
        parts[place].push_back(item);
    }
    return parts;
}

}  // namespace gfnprof::compare
