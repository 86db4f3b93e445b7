#include "report/labels.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <boost/algorithm/string.hpp>

#include "base/text.h"
#include "config/backends.h"
#include "config/options.h"
#include "config/request.h"
#include "config/same_case.h"
#include "config/script.h"
#include "report/sweep_names.h"

namespace gfnprof {
namespace {

constexpr std::string_view kSeparator = " · ";
constexpr std::array<std::string_view, 6> kSelfExplaining{"name",    opt::backend, opt::env,
                                                          opt::loss, opt::compile, opt::device};

bool explainsItself(std::string_view key) {
    return std::ranges::count(kSelfExplaining, key) > 0;
}

std::string describe(std::string_view key, const Value& value) {
    std::string shown = config::display(key, value);
    if (explainsItself(key)) return shown;
    if (key == opt::batchSize) return "batch " + shown;
    if (key == opt::threads) return shown + (shown == "1" ? " thread" : " threads");
    if (key == opt::rolloutWorkers) return shown == "0" ? "inline" : shown + (shown == "1" ? " worker" : " workers");
    if (key == opt::envCostUs) return "simulated cost " + shown + " µs";
    if (key == opt::nIterations) return shown + (shown == "1" ? " iteration" : " iterations");
    if (key == opt::warmupIters) return "warm-up " + shown;
    return config::Option{std::string(key)}.flag().substr(2) + " " + shown;
}

/// The same for a run, whose options may be those of a script that gfnprof has started.
std::string describe(std::string_view key, const Run& run) {
    const Value& value = *run.config.find(key);
    if (!config::runsScript(run.config)) return describe(key, value);
    if (const auto name = config::parameterName(key)) return *name + " " + toText(value);
    if (key != opt::script) return describe(key, value);
    const std::string arguments = config::scriptArguments(run.config);
    return arguments.empty() ? "no arguments" : arguments;
}

std::string describeRank(const Run& run) {
    return "rank " + run.settings.textOr(kRank);
}

/// The defaults for the environment and loss of `config`, with those that follow from them. Empty if either is unknown.
const Values& defaultsFor(const Values& config) {
    const auto pairOf = [](const Values& values) {
        return std::pair(values.textOr(opt::env), values.textOr(opt::loss));
    };
    static const auto all = [&] {
        std::map<std::pair<std::string, std::string>, Values> byPair;
        for (const config::Case& each : config::Request({{"env", {"all"}}, {"loss", {"all"}}}).cases())
            byPair[pairOf(each.config)] = each.config;
        return byPair;
    }();
    static const Values none;
    const auto found = all.find(pairOf(config));
    return found != all.end() ? found->second : none;
}

/// A script's name first.
std::vector<std::string> labelKeys(const Values& config) {
    std::vector<std::string> keys = config::orderedKeys(config);
    std::ranges::stable_partition(keys, [](const std::string& key) { return key == "name"; });
    return keys;
}

std::vector<std::string> unusualKeys(const Run& run) {
    const Values& defaults = defaultsFor(run.config);
    const bool isForeign = run.isForeign();
    const bool isLaunched = config::runsScript(run.config);
    const auto isUsual = [&](const std::string& key, const Value& value) {
        if (isForeign) return key == opt::name || key == opt::backend || key == opt::source || key == opt::warmupIters;
        if (isLaunched) {
            if (key == opt::script) return config::scriptArguments(run.config).empty();
            if (key == opt::source || key == opt::launched || key == opt::threads) return true;
            if (const Value* usual = config::scriptBackend().defaults.find(key)) return *usual == value;
        }
        const Value* usual = defaults.find(key);
        const config::Option* option = usual == nullptr ? config::findOption(key) : nullptr;
        if (option != nullptr && option->initial) usual = &*option->initial;
        return (usual != nullptr && *usual == value) || explainsItself(key);
    };
    Values unusual;
    for (const auto& [key, value] : run.config) {
        if (!isUsual(key, value)) unusual.set(key, value);
    }
    return config::orderedKeys(unusual);
}

bool isLeftOpen(std::string_view key, const Run& run) {
    return run.config.textOr(key) == (key == opt::device ? "auto" : "0");
}

/// The digest tells two runs apart only if nothing else could: another revision or parameter imports other code.
bool differsInSource(const Run& run, const Run& other) {
    if (!run.config.has(opt::source) || !other.config.has(opt::source)) return false;
    if (*run.config.find(opt::source) == *other.config.find(opt::source) ||
        run.config.textOr(opt::name) != other.config.textOr(opt::name))
        return false;
    Values same = other.config;
    same.set(opt::source, *run.config.find(opt::source));
    if (!config::runsScript(run.config)) return true;
    if (run.config.has(opt::revision) || other.config.has(opt::revision)) return false;
    return same == run.config || run.settings.textOr(opt::sweep) != other.settings.textOr(opt::sweep);
}

/// Whether `other` has another value. An option that `other` cannot have is no difference worth naming.
bool differs(const std::string& key, const Run& run, const Run& other) {
    if (run.isScript() != other.isScript())
        return run.isScript() ? key == "name"
                              : key == opt::backend || key == opt::env || key == opt::loss || key == opt::compile;
    if (run.isForeign() != other.isForeign()) return key == opt::name;
    if (key == opt::source) return differsInSource(run, other);
    if (config::runsScript(run.config)) {
        if (key == opt::script) {
            return run.config.textOr(opt::name) == other.config.textOr(opt::name) &&
                   config::scriptArguments(run.config) != config::scriptArguments(other.config);
        }
        // Until it trains, a script has not said what it uses.
        if ((key == opt::device || key == opt::threads) && (isLeftOpen(key, run) || isLeftOpen(key, other)))
            return false;
    }
    if (const Value* theirs = other.config.find(key)) return *theirs != *run.config.find(key);
    const config::Option* option = config::findOption(key);
    if (run.isForeign() || option == nullptr) return true;
    return option->appliesTo(other.config) && config::effectiveText(other.config, key) != run.config.textOr(key);
}

/// Gives a script's arguments, each flag with the words that follow it.
std::vector<std::string> flagsWithValues(const Run& run) {
    std::vector<std::string> flags;
    for (const std::string& word : text::split(config::scriptArguments(run.config), ' ')) {
        const bool isValue = (!word.starts_with('-') || text::parseReal(word)) && word.find('=') == std::string::npos;
        if (isValue && !flags.empty() && flags.back().starts_with('-')) {
            flags.back() += " " + word;
        } else if (!word.empty()) {
            flags.push_back(word);
        }
    }
    return flags;
}

/// What sets each of many runs apart, found without comparing every run with every other.
class Differences {
public:
    explicit Differences(std::span<const Run* const> runs)
        : runs_(runs), hasRevision_(std::ranges::any_of(runs, &Run::isOfRevision)) {
        for (const Run* run : runs) {
            kinds_.push_back(static_cast<int>(run->isScript()) + static_cast<int>(run->isForeign()));
            ranks_.insert(run->rank());
            if (!run->notes.name.empty()) casesByName_[run->notes.name].insert(config::caseIdentity(run->config).key());
            for (const std::string& fact : machineIdentity()) {
                if (std::string value = run->machineFact(fact); !value.empty()) facts_[fact].insert(std::move(value));
            }
        }
        findDifferingKeys();
    }

    std::string labelOf(const Run& run) {
        const std::string& name = run.notes.name;
        if (!name.empty() && casesByName_[name].size() == 1) return name;
        // A name that several cases have does not tell them apart.
        std::vector<std::string> parts(name.empty() ? 0 : 1, name);
        for (const std::string& key : labelKeys(differing_ ? *differing_ : run.config)) {
            if (!setsApart(key, run)) continue;
            parts.push_back(key == opt::script && config::runsScript(run.config) ? ownArguments(run)
                                                                                 : describe(key, run));
        }
        if (config::runsScript(run.config) && !run.isOfRevision() && hasRevision_) parts.emplace_back("working tree");
        if (parts.empty()) parts.push_back(run.config.textOr(run.isScript() ? TextKey("name") : opt::compile, run.id));
        if (run.rank() && ranks_.size() - ranks_.count(std::nullopt) > 1) parts.push_back(describeRank(run));
        const auto differsIn = [&](const std::string& fact) {
            return !run.machineFact(fact).empty() && facts_[fact].size() > 1;
        };
        // Hardware is known by its name alone, whereas a version must say whose it is.
        const std::array<std::string, kHardwareFacts> hardware{"cpu", "gpu", "host"};
        if (const auto* const part = std::ranges::find_if(hardware, differsIn); part != hardware.end()) {
            parts.push_back(run.machine.textOr(*part));
        } else if (const auto version = std::ranges::find_if(machineIdentity(), differsIn);
                   version != machineIdentity().end()) {
            parts.push_back(*version + " " + run.machineFact(*version));
        }
        return text::join(parts, kSeparator);
    }

private:
    /// Holds all that `differs` asks of the other run for one key, apart from what it asks once two sources differ.
    using Likeness = std::tuple<int, std::optional<Value>, bool, std::string>;
    using Classes = std::map<Likeness, std::vector<const Run*>>;

    /// In most sets, all runs have the same keys and few values differ. Only those keys need a closer look.
    void findDifferingKeys() {
        if (runs_.empty() || std::ranges::count(kinds_, kinds_.front()) < std::ssize(kinds_)) return;
        const Values& first = runs_.front()->config;
        Values differing;
        for (const Run* run : runs_) {
            auto theirs = run->config.begin();
            for (const auto& [key, value] : first) {
                if (theirs == run->config.end() || theirs->first != key) return;
                if ((theirs++)->second != value) differing.set(key, value);
            }
            if (theirs != run->config.end()) return;
        }
        differing_ = std::move(differing);
    }

    Classes classesBy(const std::string& key) const {
        const config::Option* option = config::findOption(key);
        Classes classes;
        for (std::size_t index = 0; const Run* run : runs_) {
            const Value* value = run->config.find(key);
            const bool applies =
                value == nullptr && option != nullptr && !run->isForeign() && option->appliesTo(run->config);
            std::string script = key == opt::script || key == opt::source ? run->config.textOr(opt::name) : "";
            if (key == opt::script && config::runsScript(run->config))
                script += '\n' + config::scriptArguments(run->config);
            classes[{kinds_[index++], value != nullptr ? std::optional(*value) : std::nullopt, applies, script}]
                .push_back(run);
        }
        return classes;
    }

    /// Leaves out the arguments that all runs of that script share, so that what differs comes first.
    std::string ownArguments(const Run& run) {
        std::vector<std::string> own = flagsWithValues(run);
        std::erase_if(own, [&](const std::string& flag) {
            return std::ranges::all_of(classes_[std::string(opt::script)], [&](const auto& entry) {
                const Run& other = *entry.second.front();
                return other.config.textOr(opt::name) != run.config.textOr(opt::name) ||
                       std::ranges::count(flagsWithValues(other), flag) > 0;
            });
        });
        if (!own.empty()) return text::join(own, " ");
        return config::scriptArguments(run.config).empty() ? "no arguments" : "no further arguments";
    }

    bool setsApart(const std::string& key, const Run& run) {
        if (!classes_.contains(key)) classes_[key] = classesBy(key);
        return std::ranges::any_of(classes_[key], [&](const auto& entry) {
            const std::vector<const Run*>& alike = entry.second;
            const bool asksEach = key == opt::source && std::get<1>(entry.first) != *run.config.find(key);
            return std::ranges::any_of(std::span(alike).first(asksEach ? alike.size() : 1),
                                       [&](const Run* other) { return differs(key, run, *other); });
        });
    }

    std::span<const Run* const> runs_;
    bool hasRevision_;
    std::vector<int> kinds_;
    std::set<std::optional<std::int64_t>> ranks_;
    std::map<std::string, std::set<std::string>> facts_;
    std::map<std::string, std::set<std::string>> casesByName_;
    std::optional<Values> differing_;
    std::map<std::string, Classes> classes_;
};

void addSweepNames(std::vector<std::string>& labels, std::span<const Run* const> runs) {
    std::map<std::string, std::set<std::string>> sweepsByLabel;
    for (std::size_t index = 0; index < runs.size(); ++index)
        sweepsByLabel[labels[index]].insert(sweepKey(*runs[index]));
    if (std::ranges::all_of(sweepsByLabel, [](const auto& entry) { return entry.second.size() == 1; })) return;
    const std::map<std::string, std::string> names = sweepNames(runs);
    for (std::size_t index = 0; index < runs.size(); ++index) {
        if (sweepsByLabel[labels[index]].size() == 1) continue;
        const std::string& name = names.at(sweepKey(*runs[index]));
        labels[index] = sweepsByLabel.size() == 1 ? name : text::join({labels[index], name}, kSeparator);
    }
}

void numberDuplicates(std::vector<std::string>& labels) {
    std::map<std::string, int> uses;
    for (const std::string& label : labels) ++uses[label];
    std::map<std::string, int> seen;
    for (std::string& label : labels) {
        if (uses[label] > 1) label += " #" + std::to_string(++seen[label]);
    }
}

/// Between libraries, gives the knobs in which the runs of one environment differ. They name a scenario.
std::set<std::string> scenarioKnobs(std::span<const Run* const> runs) {
    std::set<std::string> backends;
    std::map<std::pair<std::string, std::string>, Value> firstValues;
    std::set<std::string> knobs;
    for (const Run* run : runs) {
        if (run->isScript()) return {};
        backends.insert(run->config.textOr(opt::backend));
        for (const auto& [key, value] : run->config) {
            const config::Option* option = config::findOption(key);
            if (option == nullptr || !option->isKnob()) continue;
            if (firstValues.try_emplace({run->config.textOr(opt::env), key}, value).first->second != value)
                knobs.insert(key);
        }
    }
    return backends.size() > 1 ? knobs : std::set<std::string>();
}

/// The keys in `named` are given even at their defaults.
std::vector<std::string> sharedParts(std::span<const Run* const> runs, const std::set<std::string>& named = {}) {
    if (runs.empty()) return {};
    const Values& first = runs.front()->config;
    Keys keys{"name", opt::env, opt::loss, opt::compile, opt::device, opt::batchSize, opt::threads};
    std::vector<std::string> unusual = unusualKeys(*runs.front());
    if (!named.empty()) {
        const auto isLeftOut = [&](const std::string& key) {
            return !named.contains(key) && std::ranges::count(unusual, key) == 0;
        };
        std::vector<std::string> wanted = config::orderedKeys(first);
        std::erase_if(wanted, isLeftOut);
        unusual = std::move(wanted);
    }
    if (!runs.front()->isScript() && first[opt::backend] != opt::backend.initial)
        keys.insert(keys.begin(), opt::backend);
    const Keys main = keys;
    for (const std::string& key : unusual) {
        // A chart's axis shows the numbers of iterations.
        if (std::ranges::count(main, key) == 0 && key != opt::warmupIters && key != opt::nIterations)
            keys.push_back(key);
    }
    std::vector<std::string> parts;
    for (const std::string_view key : keys) {
        const auto shares = [&](const Run* run) {
            return config::effectiveText(run->config, key) == first.textOr(key);
        };
        if (config::runsScript(first) && (key == opt::device || key == opt::threads) && isLeftOpen(key, *runs.front()))
            continue;
        if (first.has(key) && std::ranges::all_of(runs, shares)) parts.push_back(describe(key, *runs.front()));
    }
    return parts;
}

}  // namespace

std::vector<std::string> distinguishingLabels(std::span<const Run* const> runs, bool namesSweeps) {
    std::vector<std::string> labels(runs.size());
    Differences differences(runs);
    std::ranges::transform(runs, labels.begin(), [&](const Run* run) { return differences.labelOf(*run); });
    if (namesSweeps) addSweepNames(labels, runs);
    numberDuplicates(labels);
    return labels;
}

std::vector<std::string> partsOfLabel(const std::string& label) {
    std::vector<std::string> parts;
    return boost::algorithm::iter_split(parts, label, boost::algorithm::first_finder(std::string(kSeparator)));
}

std::string Names::operator()(const std::string& label) const {
    if (byOld.empty() || byOld.contains(label)) return byOld.empty() ? label : byOld.at(label);
    std::vector<std::string> parts = partsOfLabel(label);
    for (std::string& part : parts) part = byOld.contains(part) ? byOld.at(part) : part;
    return text::join(parts, kSeparator);
}

std::string sharedLabel(std::span<const Run* const> runs) {
    return text::join(sharedParts(runs), kSeparator);
}

std::vector<std::string> groupLabels(const std::vector<std::vector<const Run*>>& groups) {
    std::vector<const Run*> all;
    for (const auto& group : groups) all.insert(all.end(), group.begin(), group.end());
    const std::vector<std::string> common = sharedParts(all);
    const std::set<std::string> knobs = scenarioKnobs(all);
    std::vector<std::string> labels;
    for (const auto& group : groups) {
        std::vector<std::string> parts = sharedParts(group, knobs);
        std::erase_if(parts, [&](const std::string& part) { return std::ranges::count(common, part) > 0; });
        labels.push_back(parts.empty() && groups.size() > 1 ? "defaults" : text::join(parts, kSeparator));
    }
    numberDuplicates(labels);
    return labels;
}

std::string fullLabel(const Run& run) {
    return sharedLabel(std::array{&run});
}

std::string shortLabel(const Run& run) {
    if (!run.notes.name.empty()) return run.notes.name;
    if (run.isForeign()) return run.config.textOr(opt::name, run.id);
    std::vector<std::string> parts;
    for (const TextKey& key : {run.isScript() ? opt::name : opt::backend, opt::env, opt::loss, opt::compile}) {
        const Value* value = run.config.find(key);
        if (value != nullptr && toText(*value) != opt::backend.initial) parts.push_back(describe(key, *value));
    }
    return text::join(parts, kSeparator);
}

std::string tagsAndOptions(const Run& run) {
    std::vector<std::string> parts;
    parts.reserve(run.notes.tags.size() + 1);
    for (const std::string& tag : run.notes.tags) parts.push_back("#" + tag);
    parts.push_back(unusualOptions(run));
    return text::sentences(parts);
}

std::string unusualOptions(const Run& run) {
    std::vector<std::string> parts;
    for (const std::string& key : unusualKeys(run)) parts.push_back(describe(key, run));
    if (run.rank()) parts.push_back(describeRank(run));
    return text::join(parts, kSeparator);
}

}  // namespace gfnprof
