#include "compare/explain.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "compare/baseline.h"
#include "compare/fairness.h"
#include "compare/losses.h"
#include "compare/reasons.h"

namespace gfnprof::compare {
namespace {

std::string describeCompiling(const Row& row) {
    if (std::isnan(row.payoffIterations)) return {};
    const std::string cost = "Compiling takes " + text::duration(row.candidate->compileSeconds());
    if (std::isinf(row.payoffIterations)) return cost + " and never pays off.";
    return cost + " and pays off at " + payoffText(row.payoffIterations) +
           (row.verdict == stats::Verdict::Faster ? "." : ", if the speed-up is real.");
}

std::string describeTarget(const Row& row, const std::string& what, const std::optional<double>& target,
                           double (Case::*seconds)(double) const) {
    if (!target) return {};
    const auto said = [&](const Case& each, const std::string& label) {
        const double time = (each.*seconds)(*target);
        if (std::isnan(time)) return label + " did not record it";
        return label + (std::isinf(time) ? " does not reach it" : " takes " + text::duration(time));
    };
    return "To " + what + " " + text::exact(*target) + ": " + said(*row.candidate, row.label) +
           (row.baseline != nullptr ? ", and " + said(*row.baseline, row.baselineLabel) : "") + ".";
}

std::string describeOutliers(const Case& each, const std::string& label) {
    std::int64_t iterations = 0;
    for (const Run* run : each.runs) iterations += std::ssize(stats::outliers(run->timed.ms));
    std::vector<std::string> parts;
    if (iterations > 0) parts.push_back(text::counted(iterations, "iteration"));
    for (const std::size_t index : stats::outliers(each.each(&Summary::medianMs)))
        parts.push_back("run " + each.runs[index]->id + " at " + text::significant(each.runs[index]->summary.medianMs) +
                        " ms");
    return parts.empty() ? "" : "Outliers of " + label + ", which are kept: " + text::join(parts, "; ") + ".";
}

}  // namespace

std::vector<std::string> explanationByCode(const Row& row, const Options& options) {
    std::vector<std::string> sentences{
        describeReasons(codeReasons(row, options, trace::CodeUnit::Line), "Lines", "mean iterations"),
        describeReasons(codeReasons(row, options, trace::CodeUnit::Function), "Functions", "mean iterations"),
        describeLosses(row)};
    std::erase(sentences, "");
    return sentences;
}

std::vector<std::string> explanation(const Row& row, const Options& options) {
    const std::vector<std::string> changes = differingOptions(row);
    std::vector<std::string> sentences{
        describeReasons(phaseReasons(row, options), "Phases", "the medians"),
        describeReasons(operatorReasons(row, options), "Operators", "profiled steps, with the profiler's overhead"),
        describeReasons(kernelReasons(row, options), "Kernels", "the GPU's work in profiled steps"),
        describeCompiling(row),
        describeTarget(row, "L1", options.targetL1, &Case::secondsToL1),
        describeTarget(row, "loss", options.targetLoss, &Case::secondsToLoss),
        describeOutliers(*row.candidate, row.label),
        row.baseline != nullptr ? describeOutliers(*row.baseline, row.baselineLabel) : "",
        changes.empty() ? "" : "Options: " + text::join(changes, ", ") + "."};
    std::erase(sentences, "");
    const std::vector<std::string> byCode = explanationByCode(row, options);
    sentences.insert(sentences.begin(), byCode.begin(), byCode.end());
    return sentences;
}

}  // namespace gfnprof::compare
