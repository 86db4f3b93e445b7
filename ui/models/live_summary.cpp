#include "models/live_summary.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "compare/baseline.h"
#include "compare/verdict.h"
#include "report/labels.h"
#include "report/remarks.h"

namespace gfnprof::ui {
namespace {

using compare::Row;

/// The Compare page has the speed-ups of larger groups.
constexpr std::size_t kListedSpeedups = 6;

bool isRunning(const Run* run) {
    return run->status == Status::Running;
}

bool isFinished(const Run* run) {
    return !isRunning(run) && run->isFullyTimed();
}

std::string listOfSpeedups(const std::vector<const Row*>& rows, const compare::Options& options) {
    std::vector<std::string> entries;
    for (const Row* row : std::span(rows).first(std::min(rows.size(), kListedSpeedups))) {
        if (!isRunning(&row->candidate->first())) {
            entries.push_back(row->label + " " + compare::shortVerdict(*row, options));
            continue;
        }
        const std::string interval = compare::intervalText(row->speedup.typical);
        entries.push_back(row->label + " " + text::ratio(row->speedup.typical.value) +
                          (interval.empty() ? "" : " (" + interval + ")"));
    }
    if (rows.size() > entries.size())
        entries.push_back(std::to_string(rows.size() - entries.size()) + " more under Compare");
    return "Against " + rows.front()->baselineLabel + ": " + text::join(entries, "; ") + ".";
}

Headline figuresOf(const compare::Case& repeats, const Run& newest) {
    const double medianMs = repeats.medianMs().value;
    const std::string unit = std::isnan(medianMs) ? "" : " ms";
    const std::string count = repeats.runs.size() > 1 ? std::to_string(repeats.runs.size()) + " × " : "";
    return {.title = fullLabel(newest) + (newest.status == Status::Completed ? "" : " (" + toText(newest.status) + ")"),
            .median = text::significant(medianMs) + unit,
            .medianCaption = "median of " + count + text::grouped(repeats.first().summary.iterations),
            .p95 = text::significant(repeats.meanOf(&Summary::p95Ms)) + unit,
            .throughput = text::metric(repeats.meanOf(&Summary::transitionsPerS)),
            .remarks = text::sentences(remarksOn(newest)),
            .breakReasons = newest.prepared ? text::join(newest.prepared->compiled.breakReasons, "\n") : ""};
}

void addSpeedup(Headline& headline, const Row& row, const std::vector<const Row*>& compared,
                const compare::Options& options) {
    const bool isUnderWay = isRunning(&row.candidate->first());
    const std::string interval = compare::intervalText(row.speedup.typical);
    headline.speedup = text::ratio(row.speedup.typical.value);
    headline.speedupCaption = std::string("speed-up") + (isUnderWay ? " so far" : "") +
                              (interval.empty() ? "" : ", 95% interval " + interval);
    std::vector<std::string> sentences;
    // A verdict waits for the end of a repeat, since one of many looks at an interval would be wrong too often.
    if (!isUnderWay) {
        headline.tone = compare::toneOf(row);
        if (headline.tone < 0 || compare::totalDecides(row, options)) {
            const std::string deciding = compare::shortInterval(row, options);
            headline.speedup = compare::shortVerdict(row, options);
            headline.speedupCaption = deciding.empty() ? "" : "95% interval " + deciding;
        }
        sentences.push_back(compare::verdictSentence(row, options));
        if (!std::isnan(row.payoffIterations))
            sentences.push_back("Compiled in " + text::duration(row.candidate->compileSeconds()) +
                                "; pays off: " + payoffText(row.payoffIterations) + ".");
    }
    if (isUnderWay || compared.size() > 1) sentences.push_back(listOfSpeedups(compared, options));
    headline.verdict = text::sentences(sentences);
}

/// Gives the runs of the ticked case that has this one.
compare::Runs repeatsOf(const Run& run, Selection& selection) {
    for (const figure::Facet& facet : selection.facets().all()) {
        for (const figure::Facet::Member& member : facet.members) {
            if (std::ranges::count(member.candidate->runs, &run) > 0) return member.candidate->runs;
        }
    }
    return {&run};
}

}  // namespace

compare::Comparison casesSoFar(Selection& selection) {
    const auto cases = std::make_shared<std::vector<compare::Case>>();
    compare::Comparison soFar{.options = selection.options(), .cases = cases};
    for (const figure::Facet& facet : selection.facets().all()) {
        for (const figure::Facet::Member& member : facet.members) {
            compare::Case each = *member.candidate;
            const Run* newest = each.runs.back();
            std::erase_if(each.runs, std::not_fn(isFinished));
            if (each.runs.empty() && newest->summary.iterations > 0) each.runs = {newest};
            soFar.used.insert(soFar.used.end(), each.runs.begin(), each.runs.end());
            if (!each.runs.empty()) cases->push_back(std::move(each));
        }
    }
    return soFar;
}

Headline headlineOf(Selection& selection) {
    const compare::Runs& runs = selection.runs();
    const auto drawn = std::ranges::find_if(
        runs.rbegin(), runs.rend(), [&](const Run* run) { return selection.facets().slotOf(*run).has_value(); });
    const Run& newest = drawn != runs.rend() ? **drawn : *runs.back();
    const compare::Runs repeats = repeatsOf(newest, selection);
    const bool isUnderWay = isRunning(&newest) && std::ranges::none_of(repeats, isFinished);
    compare::Options options = selection.options();
    options.takesRunning = true;
    const compare::Comparison comparison =
        isUnderWay ? compare::compareRuns(casesSoFar(selection).used, options) : selection.comparison();
    const auto own = std::ranges::find_if(
        comparison.rows, [&](const Row& row) { return std::ranges::count(repeats, &row.candidate->first()) > 0; });
    if (own == comparison.rows.end()) return figuresOf({{&newest}}, newest);

    const Row* shown = &*own;
    std::vector<const Row*> compared;
    for (const Row& row : comparison.rows) {
        if (row.baseline == nullptr || row.group != own->group) continue;
        compared.push_back(&row);
        if (isRunning(&row.candidate->first()) == isUnderWay) shown = &row;
    }
    Headline headline = figuresOf(*shown->candidate, *repeatsOf(shown->candidate->first(), selection).back());
    if (shown->baseline != nullptr) addSpeedup(headline, *shown, compared, options);
    return headline;
}

std::string addVerdicts(figure::Figure& figure, Selection& selection) {
    std::unordered_map<const Run*, const Row*> rowOf;
    for (const Row& row : selection.comparison().rows) rowOf[&row.candidate->first()] = &row;
    std::set<std::string> baselines;
    for (figure::Panel& panel : figure.panels) {
        const std::vector<figure::Facet>& facets = selection.facets().all();
        const auto facet = std::ranges::find(facets, oneLine(panel.title),
                                             [](const figure::Facet& each) { return oneLine(each.title); });
        if (facet == facets.end()) continue;
        bool isAnyRunning = false;
        for (const figure::Facet::Member& member : facet->members) {
            for (const Run* run : member.candidate->runs) {
                isAnyRunning = isAnyRunning || isRunning(run);
                if (!rowOf.contains(run) || rowOf.at(run)->baseline == nullptr) continue;
                const Row& row = *rowOf.at(run);
                baselines.insert(row.baselineLabel);
                panel.notes.push_back({(facet->members.size() > 2 ? member.series.name + " " : "") +
                                           compare::shortVerdict(row, selection.options()),
                                       compare::toneOf(row)});
            }
        }
        if (isAnyRunning) panel.notes.insert(panel.notes.begin(), {"running…"});
    }
    if (baselines.empty()) return {};
    return "Verdicts are against " + (baselines.size() == 1 ? *baselines.begin() : "each group's baseline") + ".";
}

}  // namespace gfnprof::ui
