#include "compare/reasons.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "compare/code_shares.h"
#include "compare/phases.h"
#include "trace/kernel_table.h"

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
    double sampleUs = 0;  ///< What one sample of the stack stands for, if the parts come from samples.
};

trace::StepTable tableOf(const std::vector<PhaseTime>& phases) {
    trace::StepTable table;
    for (const PhaseTime& phase : phases) table.operators.push_back({phase.name, 1, 1000 * phase.ms});
    return table;
}

PartTimes partTimesOf(const trace::StepTable& table) {
    PartTimes times;
    for (const trace::Operator& entry : table.operators)
        times[entry.name + entry.group] += entry.selfCpuUs / std::max(1.0, table.steps);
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
        return std::hypot(evidence.noiseOfFew * std::max(part.baseUs, part.otherUs),
                          2 * std::sqrt(evidence.sampleUs * (part.baseUs + part.otherUs)));
    const auto halfOf = [](const std::vector<double>& values) {
        const stats::Estimate mean = stats::meanOverRepeats(values);
        return mean.high - mean.value;
    };
    const std::vector<double> baseline = timesOf(part.name + part.group, evidence.baseline);
    std::vector<double> candidate = timesOf(part.name + part.group, evidence.candidate);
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

/// A profile whose table has no steps does not count.
Reasons profileReasons(const Row& row, const Options& options, trace::StepTable (*partsOf)(const Profile&)) {
    if (row.baseline == nullptr) return {};
    const auto addUp = [&](const Case& side, std::vector<PartTimes>& repeats) {
        trace::StepTable all;
        for (const Run* run : side.runs) {
            const trace::StepTable parts = run->profile ? partsOf(*run->profile) : trace::StepTable();
            if (parts.steps <= 0) continue;
            repeats.push_back(partTimesOf(parts));
            trace::addTable(all.operators, parts.operators);
            all.steps += parts.steps;
        }
        return all;
    };
    Evidence evidence;
    const trace::StepTable baseline = addUp(*row.baseline, evidence.baseline);
    const trace::StepTable candidate = addUp(*row.candidate, evidence.candidate);
    if (baseline.steps <= 0 || candidate.steps <= 0) return {};
    return judge(trace::diffTables(baseline, candidate), evidence, options.noise);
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

Reasons codeReasons(const Row& row, const Options& options, trace::CodeUnit unit) {
    if (row.baseline == nullptr) return {};
    Evidence evidence{.noiseOfFew = std::fmin(row.speedup.total.reach(), kUnpairedNoise)};
    const auto addUp = [&](const Case& side, double meanMs, std::vector<PartTimes>& repeats) {
        std::pair<trace::StepTable, const trace::CodeProfile*> all;
        std::int64_t samples = 0;
        for (const Run* run : side.runs) {
            if (run->code() == nullptr || run->code()->totalMs() <= 0) continue;
            const trace::StepTable shares = codeShares(*run->code(), unit, meanMs);
            repeats.push_back(partTimesOf(shares));
            std::ranges::copy(shares.operators, std::back_inserter(all.first.operators));
            ++all.first.steps;
            all.second = run->code();
            samples += run->code()->samples;
        }
        evidence.sampleUs = std::max(evidence.sampleUs, 1000 * meanMs / static_cast<double>(samples));
        return all;
    };
    // The candidate's mean follows from the total speed-up, so that the parts explain that very number.
    const double baselineMs = row.baseline->meanOf(&Summary::meanMs);
    const auto [baseline, oldCode] = addUp(*row.baseline, baselineMs, evidence.baseline);
    const auto [candidate, newCode] = addUp(*row.candidate, baselineMs / row.speedup.total.value, evidence.candidate);
    if (oldCode == nullptr || newCode == nullptr) return {};
    Reasons reasons = judge(trace::diffTables(baseline, candidate), evidence, options.noise);
    addPlaces(reasons.parts, *oldCode, *newCode, unit);
    return reasons;
}

Reasons operatorReasons(const Row& row, const Options& options) {
    return profileReasons(row, options, [](const Profile& profile) {
        return trace::StepTable{profile.operators, static_cast<double>(profile.steps)};
    });
}

Reasons kernelReasons(const Row& row, const Options& options) {
    return profileReasons(row, options, [](const Profile& profile) {
        return trace::asStepTable(profile.kernels, profile.kernels.empty() ? 0 : static_cast<double>(profile.steps));
    });
}

std::string describeReasons(const Reasons& reasons, const std::string& kind, const std::string& between) {
    if (reasons.parts.empty()) return {};
    std::vector<std::string> named;
    double restUs = reasons.gapUs();
    for (std::size_t index = 0; index < reasons.parts.size() && named.size() < kMostNamed; ++index) {
        const trace::Difference& part = reasons.parts[index];
        if (!reasons.isBeyondNoise[index]) continue;
        named.push_back(trace::shortKernelName(part.name) + " " + signedTime(part.deltaUs()) +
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
