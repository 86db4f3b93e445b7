#include "compare/iterations_table.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace gfnprof::compare {
namespace {

/// Further names are added up, as the client does.
constexpr std::size_t kMostPhaseColumns = 500;

struct Stretch {
    const Run* run;
    const Series* series;
    std::size_t firstRecord;
    double repeat;
    std::string label;
    std::map<std::string, std::vector<double>> phases;
};

/// The warm-up and the timed iterations of all runs, one after another.
class Records {
public:
    Records(std::span<const Run* const> runs, const Options& options) {
        std::map<const Run*, std::pair<std::size_t, std::string>> repeatAndLabel;
        for (const Case& each : casesOf(runs, options.sweepsApart)) {
            // The ranks of a launch are one repeat.
            std::map<std::optional<std::int64_t>, std::size_t> repeatsByRank;
            for (const Run* run : each.runs)
                repeatAndLabel[run] = {repeatsByRank[run->rank()]++, options.names(each.label)};
        }
        for (const Run* run : runs) {
            const auto& [repeat, label] = repeatAndLabel[run];
            for (const Series* series : {&run->warmup, &run->timed})
                add({run, series, size_, static_cast<double>(repeat), label});
        }
    }

    std::size_t size() const { return size_; }
    const std::vector<std::string>& phaseNames() const { return names_; }
    const Stretch& at(std::size_t record) const {
        return *std::prev(std::ranges::upper_bound(stretches_, record, {}, &Stretch::firstRecord));
    }

private:
    void add(Stretch stretch) {
        const std::size_t count = stretch.series->size();
        if (count == 0) return;
        for (const PhaseSeries& phase : stretch.series->phases) {
            const bool hasColumn = names_.size() < kMostPhaseColumns || known_.contains(phase.name());
            const std::string name = hasColumn ? phase.name() : "[the rest]";
            if (known_.emplace(name, true).second) names_.push_back(name);
            std::vector<double>& column = stretch.phases.try_emplace(name, count, kNaN).first->second;
            phase.forEach([&](std::size_t index, double ms) {
                column[index] = ms + (std::isnan(column[index]) ? 0 : column[index]);
            });
        }
        size_ += count;
        stretches_.push_back(std::move(stretch));
    }

    std::vector<Stretch> stretches_;
    std::vector<std::string> names_;
    std::map<std::string, bool> known_;
    std::size_t size_ = 0;
};

}  // namespace

report::Table iterationsTable(std::span<const Run* const> runs, const Options& options) {
    if (std::ranges::any_of(runs, &Run::brief))
        throw std::runtime_error("These runs are only listed, without their iterations. Export them from the library.");
    const auto records = std::make_shared<const Records>(runs, options);
    std::vector<report::Column> columns;
    const auto addText = [&](const char* title, auto textOf) {
        columns.push_back(report::Column::ofText(
            title, "", [records, textOf](std::size_t record) -> std::string { return textOf(records->at(record)); }));
    };
    const auto addNumber = [&](const std::string& title, const auto& numberOf) {
        columns.push_back(report::Column::ofNumbers(title, "", [records, numberOf](std::size_t record) -> double {
            const Stretch& stretch = records->at(record);
            return numberOf(stretch, record - stretch.firstRecord);
        }));
    };
    const auto isWarmup = [](const Stretch& stretch) { return stretch.series == &stretch.run->warmup; };
    addText("run", [](const Stretch& stretch) { return stretch.run->id; });
    addNumber("repeat", [](const Stretch& stretch, std::size_t /*index*/) { return stretch.repeat; });
    addNumber("iteration", [isWarmup](const Stretch& stretch, std::size_t index) {
        const std::size_t entry = index + (isWarmup(stretch) ? 0 : stretch.run->warmup.size());
        return static_cast<double>(stretch.run->numberOf(static_cast<std::int64_t>(entry)));
    });
    addText("warmup", [isWarmup](const Stretch& stretch) { return isWarmup(stretch) ? "true" : "false"; });
    for (const auto& [title, field] :
         {std::pair{"ms", &Series::ms}, {"loss", &Series::loss}, {"transitions", &Series::transitions}})
        addNumber(title, [values = field](const Stretch& stretch, std::size_t index) {
            return (stretch.series->*values)[index];
        });
    for (const std::string& name : records->phaseNames()) {
        addNumber(name + "_ms", [name](const Stretch& stretch, std::size_t index) {
            const auto column = stretch.phases.find(name);
            return column != stretch.phases.end() ? column->second[index] : kNaN;
        });
    }
    addText("case", [](const Stretch& stretch) { return stretch.label; });
    addText("sweep", [](const Stretch& stretch) { return stretch.run->settings.textOr(opt::sweep); });
    addText("status", [](const Stretch& stretch) { return stretch.run->stateText(); });
    if (std::ranges::any_of(runs, [](const Run* run) { return run->rank().has_value(); }))
        addText("rank", [](const Stretch& stretch) { return stretch.run->settings.textOr(kRank); });
    addOptionColumns(columns, runs, [records](std::size_t record) { return records->at(record).run; });
    return report::Table::of(records->size(), std::move(columns));
}

}  // namespace gfnprof::compare
