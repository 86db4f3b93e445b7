#include "figure/facets.h"

#include <algorithm>
#include <array>

#include "config/options.h"

namespace gfnprof::figure {
namespace {

using Group = std::vector<const compare::Case*>;

/// There are no more colours, so a larger group is divided if its workloads differ.
constexpr std::size_t kMostInPanel = 8;
/// A compile mode has the same colour in every sweep.
constexpr std::array<const char*, 5> kModesBySlot{"eager", "step", "both", "estimators", "loss"};

Group addressesOf(const std::vector<compare::Case>& cases) {
    Group all(cases.size());
    std::ranges::transform(cases, all.begin(), [](const compare::Case& each) { return &each; });
    return all;
}

std::vector<Group> splitByKeys(const Group& cases, const Keys& keys) {
    return compare::splitBy(cases, [&](const compare::Case* each) {
        std::string values;
        for (const std::string_view key : keys) values += each->first().config.textOr(key) + "\n";
        return values;
    });
}

}  // namespace

Facets::Facets(std::span<const Run* const> runs, const compare::Options& options) : names_(options.names) {
    compare::Runs begun(runs.begin(), runs.end());
    std::erase_if(begun, [](const Run* run) { return run->status == Status::Skipped; });
    otherRanks_ = compare::takeOtherRanks(begun);
    grouping_ = compare::groupRuns(begun, options);
    std::vector<Group> groups;
    for (const Group& group : grouping_.groups) {
        const bool isCrowded = group.size() > kMostInPanel;
        std::ranges::move(isCrowded ? splitByKeys(group, {opt::env}) : std::vector<Group>{group},
                          std::back_inserter(groups));
    }
    facets_ = named(groups);

    isTaken_.resize(kModesBySlot.size());
    for (const Facet& facet : facets_) {
        for (const Facet::Member& member : facet.members) {
            const auto slot = std::ranges::find(kModesBySlot, member.series.name, names_) - kModesBySlot.begin();
            if (slot == std::ssize(kModesBySlot)) continue;
            slotOfName_[member.series.name] = static_cast<int>(slot);
            isTaken_[slot] = true;
        }
    }
    for (Facet& facet : facets_) {
        for (Facet::Member& member : facet.members) {
            member.series = seriesNamed(member.series.name);
            for (const Run* run : member.candidate->runs) slotOfRun_[run] = member.series.slot;
        }
    }
}

std::optional<int> Facets::slotOf(const Run& run) const {
    const auto found = slotOfRun_.find(&run);
    return found != slotOfRun_.end() ? std::optional(found->second) : std::nullopt;
}

Series Facets::seriesNamed(const std::string& name) {
    const auto [entry, isNew] = slotOfName_.try_emplace(name);
    if (isNew) {
        while (firstFree_ < isTaken_.size() && isTaken_[firstFree_]) ++firstFree_;
        entry->second = static_cast<int>(firstFree_++);
    }
    return {name, entry->second};
}

std::vector<Facet> Facets::named(const std::vector<Group>& groups) const {
    std::vector<compare::Runs> runs(groups.size());
    std::ranges::transform(groups, runs.begin(), [](const Group& group) { return compare::representatives(group); });
    const std::vector<std::string> titles = groupLabels(runs);
    std::vector<Facet> facets;
    for (std::size_t index = 0; index < groups.size(); ++index) {
        Facet& facet = facets.emplace_back(Facet{names_(titles[index])});
        for (const std::string& label : distinguishingLabels(runs[index])) {
            const compare::Case* member = groups[index][facet.members.size()];
            facet.members.push_back({member, {names_(label), slotOf(member->first()).value_or(0)}});
        }
    }
    return facets;
}

std::vector<Facet> Facets::byWorkload(const std::vector<compare::Case>& cases, Keys keys) const {
    if (compare::comparesLibraries(addressesOf(cases))) {
        for (const config::Option& option : config::options()) {
            if (option.isKnob()) keys.emplace_back(option.key);
        }
    }
    return byKeys(cases, keys);
}

std::vector<Facet> Facets::byKeys(const std::vector<compare::Case>& cases, const Keys& keys) const {
    const Group all = addressesOf(cases);
    const std::vector<Group> groups = splitByKeys(all, keys);
    // A panel for each single case would compare nothing.
    return named(groups.size() == all.size() && all.size() <= kMostInPanel ? std::vector<Group>{all} : groups);
}

}  // namespace gfnprof::figure
