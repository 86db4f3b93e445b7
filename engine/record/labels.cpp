#include "record/labels.h"

#include <algorithm>
#include <array>
#include <map>

#include "config/options.h"
#include "config/request.h"
#include "config/text.h"

namespace gfnprof {
namespace {

constexpr std::string_view kSeparator = " · ";
constexpr std::array<std::string_view, 6> kSelfExplaining{"name", "backend", "env", "loss", "compile", "device"};

bool explainsItself(std::string_view key) {
    return std::ranges::count(kSelfExplaining, key) > 0;
}

std::string describe(const std::string& key, const Value& value) {
    std::string shown = config::display(key, value);
    if (explainsItself(key)) return shown;
    if (key == "batch_size") return "batch " + shown;
    if (key == "threads") return shown + (shown == "1" ? " thread" : " threads");
    if (key == "n_iterations") return shown + " iterations";
    if (key == "warmup_iters") return "warm-up " + shown;
    return config::Option{key}.flag().substr(2) + " " + shown;
}

/// The defaults for the environment and loss of `config`, with those that follow from them. Empty if either is unknown.
Values defaultsFor(const Values& config) {
    static const std::vector<config::Case> all = config::Request({{"env", {"all"}}, {"loss", {"all"}}}).cases();
    const auto found = std::ranges::find_if(all, [&](const config::Case& each) {
        return each.config.text("env") == config.textOr("env") && each.config.text("loss") == config.textOr("loss");
    });
    return found != all.end() ? found->config : Values();
}

/// A script's name first.
std::vector<std::string> labelKeys(const Values& config) {
    std::vector<std::string> keys = config::orderedKeys(config);
    std::ranges::stable_partition(keys, [](const std::string& key) { return key == "name"; });
    return keys;
}

std::vector<std::string> unusualKeys(const Run& run) {
    const Values defaults = defaultsFor(run.config);
    std::vector<std::string> keys = labelKeys(run.config);
    std::erase_if(keys, [&](const std::string& key) {
        if (run.isScript()) return key == "name" || key == "backend" || key == "source" || key == "warmup_iters";
        const config::Option* option = config::findOption(key);
        const std::string initial = option != nullptr && option->initial ? toText(*option->initial) : "";
        return explainsItself(key) || defaults.textOr(key, initial) == run.config.textOr(key);
    });
    return keys;
}

/// Whether `other` has another value. An option that `other` cannot have is no difference worth naming.
bool differs(const std::string& key, const Run& run, const Run& other) {
    if (run.isScript() != other.isScript())
        return run.isScript() ? key == "name" : key == "backend" || key == "env" || key == "loss" || key == "compile";
    if (key == "source" && run.config.textOr("name") != other.config.textOr("name")) return false;
    if (other.config.has(key)) return other.config.textOr(key) != run.config.textOr(key);
    const config::Option* option = config::findOption(key);
    return run.isScript() || option == nullptr || option->appliesTo(other.config);
}

std::string optionLabel(const Run& run, std::span<const Run* const> runs) {
    std::vector<std::string> parts;
    for (const std::string& key : labelKeys(run.config)) {
        if (std::ranges::any_of(runs, [&](const Run* other) { return differs(key, run, *other); })) {
            parts.push_back(describe(key, *run.config.find(key)));
        }
    }
    if (parts.empty()) parts.push_back(run.config.textOr(run.isScript() ? "name" : "compile", run.id));
    for (const char* fact : {"cpu", "gpu", "host", "torch"}) {
        const auto elsewhere = [&](const Run* other) {
            return run.machine.has(fact) && other->machine.has(fact) &&
                   other->machine.textOr(fact) != run.machine.textOr(fact);
        };
        if (std::ranges::any_of(runs, elsewhere)) {
            parts.push_back((std::string_view(fact) == "torch" ? "torch " : "") + run.machine.textOr(fact));
            break;
        }
    }
    return text::join(parts, kSeparator);
}

}  // namespace

std::vector<std::string> distinguishingLabels(std::span<const Run* const> runs) {
    std::vector<std::string> labels;
    std::map<std::string, int> uses;
    for (const Run* run : runs) ++uses[labels.emplace_back(optionLabel(*run, runs))];
    std::map<std::string, int> seen;
    for (std::string& label : labels) {
        if (uses[label] > 1) label += " #" + std::to_string(++seen[label]);
    }
    return labels;
}

std::string sharedLabel(std::span<const Run* const> runs) {
    if (runs.empty()) return {};
    const Values& first = runs.front()->config;
    std::vector<std::string> keys{"name", "env", "loss", "compile", "device", "batch_size", "threads"};
    if (first.textOr("backend") == "torchgfn") keys.insert(keys.begin(), "backend");
    for (const std::string& key : unusualKeys(*runs.front())) {
        // A chart's axis shows the numbers of iterations.
        if (std::ranges::count(keys, key) == 0 && key != "warmup_iters" && key != "n_iterations") keys.push_back(key);
    }
    std::vector<std::string> parts;
    for (const std::string& key : keys) {
        const auto shares = [&](const Run* run) { return run->config.textOr(key) == first.textOr(key); };
        if (first.has(key) && std::ranges::all_of(runs, shares)) parts.push_back(describe(key, *first.find(key)));
    }
    return text::join(parts, kSeparator);
}

std::string fullLabel(const Run& run) {
    return sharedLabel(std::array{&run});
}

std::string shortLabel(const Run& run) {
    if (run.isScript()) return run.config.textOr("name", run.id);
    std::vector<std::string> parts;
    for (const char* key : {"backend", "env", "loss", "compile"}) {
        const Value* value = run.config.find(key);
        if (value != nullptr && toText(*value) != "native") parts.push_back(describe(key, *value));
    }
    return text::join(parts, kSeparator);
}

std::string unusualOptions(const Run& run) {
    std::vector<std::string> parts;
    for (const std::string& key : unusualKeys(run)) parts.push_back(describe(key, *run.config.find(key)));
    return text::join(parts, kSeparator);
}

}  // namespace gfnprof
