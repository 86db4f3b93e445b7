#include "compare/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/text.h"
#include "compare/caption.h"
#include "compare/verdict.h"
#include "config/options.h"
#include "config/same_case.h"

namespace gfnprof::compare {
namespace {

using report::Column;

/// The names of `compare --json`, where it has the figure.
std::string keyOf(const std::string& title) {
    static const std::map<std::string, std::string> keys{{"Speed-up", "speedup"},
                                                         {"95% interval", "interval"},
                                                         {"Interval low", "ci_low"},
                                                         {"Interval high", "ci_high"},
                                                         {"Total speed-up", "total_speedup"},
                                                         {"Total interval low", "total_ci_low"},
                                                         {"Total interval high", "total_ci_high"},
                                                         {"Mean ± SD ms", "mean_sd"},
                                                         {"SD ms", "std_ms"},
                                                         {"Total s", "elapsed_s"},
                                                         {"Transitions/s", "transitions_per_s"},
                                                         {"Peak MB", "peak_rss_mb"},
                                                         {"Pays off at", "payoff_iterations"}};
    if (title.starts_with("s to ")) return title.starts_with("s to L1") ? "seconds_to_l1" : "seconds_to_loss";
    return keys.contains(title) ? keys.at(title) : text::replaced(text::lower(title), " ", "_");
}

/// A long table of few columns gives a star to a row whose total is far off, and not a further column to all.
bool starsTotals(const Comparison& comparison, Columns kind) {
    constexpr std::size_t kMostRowsWithTotals = 12;
    return kind == Columns::Few && comparison.rows.size() > kMostRowsWithTotals &&
           std::ranges::any_of(comparison.rows, totalIsFarOff);
}

class ComparisonColumns {
public:
    ComparisonColumns(const Comparison& comparison, Columns kind)
        : all_(std::make_shared<const Comparison>(comparison)), kind_(kind) {}

    std::vector<Column> build() && {
        addNames();
        if (kind_ == Columns::Verdicts) addShortVerdict();
        addFigure("Median ms", "Of an iteration, joined over the repeats",
                  [](const Row& row) { return row.candidate->medianMs().value; });
        markFastest();
        const bool isCompared = anyRow([](const Row& row) { return row.baseline != nullptr; });
        const bool isShort = kind_ == Columns::Few || kind_ == Columns::Verdicts;
        if (isCompared && kind_ != Columns::Verdicts) addSpeedup();
        if (!isShort) addSpread();
        if (kind_ == Columns::All || kind_ == Columns::Data) {
            addFigure("Total s", "Of the timed iterations of one repeat",
                      [](const Row& row) { return row.candidate->totalSeconds().value; });
            addSummary("Transitions/s", "", &Summary::transitionsPerS);
            addSummary("Peak MB", "Of the process", &Summary::peakRssMb);
            if (kind_ == Columns::All) addGpuMemory();
            columns_.push_back(Column::ofCounts(
                "Repeats", "", ofRows([](const Row& row) { return static_cast<double>(row.candidate->runs.size()); })));
        }
        if (!isShort) addCompiling();
        addTarget("s to L1 ", all_->options.targetL1, &Case::secondsToL1);
        addTarget("s to loss ", all_->options.targetLoss, &Case::secondsToLoss);
        // Programs may count on the places of the columns above.
        if (kind_ == Columns::Data && isCompared) addTotalSpeedup();
        if (kind_ == Columns::Data) addGpuMemory();
        for (Column& column : columns_) column.key = keyOf(column.title);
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

    void addGpuMemory() {
        if (anyRow([](const Row& row) { return !std::isnan(row.candidate->meanOf(&Summary::peakGpuMb)); }))
            addSummary("Peak GPU MB", "Of the tensors on one GPU", &Summary::peakGpuMb);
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
            columns_.back().isOfGroups = true;
        }
        columns_.push_back(
            Column::ofText("Case", "The repeats of one configuration", [all = all_, meanAt](std::size_t index) {
                return meanAt(index) != nullptr ? meanAt(index)->label : all->rows[index].label;
            }));
    }

    /// Marks, in the last column, the case of each group that has the least median.
    void markFastest() {
        std::map<std::string, std::pair<int, std::size_t>> countAndFastest;
        const auto medianAt = columns_.back().value;
        for (std::size_t index = 0; index < all_->rows.size(); ++index) {
            auto& [count, fastest] = countAndFastest.try_emplace(all_->rows[index].group, 0, index).first->second;
            ++count;
            if (medianAt(index) < medianAt(fastest)) fastest = index;
        }
        std::set<std::size_t> best;
        for (const auto& [group, entry] : countAndFastest) {
            if (entry.first > 1) best.insert(entry.second);
        }
        columns_.back().isBest = [best](std::size_t index) { return best.contains(index); };
    }

    /// Marks, in the last column, the greatest ratio of each group and of the means.
    void markGreatest(const std::function<double(std::size_t)>& ratioAt) {
        std::map<std::optional<std::string>, std::size_t> greatest;
        for (std::size_t index = 0; index < all_->rows.size() + all_->means.size(); ++index) {
            if (std::isnan(ratioAt(index))) continue;
            const auto group = index < all_->rows.size() ? std::optional(all_->rows[index].group) : std::nullopt;
            std::size_t& known = greatest.try_emplace(group, index).first->second;
            if (ratioAt(index) > ratioAt(known)) known = index;
        }
        std::set<std::size_t> best;
        for (const auto& entry : greatest) best.insert(entry.second);
        columns_.back().isBest = [best](std::size_t index) { return best.contains(index); };
    }

    /// A mean as a row, which has a baseline only so that it counts as compared.
    auto rowAt() const {
        return [all = all_](std::size_t index) {
            if (index < all->rows.size()) return all->rows[index];
            const stats::Speedups& mean = all->means[index - all->rows.size()].speedup;
            const Case* any = all->rows.front().candidate;
            return Row{.candidate = any,
                       .baseline = any,
                       .speedup = {mean},
                       .verdict = stats::verdictOf(mean, all->options.noise)};
        };
    }

    void addShortVerdict() {
        const auto at = rowAt();
        const Options& options = all_->options;
        columns_.push_back({.title = "Verdict",
                            .help = "Against the baseline of its group",
                            .text = [at, options](std::size_t index) { return shortVerdict(at(index), options); },
                            .value = [at](std::size_t index) { return at(index).speedup.typical.value; },
                            .tone = [at](std::size_t index) { return toneOf(at(index)); }});
        columns_.push_back(Column::ofWords("95% interval", "Of that ratio", [at, options](std::size_t index) {
            return shortInterval(at(index), options);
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
        markGreatest(columns_.back().value);
    }

    void addBounds(const std::string& title, stats::Estimate stats::Speedups::* kind) {
        const auto at = ratioAt(kind);
        columns_.push_back(Column::ofNumbers(title + " low", "", [at](std::size_t index) { return at(index).low; }));
        columns_.push_back(Column::ofNumbers(title + " high", "", [at](std::size_t index) { return at(index).high; }));
    }

    void addSpeedup() {
        addRatio("Speed-up", "The baseline's time over this one's, in a typical iteration", &Speedup::typical);
        const bool hasStars = starsTotals(*all_, kind_);
        if (hasStars) {
            columns_.back().text = [all = all_, plain = columns_.back().text](std::size_t index) {
                return (index < all->rows.size() && totalIsFarOff(all->rows[index]) ? "*" : "") + plain(index);
            };
        }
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
        const auto needsTotal = [&](const Row& row) {
            return kind_ == Columns::Few ? totalIsFarOff(row) : totalDiffers(row, all_->options);
        };
        if (kind_ != Columns::Data && !hasStars && anyRow(needsTotal)) addTotalSpeedup();
        if (kind_ == Columns::Few) return;
        columns_.push_back(Column::ofWords(
            "Verdict", "Where the intervals lie against the noise threshold",
            [all = all_, isData = kind_ == Columns::Data](std::size_t index) {
                if (index >= all->rows.size())
                    return std::string(stats::nameOf(
                        stats::verdictOf(all->means[index - all->rows.size()].speedup, all->options.noise)));
                const Row& row = all->rows[index];
                if (row.baseline == nullptr) return std::string(row.isBaseline() ? "baseline" : "no baseline");
                const bool isAgainstInterval = totalDecides(row, all->options) &&
                                               stats::verdictOf(row.speedup.typical, all->options.noise) != row.verdict;
                return std::string(stats::nameOf(row.verdict)) + (isAgainstInterval && !isData ? " in total" : "");
            }));
        columns_.back().tone = [at = rowAt()](std::size_t index) { return toneOf(at(index)); };
    }

    void addTotalSpeedup() {
        addRatio("Total speed-up", "The same for all timed iterations added up", &Speedup::total);
        if (kind_ == Columns::Data) addBounds("Total interval", &Speedup::total);
    }

    void addSpread() {
        addSummary(kind_ == Columns::Data ? "Mean ms" : "Mean ± SD ms", "Of the iterations", &Summary::meanMs);
        const auto deviation = ofRows([](const Row& row) { return row.candidate->deviationMs(); });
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

std::vector<Column> columnsToChooseFrom(const Comparison& comparison) {
    std::vector<Column> columns = ComparisonColumns(comparison, Columns::All).build();
    for (Column& column : ComparisonColumns(comparison, Columns::Data).build()) {
        if (std::ranges::count(columns, column.key, &Column::key) == 0) columns.push_back(std::move(column));
    }
    return columns;
}

/// Puts the group and the case in front of chosen columns, unless options among those tell the rows apart. The means,
/// which come after the `cases` and have no options, are then named in the first option's column.
void nameRows(report::Table& table, std::vector<Column> names, std::size_t cases) {
    const auto isOption = [](const Column& column) { return column.key.empty(); };
    std::set<std::string> distinct;
    for (std::size_t record = 0; record < cases; ++record) {
        std::string values;
        for (const Column& column : table.columns) values += isOption(column) ? column.text(record) + '\n' : "";
        distinct.insert(values);
    }
    const auto first = std::ranges::find_if(table.columns, isOption);
    if (first == table.columns.end() || distinct.size() < cases) {
        std::erase_if(names, [&](const Column& name) {
            return std::ranges::count(table.columns, name.title, &Column::title) > 0;
        });
        table.columns.insert(table.columns.begin(), names.begin(), names.end());
    } else if (table.rows.size() > cases) {
        first->value = {};
        first->text = [option = first->text, names, cases](std::size_t record) {
            return record < cases ? option(record) : names.front().text(record) + ": " + names.back().text(record);
        };
    }
}

}  // namespace

void addOptionColumns(std::vector<Column>& columns, std::span<const Run* const> runs,
                      const std::function<const Run*(std::size_t)>& runAt) {
    Values all;
    std::set<std::string> texts;
    for (const Run* run : runs) {
        for (const auto& [key, value] : run->config) {
            all.set(key, value);
            if (std::holds_alternative<std::string>(value) || std::holds_alternative<bool>(value)) texts.insert(key);
        }
    }
    std::set<std::string> titles;
    for (const Column& column : columns) titles.insert(column.title);
    for (const std::string& key : config::orderedKeys(all)) {
        std::string title = key;
        while (!titles.insert(title).second) title.insert(0, "option_");
        const auto textAt = [runAt, key](std::size_t record) {
            const Run* run = runAt(record);
            const std::string value = run != nullptr ? config::effectiveText(run->config, key) : "";
            return value == "unset" && !run->config.has(key) ? "" : value;
        };
        Column& column = columns.emplace_back(Column::ofText(title, "", textAt));
        if (!texts.contains(key))
            column.value = [textAt](std::size_t record) { return text::parseReal(textAt(record)).value_or(kNaN); };
    }
}

report::Table withColumns(report::Table table, const std::vector<std::string>& names) {
    if (names.empty()) return table;
    const std::vector<Column> all = std::exchange(table.columns, {});
    const auto plain = [](std::string name) {
        std::erase_if(name, [](char letter) { return letter == ' ' || letter == '-' || letter == '_'; });
        return text::lower(name);
    };
    for (const std::string& name : names) {
        auto found = std::ranges::find(all, name, &Column::title);
        // A unit may be left out, as in `median`.
        for (const std::string& meant : {plain(name), plain(name) + "ms"}) {
            if (found != all.end()) break;
            found = std::ranges::find_if(
                all, [&](const Column& column) { return plain(column.title) == meant || plain(column.key) == meant; });
        }
        if (found == all.end()) {
            std::vector<std::string> known(all.size());
            std::ranges::transform(all, known.begin(),
                                   [](const Column& column) { return column.key.empty() ? column.title : column.key; });
            const std::string suggestion = text::suggestion(name, known);
            known.resize(std::min<std::size_t>(known.size(), 60));
            throw config::UsageError(fmt::format("--columns: '{}' is none of this table's: {}.{}", name,
                                                 text::join(known, ", "), suggestion));
        }
        table.columns.push_back(*found);
    }
    return table;
}

std::vector<std::string> columnTitles(const Comparison& comparison) {
    std::vector<std::string> titles;
    for (const Column& column : columnsToChooseFrom(comparison)) titles.push_back(column.title);
    return titles;
}

report::Table comparisonTable(const Comparison& comparison, Columns columns, const TableRequest& request) {
    const bool isChosen = !request.columns.empty();
    report::Table table =
        report::Table::of(comparison.rows.size() + comparison.means.size(),
                          isChosen ? columnsToChooseFrom(comparison) : ComparisonColumns(comparison, columns).build());
    if (isChosen || columns == Columns::Data) {
        addOptionColumns(table.columns, comparison.used,
                         [rows = comparison.rows, kept = comparison.cases](std::size_t record) {
                             return record < rows.size() ? &rows[record].candidate->first() : nullptr;
                         });
    }
    std::vector<Column> namesOfRows(table.columns.begin(), std::ranges::find_if(table.columns, &Column::isNumeric));
    table = withColumns(std::move(table), request.columns);
    if (isChosen) nameRows(table, std::move(namesOfRows), comparison.rows.size());

    const Names& names = comparison.options.names;
    const std::string title = request.title.value_or(request.hasCaption ? titleOf(comparison.used, names) : "");
    table.label = request.label;
    table.caption = title.empty() || title.ends_with('.') ? title : title + ".";
    if (!request.hasCaption) return table;
    const bool hasVerdicts = std::ranges::count(table.columns, "verdict", &Column::key) > 0;
    const std::string ratio =
        "Speed-up is the baseline's time over the row's" +
        (hasVerdicts ? "; the noise threshold is " + text::significant(100 * comparison.options.noise) + "%." : ".");
    table.caption =
        text::sentences({table.caption, describeEngines(comparison.used, names), describeMachines(comparison.used),
                         describeMethod(comparison), comparison.rows.size() > 1 ? ratio : "",
                         !isChosen && starsTotals(comparison, columns) ? kTotalIsFarOffKey : "",
                         describeLeftOut(comparison), columns == Columns::All ? "" : describeWarnings(comparison)});
    return table;
}

}  // namespace gfnprof::compare
