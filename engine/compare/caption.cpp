#include "compare/caption.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "compare/fairness.h"
#include "config/backends.h"
#include "config/options.h"

namespace gfnprof::compare {
namespace {

/// "5", or "3 to 5".
std::string spread(std::vector<std::int64_t> values) {
    const auto [least, most] = std::ranges::minmax(values);
    return text::grouped(least) + (least == most ? "" : " to " + text::grouped(most));
}

std::string describeStatistics(const Comparison& comparison, std::int64_t mostRepeats) {
    std::int64_t paired = 0;
    std::int64_t unpaired = 0;
    for (const Row& row : comparison.rows) {
        if (row.baseline != nullptr) ++(row.speedup.pairs.empty() ? unpaired : paired);
    }
    const std::string time = mostRepeats == 1
                                 ? ""
                                 : std::string("A time is the ") + (mostRepeats >= 5 ? "20%-trimmed " : "") +
                                       "geometric mean of the repeats' medians.";
    const std::string byRepeats = mostRepeats == 1 ? "there are no intervals"
                                                   : std::string("intervals are 95% over repeats (") +
                                                         (mostRepeats >= 5 ? "Yuen" : "Welch") + ")";
    if (paired == 0)
        return text::sentences(
            {time, (unpaired > 0 ? "The cases did not take turns, so they are unpaired, and " : "For each, ") +
                       byRepeats + "."});
    return text::sentences(
        {time,
         "The cases took turns, and a speed-up is the median ratio in a round, with its 95% interval " +
             std::string(mostRepeats > 2 ? "over repeats." : "from the rounds."),
         unpaired > 0 ? "In " + text::counted(unpaired, "comparison") + " they did not, and " + byRepeats + "." : ""});
}

bool isNative(const Run* run) {
    return !run->isForeign() && config::backendOf(run->config)->bridge.empty();
}

std::string describeEngine(const config::BackendEntry& backend, const Runs& runs, const Names& names) {
    std::vector<std::string> meanings;
    for (const config::Choice& mode : config::option(opt::compile).choices) {
        std::set<std::string> kinds;
        for (const Run* run : runs) {
            const bool isGraph =
                run->config.textOr(opt::device).starts_with("cuda") && backend.cudaModesInCaption.contains(mode.name);
            const auto& modes = isGraph ? backend.cudaModesInCaption : backend.modesInCaption;
            if (run->config.textOr(opt::compile) == mode.name && modes.contains(mode.name))
                kinds.insert(modes.at(mode.name));
        }
        if (!kinds.empty())
            meanings.push_back("“" + names(mode.name) + "”" + " is " +
                               text::join({kinds.begin(), kinds.end()}, " or "));
    }
    return backend.engine + (meanings.empty() ? "" : ": " + text::join(meanings, "; ")) + ".";
}

}  // namespace

std::string describeLeftOut(const Comparison& comparison) {
    const auto stateOf = [](const Run* run) {
        return run->status == Status::Completed ? "lacking iterations" : run->stateText();
    };
    std::vector<std::string> parts;
    for (const Runs& alike : splitBy(comparison.leftOut, stateOf))
        parts.push_back(text::grouped(std::ssize(alike)) + " " + stateOf(alike.front()));
    const auto ranks = std::ssize(comparison.otherRanks);
    return text::sentences({parts.empty() ? "" : "Runs left out: " + text::join(parts, ", ") + ".",
                            ranks == 0 ? ""
                                       : "A launch counts once, by its lowest rank, which leaves out " +
                                             text::counted(ranks, "run") + " of other ranks."});
}

std::string describeMachines(std::span<const Run* const> runs) {
    std::vector<std::string> parts;
    std::vector<config::Choice> facts{{"cpu"}, {"gpu"}, {"gfnprof", "gfnprof"}};
    facts.insert(facts.begin() + 2, config::backendLibraries().begin(), config::backendLibraries().end());
    for (const config::Choice& fact : facts) {
        std::vector<std::string> values;
        for (const Run* run : runs) {
            const std::string value = run->machine.textOr(fact.name);
            if (!value.empty() && std::ranges::count(values, value) == 0) values.push_back(value);
        }
        const bool isLibTorch = fact.name == "torch" && std::ranges::all_of(runs, isNative);
        if (!values.empty())
            parts.push_back(text::sentences({isLibTorch ? "LibTorch" : fact.label, text::join(values, " and ")}));
    }
    return parts.empty() ? "" : text::join(parts, ", ") + ".";
}

std::string describeMethod(const Comparison& comparison, bool withStatistics) {
    if (comparison.used.empty()) return {};
    std::vector<std::int64_t> timed;
    std::vector<std::int64_t> warmup;
    std::vector<std::int64_t> repeats;
    for (const Run* run : comparison.used) {
        timed.push_back(run->summary.iterations);
        warmup.push_back(run->config.get(opt::warmupIters).value_or(std::ssize(run->warmup.ms)));
    }
    std::int64_t sweeps = 0;
    for (const Case& each : *comparison.cases) {
        repeats.push_back(std::ssize(each.runs));
        sweeps = std::max(
            sweeps, std::ssize(splitBy(each.runs, [](const Run* run) { return run->settings.textOr(opt::sweep); })));
    }
    const std::int64_t most = std::ranges::max(repeats);
    const std::string iterations = spread(timed) + " timed iterations after " + spread(warmup) + " of warm-up";
    const std::string counts = iterations + (most == 1 ? ", run once" : ", in " + spread(repeats) + " repeats") +
                               (sweeps > 1 ? ", pooled from up to " + text::counted(sweeps, "sweep") : "");
    return text::sentences({counts + ".", withStatistics ? describeStatistics(comparison, most) : ""});
}

std::string describeEngines(std::span<const Run* const> runs, const Names& names) {
    Runs own(runs.begin(), runs.end());
    std::erase_if(own, [](const Run* run) { return run->isForeign(); });
    const auto byBackend = splitBy(own, [](const Run* run) { return run->config.textOr(opt::backend); });
    std::vector<std::string> sentences;
    for (const Runs& alike : byBackend) {
        const config::BackendEntry& backend = *config::backendOf(alike.front()->config);
        const bool isAlone = alike.size() == runs.size();
        sentences.push_back((isAlone ? "Timed in " : "The " + names(backend.choice.name) + " cases ran in ") +
                            describeEngine(backend, alike, names));
    }
    return text::sentences(sentences);
}

std::string describeWarnings(const Comparison& comparison) {
    const std::vector<std::string> warnings = warningsOnce(comparison);
    return warnings.empty() ? "" : "Warning: " + text::sentences(warnings);
}

std::string titleOf(std::span<const Run* const> runs, const Names& names) {
    const std::string shared = sharedLabel(runs);
    const auto isCompiled = [](const Run* run) { return run->config.textOr(opt::compile, "eager") != "eager"; };
    if (!std::ranges::all_of(runs, isNative) || std::ranges::none_of(runs, isCompiled)) return names(shared);
    return names(shared.empty() ? "C++ engine" : "C++ engine · " + shared);
}

}  // namespace gfnprof::compare
