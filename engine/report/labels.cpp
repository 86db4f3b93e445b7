#include "report/labels.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "config/backends.h"
#include "config/options.h"
#include "config/request.h"
#include "config/same_case.h"
#include "config/script.h"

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
    Values same = other.config;
    same.set(opt::source, *run.config.find(opt::source));
    if (same == other.config || run.config.textOr(opt::name) != other.config.textOr(opt::name)) return false;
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

std::string optionLabel(const Run& run, std::span<const Run* const> runs) {
    if (!run.notes.name.empty()) return run.notes.name;
    std::vector<std::string> parts;
    for (const std::string& key : labelKeys(run.config)) {
        if (std::ranges::any_of(runs, [&](const Run* other) { return differs(key, run, *other); })) {
            parts.push_back(describe(key, run));
        }
    }
    const auto isOfRevision = [](const Run* other) { return !other->isForeign() && other->config.has(opt::revision); };
    if (config::runsScript(run.config) && !isOfRevision(&run) && std::ranges::any_of(runs, isOfRevision))
        parts.emplace_back("working tree");
    if (parts.empty()) parts.push_back(run.config.textOr(run.isScript() ? TextKey("name") : opt::compile, run.id));
    const auto differsIn = [&](const std::string& fact) {
        return run.machine.has(fact) && std::ranges::any_of(runs, [&](const Run* other) {
                   return other->machine.has(fact) && other->machine.textOr(fact) != run.machine.textOr(fact);
               });
    };
    // Hardware is known by its name alone, whereas a version must say whose it is.
    const std::array<std::string, kHardwareFacts> hardware{"cpu", "gpu", "host"};
    if (const auto* const part = std::ranges::find_if(hardware, differsIn); part != hardware.end()) {
        parts.push_back(run.machine.textOr(*part));
    } else if (const auto version = std::ranges::find_if(machineIdentity(), differsIn);
               version != machineIdentity().end()) {
        parts.push_back(*version + " " + run.machine.textOr(*version));
    }
    return text::join(parts, kSeparator);
}

void numberDuplicates(std::vector<std::string>& labels) {
    std::map<std::string, int> uses;
    for (const std::string& label : labels) ++uses[label];
    std::map<std::string, int> seen;
    for (std::string& label : labels) {
        if (uses[label] > 1) label += " #" + std::to_string(++seen[label]);
    }
}

std::vector<std::string> sharedParts(std::span<const Run* const> runs) {
    if (runs.empty()) return {};
    const Values& first = runs.front()->config;
    Keys keys{"name", opt::env, opt::loss, opt::compile, opt::device, opt::batchSize, opt::threads};
    const std::vector<std::string> unusual = unusualKeys(*runs.front());
    if (!runs.front()->isScript() && first[opt::backend] != opt::backend.initial)
        keys.insert(keys.begin(), opt::backend);
    for (const std::string& key : unusual) {
        // A chart's axis shows the numbers of iterations.
        if (std::ranges::count(keys, key) == 0 && key != opt::warmupIters && key != opt::nIterations)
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

std::vector<std::string> distinguishingLabels(std::span<const Run* const> runs) {
    std::vector<std::string> labels(runs.size());
    std::ranges::transform(runs, labels.begin(), [&](const Run* run) { return optionLabel(*run, runs); });
    numberDuplicates(labels);
    return labels;
}

std::string sharedLabel(std::span<const Run* const> runs) {
    return text::join(sharedParts(runs), kSeparator);
}

std::vector<std::string> groupLabels(const std::vector<std::vector<const Run*>>& groups) {
    std::vector<const Run*> all;
    for (const auto& group : groups) all.insert(all.end(), group.begin(), group.end());
    const std::vector<std::string> common = sharedParts(all);
    std::vector<std::string> labels;
    for (const auto& group : groups) {
        std::vector<std::string> parts = sharedParts(group);
        std::erase_if(parts, [&](const std::string& part) { return std::ranges::count(common, part) > 0; });
        labels.push_back(parts.empty() && groups.size() > 1 ? "defaults" : text::join(parts, kSeparator));
    }
    numberDuplicates(labels);
    return labels;
}

std::string searchText(const Run& run) {
    std::vector<std::string> parts{run.id,     run.notes.name, run.notes.note,     run.stateText(),
                                   run.reason, fullLabel(run), tagsAndOptions(run)};
    for (const auto& [key, value] : run.config)
        parts.push_back(std::holds_alternative<std::string>(value) ? toText(value) : "");
    return text::lower(text::join(parts, " "));
}

bool matchesSearch(const std::string& searchText, const std::string& query) {
    return std::ranges::all_of(text::split(text::lower(query), ' '),
                               [&](const std::string& word) { return searchText.find(word) != std::string::npos; });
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
    return text::join(parts, kSeparator);
}

}  // namespace gfnprof
