#include "compare/reasons.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "compare/phases.h"

namespace gfnprof::compare {
namespace {

constexpr std::size_t kMostNamed = 4;
/// With fewer repeats than this, their spread says too little of the noise.
constexpr std::size_t kLeastForSpread = 3;
/// The machine alone changes a time by this share between runs that do not take turns.
constexpr double kUnpairedNoise = 0.3;

/// The µs of each part in a step of one run.
using PartTimes = std::map<std::string, double>;

/// What the repeats of the two cases measured. If they are paired, the entries of one index took turns.
struct Evidence {
    std::vector<PartTimes> baseline;
    std::vector<PartTimes> candidate;
    bool isPaired = false;
    double noiseOfFew = kUnpairedNoise;
};

trace::StepTable tableOf(const std::vector<PhaseTime>& phases) {
    trace::StepTable table;
    for (const PhaseTime& phase : phases) table.operators.push_back({phase.name, 1, 1000 * phase.ms});
    return table;
}

PartTimes partTimesOf(const trace::StepTable& table) {
    PartTimes times;
    for (const trace::Operator& entry : table.operators)
        times[entry.name] += entry.selfCpuUs / std::max(1.0, table.steps);
    return times;
}

std::vector<double> timesOf(const std::string& name, const std::vector<PartTimes>& repeats) {
    std::vector<double> times(repeats.size());
    std::ranges::transform(repeats, times.begin(),
                           [&](const PartTimes& parts) { return parts.contains(name) ? parts.at(name) : 0; });
    return times;
}

/// Half of the interval of a part's difference.
double uncertaintyUs(const trace::Difference& part, const Evidence& evidence) {
    if (std::min(evidence.baseline.size(), evidence.candidate.size()) < kLeastForSpread)
        return evidence.noiseOfFew * std::max(part.baseUs, part.otherUs);
    const auto halfOf = [](const std::vector<double>& values) {
        const stats::Estimate mean = stats::meanOverRepeats(values);
        return mean.high - mean.value;
    };
    const std::vector<double> baseline = timesOf(part.name, evidence.baseline);
    std::vector<double> candidate = timesOf(part.name, evidence.candidate);
    if (!evidence.isPaired) return std::hypot(halfOf(baseline), halfOf(candidate));
    std::ranges::transform(candidate, baseline, candidate.begin(), std::minus());
    return halfOf(candidate);
}

/// A part is beyond the noise if its interval excludes no change, and it matters to the whole.
Reasons judge(std::vector<trace::Difference> parts, const Evidence& evidence, double noise) {
    double baselineUs = 0;
    for (const trace::Difference& part : parts) baselineUs += part.baseUs;
    Reasons reasons{std::move(parts)};
    for (const trace::Difference& part : reasons.parts) {
        const double size = std::abs(part.deltaUs());
        reasons.isBeyondNoise.push_back(size > noise * baselineUs && size > uncertaintyUs(part, evidence));
    }
    return reasons;
}

std::string signedTime(double microseconds) {
    return (microseconds < 0 ? "−" : "+") + text::duration(std::abs(microseconds) / 1e6);
}

}  // namespace

double Reasons::gapUs() const {
    double gap = 0;
    for (const trace::Difference& part : parts) gap += part.deltaUs();
    return gap;
}

Reasons phaseReasons(const Row& row, const Options& options) {
    if (row.baseline == nullptr) return {};
    const trace::StepTable baseline = tableOf(typicalPhases(*row.baseline));
    const trace::StepTable candidate = tableOf(typicalPhases(*row.candidate));
    if (baseline.operators.empty() || candidate.operators.empty()) return {};

    Evidence evidence{.isPaired = !row.speedup.pairs.empty()};
    const auto add = [](std::vector<PartTimes>& repeats, const Run* run) {
        repeats.push_back(partTimesOf(tableOf(typicalPhases(*run))));
    };
    for (const Pair& pair : row.speedup.pairs) {
        add(evidence.baseline, pair.baseline);
        add(evidence.candidate, pair.candidate);
    }
    if (evidence.isPaired) {
        evidence.noiseOfFew = std::fmin(row.speedup.typical.reach(), kUnpairedNoise);
    } else {
        for (const Run* run : row.baseline->runs) add(evidence.baseline, run);
        for (const Run* run : row.candidate->runs) add(evidence.candidate, run);
    }
    return judge(trace::diffTables(baseline, candidate), evidence, options.noise);
}

Reasons operatorReasons(const Row& row, const Options& options) {
    if (row.baseline == nullptr) return {};
    const auto addUp = [](const Case& side, std::vector<PartTimes>& repeats) {
        trace::StepTable all;
        for (const Run* run : side.runs) {
            if (!run->profile) continue;
            const auto steps = static_cast<double>(run->profile->steps);
            repeats.push_back(partTimesOf({run->profile->operators, steps}));
            trace::addTable(all.operators, run->profile->operators);
            all.steps += steps;
        }
        return all;
    };
    Evidence evidence;
    const trace::StepTable baseline = addUp(*row.baseline, evidence.baseline);
    const trace::StepTable candidate = addUp(*row.candidate, evidence.candidate);
    if (baseline.steps <= 0 || candidate.steps <= 0) return {};
    return judge(trace::diffTables(baseline, candidate), evidence, options.noise);
}

std::string describeReasons(const Reasons& reasons, const std::string& kind, const std::string& between) {
    if (reasons.parts.empty()) return {};
    std::vector<std::string> named;
    double restUs = reasons.gapUs();
    for (std::size_t index = 0; index < reasons.parts.size() && named.size() < kMostNamed; ++index) {
        const trace::Difference& part = reasons.parts[index];
        if (!reasons.isBeyondNoise[index]) continue;
        named.push_back(part.name + " " + signedTime(part.deltaUs()) +
                        (part.share > 0 && part.share < 1.005 ? " (" + text::fixed(100 * part.share, 0) + "%)" : ""));
        restUs -= part.deltaUs();
    }
    if (named.empty()) return kind + ": none differs beyond the noise.";
    if (std::abs(restUs) > 1e-6 * std::abs(reasons.parts.front().deltaUs()))
        named.push_back("the rest " + signedTime(restUs));
    return kind + ", adding up to the " + signedTime(reasons.gapUs()) + " between " + between + ": " +
           text::join(named, ", ") + ".";
}

}  // namespace gfnprof::compare
