#include "models/ticks.h"

#include <algorithm>
#include <map>

namespace gfnprof::ui {
namespace {

/// The runs of other programs are listed by their day, but have nothing else to do with each other.
bool wasStartedTogether(const RunNode& sweep) {
    return sweep.runs.runs.front()->settings.has(opt::sweep);
}

}  // namespace

bool Ticks::hasAny(const RunNode& node) const {
    return std::ranges::any_of(node.runs.runs, [this](const auto& run) { return ids_.contains(run->id); });
}

bool Ticks::hasAll(const RunNode& node) const {
    return std::ranges::all_of(node.runs.runs, [this](const auto& run) { return ids_.contains(run->id); });
}

bool Ticks::hasRunning(const RunTree& tree) const {
    return std::ranges::any_of(
        tree.newest.runs, [this](const auto& run) { return run->status == Status::Running && ids_.contains(run->id); });
}

void Ticks::set(std::span<const std::string> ids, bool ticked, const RunTree& tree) {
    if (ticked) {
        ids_.insert(ids.begin(), ids.end());
    } else {
        forget(ids);
    }
    takeAsUsers(tree);
}

void Ticks::setOnly(std::span<const std::string> ids, const RunTree& tree) {
    ids_ = {ids.begin(), ids.end()};
    dismissed_.merge(followed_);
    followed_.clear();
    takeAsUsers(tree);
}

void Ticks::takeAsUsers(const RunTree& tree) {
    isAutomatic_ = false;
    for (const auto& [key, sweep] : tree.byKey) {
        if (!wasStartedTogether(*sweep)) {
            followed_.erase(key);
            dismissed_.erase(key);
        } else if (hasAll(*sweep)) {
            followed_.insert(key);
            dismissed_.erase(key);
        } else if (followed_.contains(key) && !hasAny(*sweep)) {
            followed_.erase(key);
            dismissed_.insert(key);
        }
    }
}

void Ticks::forget(std::span<const std::string> ids) {
    for (const std::string& id : ids) ids_.erase(id);
}

void Ticks::setOwnSweepRuns(bool runs) {
    ownSweepRuns_ = runs;
    if (runs) dismissed_.clear();
}

void Ticks::follow(const RunNode& sweep, const Arrival& arrival) {
    followed_.insert(sweep.key);
    ids_.insert(arrival.id);
    if (arrival.isOwn || !wasStartedTogether(sweep)) return;
    for (const auto& run : sweep.runs.runs) ids_.insert(run->id);
}

/// A repeat is ticked if the one before it is, and a new case if its sweep is followed.
void Ticks::continueSweep(const RunNode& sweep, const std::unordered_set<std::string>& arrived) {
    const bool isFollowed = followed_.contains(sweep.key);
    for (const RunNode& each : sweep.children) {
        for (bool isTicked = isFollowed; const auto& run : each.runs.runs) {
            if (arrived.contains(run->id) && (wasStartedTogether(sweep) ? isTicked : isFollowed)) ids_.insert(run->id);
            isTicked = ids_.contains(run->id);
        }
    }
}

void Ticks::arrive(std::span<const Arrival> arrivals, const RunTree& tree, bool mayReplace) {
    std::map<const RunNode*, std::unordered_set<std::string>> arrivedBySweep;
    for (const Arrival& arrival : arrivals) {
        if (!tree.byKey.contains(arrival.sweep)) continue;
        const RunNode& sweep = *tree.byKey.at(arrival.sweep);
        arrivedBySweep[&sweep].insert(arrival.id);
        if (dismissed_.contains(sweep.key)) continue;
        if (arrival.isOwn) isAutomatic_ = false;
        if (followed_.contains(sweep.key)) continue;
        if (!arrival.isOwn) {
            if (ownSweepRuns_ || (!ids_.empty() && !(isAutomatic_ && mayReplace))) continue;
            if (!hasRunning(tree)) {
                ids_.clear();
                followed_.clear();
            }
            isAutomatic_ = true;
        }
        follow(sweep, arrival);
    }
    for (const auto& [sweep, arrived] : arrivedBySweep) continueSweep(*sweep, arrived);
}

}  // namespace gfnprof::ui
