#include "compare/output.h"

#include <algorithm>
#include <cmath>

#include "base/log.h"
#include "base/text.h"
#include "compare/baseline.h"
#include "compare/caption.h"
#include "compare/fairness.h"
#include "compare/iterations_table.h"
#include "compare/losses.h"
#include "compare/reasons.h"
#include "compare/verdict.h"
#include "library/bundle.h"
#include "record/json_parts.h"
#include "report/table_formats.h"

namespace gfnprof::compare {
namespace {

/// The smallest of many parts are joined, so that the list still adds up.
json::Json writeReasons(const Reasons& reasons) {
    constexpr std::size_t kMostListed = 20;
    json::Json rows = json::Json::array();
    const auto add = [&](const trace::Difference& part, bool isBeyondNoise) {
        rows.push_back({{"name", part.name},
                        {"baseline_ms", part.baseUs / 1000},
                        {"candidate_ms", part.otherUs / 1000},
                        {"share", part.share},
                        {"beyond_noise", isBeyondNoise}});
    };
    trace::Difference rest{"[the rest]"};
    for (std::size_t index = 0; const trace::Difference& part : reasons.parts) {
        if (index < kMostListed) {
            add(part, reasons.isBeyondNoise[index++]);
            continue;
        }
        rest.baseUs += part.baseUs;
        rest.otherUs += part.otherUs;
        rest.share += part.share;
    }
    if (reasons.parts.size() > kMostListed) add(rest, false);
    return rows;
}

void addSpeedups(json::Json& object, const stats::Speedups& speedups) {
    object.update({{"speedup", speedups.typical.value},
                   {"ci_low", speedups.typical.low},
                   {"ci_high", speedups.typical.high},
                   {"total_speedup", speedups.total.value},
                   {"total_ci_low", speedups.total.low},
                   {"total_ci_high", speedups.total.high}});
}

json::Json writeComparison(const Row& row, const Options& options) {
    json::Json object{{"baseline", row.baseline->label}, {"candidate", row.candidate->label}};
    addSpeedups(object, row.speedup);
    object.update({{"paired", !row.speedup.pairs.empty()},
                   {"verdict", stats::nameOf(row.verdict)},
                   {"sentence", verdictSentence(row, options, Slowdowns::AsSpeedups)},
                   {"payoff_iterations", json::count(row.payoffIterations)},
                   {"options", differingOptions(row)},
                   {"warnings", warningsOf(row)},
                   {"phases", writeReasons(phaseReasons(row, options))},
                   {"operators", writeReasons(operatorReasons(row, options))},
                   {"kernels", writeReasons(kernelReasons(row, options))},
                   {"functions", writeReasons(codeReasons(row, options, trace::CodeUnit::Function))},
                   {"lines", writeReasons(codeReasons(row, options, trace::CodeUnit::Line))},
                   {"losses", json::textOrNull(describeLosses(row))}});
    return object;
}

json::Json writeCase(const Row& row, const Options& options) {
    const Case& each = *row.candidate;
    json::Json ids = json::Json::array();
    json::Json odd = json::Json::array();
    for (const Run* run : each.runs) ids.push_back(run->id);
    for (const std::size_t index : stats::outliers(each.each(&Summary::medianMs))) odd.push_back(each.runs[index]->id);
    return {{"label", each.label},
            {"group", json::textOrNull(row.group)},
            {"runs", std::move(ids)},
            {"outlying_runs", std::move(odd)},
            {"config", json::write(each.first().config)},
            {"median_ms", each.medianMs().value},
            {"mean_ms", each.meanOf(&Summary::meanMs)},
            {"std_ms", each.deviationMs()},
            {"p95_ms", each.meanOf(&Summary::p95Ms)},
            {"elapsed_s", each.totalSeconds().value},
            {"transitions_per_s", each.meanOf(&Summary::transitionsPerS)},
            {"peak_rss_mb", each.meanOf(&Summary::peakRssMb)},
            {"peak_gpu_mb", each.meanOf(&Summary::peakGpuMb)},
            {"compile_s", each.compileSeconds()},
            {"seconds_to_l1", options.targetL1 ? each.secondsToL1(*options.targetL1) : kNaN},
            {"seconds_to_loss", options.targetLoss ? each.secondsToLoss(*options.targetLoss) : kNaN}};
}

}  // namespace

std::string encodeComparison(const Comparison& comparison) {
    json::Json result{{"format", "gfnprof-comparison"}, {"version", 1}, {"noise", comparison.options.noise}};
    for (const char* key : {"comparisons", "cases", "geometric_means", "left_out", "other_ranks"})
        result[key] = json::Json::array();
    for (const Row& row : comparison.rows) {
        result["cases"].push_back(writeCase(row, comparison.options));
        if (row.baseline != nullptr) result["comparisons"].push_back(writeComparison(row, comparison.options));
    }
    for (const Mean& mean : comparison.means)
        addSpeedups(result["geometric_means"].emplace_back(json::Json{{"label", mean.label}, {"groups", mean.groups}}),
                    mean.speedup);
    for (const Run* run : comparison.leftOut) result["left_out"].push_back(run->id);
    for (const Run* run : comparison.otherRanks) result["other_ranks"].push_back(run->id);
    return json::dump(result) + "\n";
}

std::string encodeRuns(std::span<const Run* const> runs, Detail detail) {
    return encodeResults(runs, versusEager(runs), detail);
}

std::string sourceNotice(const std::string& file) {
    return file + " holds the source of the profiled script's files.";
}

Columns usualColumns(std::string_view extension) {
    if (extension == ".csv") return Columns::Data;
    return extension == ".tex" ? Columns::Few : Columns::Paper;
}

std::string comparisonText(const Comparison& comparison, std::string_view extension, const TableRequest& request) {
    if (comparison.used.empty())
        throw std::runtime_error(
            text::sentences({"None of these runs has all its timed iterations.", describeLeftOut(comparison)}));
    const auto table = report::toFormat(comparisonTable(comparison, usualColumns(extension), request), extension);
    if (!table)
        throw std::runtime_error("Runs can be written as .json or .zip, and their comparison as .csv, .md or .tex.");
    return *table;
}

void exportRuns(const std::filesystem::path& path, std::span<const Run* const> runs, const Options& options,
                const Library& library, const TableRequest& request) {
    const std::string extension = text::lower(path.extension().string());
    if ((extension == ".json" || extension == ".zip") && holdSource(runs)) log::warning(sourceNotice(path.string()));
    if (extension == ".json") {
        writeFileAtomically(path, encodeRuns(runs));
        return;
    }
    if (extension == ".zip") {
        writeBundle(path, encodeRuns(runs), runs, library);
        if (const std::string missing = describeMissingTraces(runs, library); !missing.empty()) log::warning(missing);
        return;
    }
    if (request.hasIterations) {
        writeFileAtomically(path, report::toCsv(withColumns(iterationsTable(runs, options), request.columns)));
        return;
    }
    const Comparison comparison = compareRuns(runs, options);
    const std::string table = comparisonText(comparison, extension, request);
    // A CSV file has no caption to say so.
    if (const std::string leftOut = describeLeftOut(comparison); extension == ".csv" && !leftOut.empty())
        log::warning(leftOut);
    writeFileAtomically(path, table);
}

}  // namespace gfnprof::compare
