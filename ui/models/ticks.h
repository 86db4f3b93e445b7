#pragma once

#include <span>
#include <unordered_set>

#include "models/run_tree.h"

namespace gfnprof::ui {

/// A run that has begun since the window was opened.
struct Arrival {
    std::string id;
    std::string sweep;
    bool isOwn = false;  ///< The window has started it.
};

/// Which runs are ticked. Only the user changes a selection that they have made. A sweep that they have ticked or
/// started stays ticked as it grows, and one from elsewhere is ticked whole where that disturbs nobody.
class Ticks {
public:
    const std::unordered_set<std::string>& ids() const { return ids_; }
    /// Whether only arrivals from elsewhere have made the selection.
    bool isAutomatic() const { return isAutomatic_; }

    /// These two are the user's doing.
    void set(std::span<const std::string> ids, bool ticked, const RunTree& tree);
    void setOnly(std::span<const std::string> ids, const RunTree& tree);

    /// With `mayReplace`, a sweep from elsewhere takes the place of an automatic selection whose runs have ended.
    void arrive(std::span<const Arrival> arrivals, const RunTree& tree, bool mayReplace);
    void forget(std::span<const std::string> ids);
    /// While the window runs a sweep, that is ticked even if the user has unticked it before, and none from elsewhere
    /// is.
    void setOwnSweepRuns(bool runs);

private:
    bool hasAny(const RunNode& node) const;
    bool hasAll(const RunNode& node) const;
    bool hasRunning(const RunTree& tree) const;
    void takeAsUsers(const RunTree& tree);
    void follow(const RunNode& sweep, const Arrival& arrival);
    void continueSweep(const RunNode& sweep, const std::unordered_set<std::string>& arrived);

    std::unordered_set<std::string> ids_;
    std::unordered_set<std::string> followed_;   ///< The sweeps whose new cases are ticked.
    std::unordered_set<std::string> dismissed_;  ///< Those that were, until the user unticked them.
    bool isAutomatic_ = false;
    bool ownSweepRuns_ = false;
};

}  // namespace gfnprof::ui
