#pragma once

#include <map>
#include <unordered_map>

#include "compare/comparison.h"
#include "figure/panel.h"

namespace gfnprof::figure {

/// Cases that share a panel.
struct Facet {
    struct Member {
        const compare::Case* candidate;
        Series series;
    };

    std::string title;  ///< Empty if it is the only one.
    std::vector<Member> members;
};

/// Divides runs into the groups that are compared, and gives each value that is compared its colour. Every figure and
/// page takes its colours from here. It refers to the runs.
class Facets {
public:
    Facets(std::span<const Run* const> runs, const compare::Options& options);

    const std::vector<Facet>& all() const { return facets_; }
    /// The runs that a lower rank of their launch stands for, and that are in no facet.
    const compare::Runs& otherRanks() const { return otherRanks_; }
    /// Is nothing for a run that is in no facet.
    std::optional<int> slotOf(const Run& run) const;
    /// A name that no facet has gets a new colour.
    Series seriesNamed(const std::string& name);

    /// Divides cases by `keys`, and where libraries are compared, by the environment's sizes too.
    std::vector<Facet> byWorkload(const std::vector<compare::Case>& cases, Keys keys) const;
    /// Divides cases by the values of `keys` instead, and names each by all that sets it apart within its facet.
    std::vector<Facet> byKeys(const std::vector<compare::Case>& cases, const Keys& keys) const;

private:
    std::vector<Facet> named(const std::vector<std::vector<const compare::Case*>>& groups) const;

    Names names_;
    compare::Grouping grouping_;
    compare::Runs otherRanks_;
    std::vector<Facet> facets_;
    std::map<std::string, int> slotOfName_;
    std::vector<bool> isTaken_;
    std::size_t firstFree_ = 0;
    std::unordered_map<const Run*, int> slotOfRun_;
};

}  // namespace gfnprof::figure
