#include "record/baseline.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "config/options.h"
#include "config/text.h"

namespace gfnprof {
namespace {

bool agree(const Values& a, const Values& b, std::initializer_list<const char*> keys) {
    return std::ranges::all_of(keys, [&](const char* key) { return a.textOr(key) == b.textOr(key); });
}

}  // namespace

std::optional<VersusEager> versusEager(const Run& run, std::span<const Run* const> others) {
    if (run.config.textOr("compile", "eager") == "eager" || !run.isFullyTimed()) return std::nullopt;
    Values wanted = run.config;
    wanted.set("compile", "eager");
    for (const config::Option& option : config::options()) {
        if (!run.isScript() && !option.appliesTo(wanted)) wanted.erase(option.key);
    }

    const auto rank = [&](const Run& other) {
        return std::tuple(agree(run.settings, other.settings, {"sweep", "repeat"}),
                          agree(run.settings, other.settings, {"sweep"}), other.started);
    };
    const Run* best = nullptr;
    for (const Run* other : others) {
        if (other->config != wanted || !other->isFullyTimed()) continue;
        if (!agree(run.machine, other->machine,
                   {"host", "cpu", "gpu", "torch", "gfnprof", "build_type", "torchgfn", "python"}))
            continue;
        if (best == nullptr || rank(*other) > rank(*best)) best = other;
    }
    if (best == nullptr) return std::nullopt;

    const double cost = run.prepared ? run.prepared->compiled.seconds : kNaN;
    return VersusEager{best, stats::speedup(best->summary.medianMs, run.summary.medianMs),
                       stats::payoffIterations(cost, best->summary.medianMs, run.summary.medianMs)};
}

std::string compileNote(const Run& run) {
    if (!run.prepared || std::isnan(run.prepared->compiled.graphs)) return {};
    const Compiled& compiled = run.prepared->compiled;
    const auto counted = [](double count, const char* noun) {
        return text::counted(std::isnan(count) ? 0 : std::llround(count), noun);
    };
    std::string note = "compiled " + counted(compiled.graphs, "graph") + " in " + text::duration(compiled.seconds) +
                       ", with " + counted(compiled.graphBreaks, "graph break") + " and " +
                       counted(compiled.recompilations, "recompilation") + " while timed";
    if (compiled.fallbacks > 0) note += "; " + counted(compiled.fallbacks, "function") + " fell back to eager";
    return note;
}

std::string payoffText(const VersusEager& versus) {
    if (std::isnan(versus.payoffIterations)) return std::string(text::kMissing);
    if (std::isinf(versus.payoffIterations)) return "never";
    return "iteration " + text::grouped(std::max<std::int64_t>(1, std::llround(versus.payoffIterations)));
}

}  // namespace gfnprof
