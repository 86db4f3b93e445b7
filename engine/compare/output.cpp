#include "compare/output.h"

#include <algorithm>
#include <cmath>

#include "base/log.h"
#include "base/text.h"
#include "compare/baseline.h"
#include "compare/explain.h"
#include "compare/fairness.h"
#include "compare/losses.h"
#include "compare/reasons.h"
#include "compare/verdict.h"
#include "library/bundle.h"
#include "record/json_parts.h"
#include "report/labels.h"
#include "report/table_formats.h"

namespace gfnprof::compare {
namespace {

using report::Column;

/// Of all iterations of all repeats.
double deviationMs(const Case& each) {
    const double mean = each.meanOf(&Summary::meanMs);
    double squares = 0;
    double count = 0;
    for (const Run* run : each.runs) {
        const Summary& own = run->summary;
        const auto iterations = static_cast<double>(own.iterations);
        squares += iterations * (own.meanMs - mean) * (own.meanMs - mean);
        if (iterations > 1) squares += (iterations - 1) * own.stdMs * own.stdMs;
        count += iterations;
    }
    return count > 1 ? std::sqrt(squares / (count - 1)) : kNaN;
}

class ComparisonColumns {
public:
    ComparisonColumns(const Comparison& comparison, Columns kind)
        : all_(std::make_shared<const Comparison>(comparison)), kind_(kind) {}

    std::vector<Column> build() && {
        addNames();
        addFigure("Median ms", "Of an iteration, joined over the repeats",
                  [](const Row& row) { return row.candidate->medianMs().value; });
        const bool isCompared = anyRow([](const Row& row) { return row.baseline != nullptr; });
        if (isCompared) addSpeedup();
        addSpread();
        if (kind_ != Columns::Paper) {
            addFigure("Total s", "Of the timed iterations of one repeat",
                      [](const Row& row) { return row.candidate->totalSeconds().value; });
            addSummary("Transitions/s", "", &Summary::transitionsPerS);
            addSummary("Peak MB", "Of the process", &Summary::peakRssMb);
            columns_.push_back(Column::ofCounts(
                "Repeats", "", ofRows([](const Row& row) { return static_cast<double>(row.candidate->runs.size()); })));
        }
        addCompiling();
        addTarget("s to L1 ", all_->options.targetL1, &Case::secondsToL1);
        addTarget("s to loss ", all_->options.targetLoss, &Case::secondsToLoss);
        // Programs may count on the places of the columns above.
        if (kind_ == Columns::Data && isCompared) addTotalSpeedup();
        return std::move(columns_);
    }

private:
    using RowFigure = std::function<double(const Row&)>;

    bool anyRow(const std::function<bool(const Row&)>& test) const { return std::ranges::any_of(all_->rows, test); }
    std::function<double(std::size_t)> ofRows(const RowFigure& figure) const {
        return [all = all_, figure](std::size_t index) {
            return index < all->rows.size() ? figure(all->rows[index]) : kNaN;
        };
    }
    void addFigure(const std::string& title, const char* help, const RowFigure& figure) {
        Column column = Column::ofNumbers(title, help, ofRows(figure));
        column.text = [value = column.value](std::size_t index) {
            return std::isinf(value(index)) ? "never" : text::significant(value(index));
        };
        columns_.push_back(std::move(column));
    }
    void addSummary(const char* title, const char* help, double Summary::* figure) {
        addFigure(title, help, [figure](const Row& row) { return row.candidate->meanOf(figure); });
    }

    void addNames() {
        const auto meanAt = [all = all_](std::size_t index) {
            return index < all->rows.size() ? nullptr : &all->means[index - all->rows.size()];
        };
        if (anyRow([](const Row& row) { return !row.group.empty(); })) {
            columns_.push_back(
                Column::ofText("Group", "Each has its own baseline", [all = all_, meanAt](std::size_t index) {
                    return meanAt(index) != nullptr ? "Geometric mean of " + std::to_string(meanAt(index)->groups)
                                                    : all->rows[index].group;
                }));
        }
        columns_.push_back(
            Column::ofText("Case", "The repeats of one configuration", [all = all_, meanAt](std::size_t index) {
                return meanAt(index) != nullptr ? meanAt(index)->label : all->rows[index].label;
            }));
    }

    /// Gives a ratio of each row and then of each mean.
    auto ratioAt(stats::Estimate stats::Speedups::* kind) const {
        return [all = all_, kind](std::size_t index) {
            const std::size_t rows = all->rows.size();
            return index < rows ? all->rows[index].speedup.*kind : all->means[index - rows].speedup.*kind;
        };
    }

    void addRatio(const char* title, const char* help, stats::Estimate stats::Speedups::* kind) {
        const auto at = ratioAt(kind);
        columns_.push_back({title, help, [at](std::size_t index) { return text::ratio(at(index).value); },
                            [at](std::size_t index) { return at(index).value; }});
    }

    void addBounds(const std::string& title, stats::Estimate stats::Speedups::* kind) {
        const auto at = ratioAt(kind);
        columns_.push_back(Column::ofNumbers(title + " low", "", [at](std::size_t index) { return at(index).low; }));
        columns_.push_back(Column::ofNumbers(title + " high", "", [at](std::size_t index) { return at(index).high; }));
    }

    void addSpeedup() {
        addRatio("Speed-up", "The baseline's time over this one's, in a typical iteration", &Speedup::typical);
        if (kind_ == Columns::Data) {
            addBounds("Interval", &Speedup::typical);
        } else if (anyRow([](const Row& row) { return !std::isnan(row.speedup.typical.low); })) {
            columns_.push_back(
                Column::ofWords("95% interval", "", [at = ratioAt(&Speedup::typical)](std::size_t index) {
                    return std::isnan(at(index).low)
                               ? std::string(text::kMissing)
                               : text::significant(at(index).low) + "–" + text::significant(at(index).high);
                }));
        }
        if (kind_ != Columns::Data && anyRow([&](const Row& row) { return totalDiffers(row, all_->options); }))
            addTotalSpeedup();
        columns_.push_back(Column::ofWords(
            "Verdict", "Where the intervals lie against the noise threshold", [all = all_](std::size_t index) {
                if (index >= all->rows.size())
                    return std::string(stats::nameOf(
                        stats::verdictOf(all->means[index - all->rows.size()].speedup, all->options.noise)));
                const Row& row = all->rows[index];
                if (row.baseline == nullptr) return std::string(row.isBaseline() ? "baseline" : "no baseline");
                return std::string(stats::nameOf(row.verdict));
            }));
    }

    void addTotalSpeedup() {
        addRatio("Total speed-up", "The same for all timed iterations added up", &Speedup::total);
        if (kind_ == Columns::Data) addBounds("Total interval", &Speedup::total);
    }

    void addSpread() {
        addSummary(kind_ == Columns::Data ? "Mean ms" : "Mean ± SD ms", "Of the iterations", &Summary::meanMs);
        const auto deviation = ofRows([](const Row& row) { return deviationMs(*row.candidate); });
        if (kind_ == Columns::Data) {
            columns_.push_back(Column::ofNumbers("SD ms", "", deviation));
        } else {
            columns_.back().text = [mean = columns_.back().value, deviation](std::size_t index) {
                return text::significant(mean(index)) +
                       (std::isnan(deviation(index)) ? "" : " ± " + text::significant(deviation(index)));
            };
        }
        addSummary("p95 ms", "Of the iterations of a repeat, averaged over the repeats", &Summary::p95Ms);
    }

    void addCompiling() {
        const double least = kind_ == Columns::Paper ? 0.1 : 0;
        if (!anyRow([&](const Row& row) { return row.candidate->compileSeconds() > least; })) return;
        addFigure("Compile s", "", [](const Row& row) { return row.candidate->compileSeconds(); });
        addFigure("Pays off at", "The iteration by which the savings have repaid compiling",
                  [](const Row& row) { return row.payoffIterations; });
        columns_.back().text = [value = columns_.back().value](std::size_t index) {
            return std::isinf(value(index)) ? "never" : text::meanCount(value(index));
        };
    }

    void addTarget(const std::string& lead, const std::optional<double>& target,
                   double (Case::*seconds)(double) const) {
        if (!target) return;
        addFigure(lead + text::exact(*target), "Seconds of training, warm-up included",
                  [seconds, value = *target](const Row& row) { return (row.candidate->*seconds)(value); });
    }

    std::shared_ptr<const Comparison> all_;
    Columns kind_;
    std::vector<Column> columns_;
};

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
                   {"sentence", verdictSentence(row, options)},
                   {"payoff_iterations", json::count(row.payoffIterations)},
                   {"options", differingOptions(row)},
                   {"warnings", warningsOf(row)},
                   {"phases", writeReasons(phaseReasons(row, options))},
                   {"operators", writeReasons(operatorReasons(row, options))},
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
            {"std_ms", deviationMs(each)},
            {"p95_ms", each.meanOf(&Summary::p95Ms)},
            {"elapsed_s", each.totalSeconds().value},
            {"transitions_per_s", each.meanOf(&Summary::transitionsPerS)},
            {"peak_rss_mb", each.meanOf(&Summary::peakRssMb)},
            {"compile_s", each.compileSeconds()},
            {"seconds_to_l1", options.targetL1 ? each.secondsToL1(*options.targetL1) : kNaN},
            {"seconds_to_loss", options.targetLoss ? each.secondsToLoss(*options.targetLoss) : kNaN}};
}

}  // namespace

report::Table comparisonTable(const Comparison& comparison, Columns columns) {
    report::Table table = report::Table::of(comparison.rows.size() + comparison.means.size(),
                                            ComparisonColumns(comparison, columns).build());
    const std::string shared = sharedLabel(comparison.used);
    table.caption = text::sentences(
        {shared.empty() ? "" : shared + ".", describeMachines(comparison.used), describeMethod(comparison),
         comparison.rows.size() > 1 ? "Speed-up is the baseline's time over the row's; the noise threshold is " +
                                          text::significant(100 * comparison.options.noise) + "%."
                                    : "",
         describeLeftOut(comparison)});
    return table;
}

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

void exportRuns(const std::filesystem::path& path, std::span<const Run* const> runs, const Options& options,
                const Library& library) {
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
    const Comparison comparison = compareRuns(runs, options);
    if (comparison.used.empty())
        throw std::runtime_error(
            text::sentences({"None of these runs has all its timed iterations.", describeLeftOut(comparison)}));
    const auto table =
        report::toFormat(comparisonTable(comparison, extension == ".csv" ? Columns::Data : Columns::Paper), extension);
    if (!table)
        throw std::runtime_error("Runs can be written as .json or .zip, and their comparison as .csv, .md or .tex.");
    writeFileAtomically(path, *table);
}

}  // namespace gfnprof::compare
