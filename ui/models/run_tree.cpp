#include "models/run_tree.h"

#include <QCollator>
#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "compare/baseline.h"
#include "compare/verdict.h"
#include "config/options.h"
#include "config/same_case.h"
#include "report/labels.h"
#include "report/sweep_names.h"

namespace gfnprof::ui {
namespace {

constexpr qsizetype kMinuteLength = 16;

QString describeStates(const compare::Runs& runs) {
    if (runs.size() == 1)
        return oneLine(runs[0]->stateText() + (runs[0]->reason.empty() ? "" : ": " + runs[0]->reason));
    std::vector<compare::Runs> byState = compare::splitBy(runs, [](const Run* run) { return run->stateText(); });
    // What needs attention comes first, where it is not cut off.
    std::ranges::stable_partition(byState,
                                  [](const compare::Runs& alike) { return alike[0]->status != Status::Completed; });
    QStringList parts;
    for (const compare::Runs& alike : byState)
        parts << qt(text::grouped(std::ssize(alike)) + " " + alike[0]->stateText());
    return parts.join(", ");
}

RunNode nodeOf(const std::string& name, RunSnapshot runs) {
    RunNode node{.key = runs.runs.front()->id, .runs = std::move(runs)};
    node.cells[RunNode::Name] = oneLine(name);
    node.cells[RunNode::State] = describeStates(node.runs.pointers());
    node.cells[RunNode::Started] = qt(localTime(node.runs.runs.front()->started)).left(kMinuteLength);
    return node;
}

void setMedian(RunNode& node, double medianMs) {
    node.medianMs = medianMs;
    node.cells[RunNode::MedianMs] = number(medianMs);
}

QString describeOptions(const Run& run) {
    const Value* device = run.config.find(opt::device);
    const bool isUsual = device == nullptr || toText(*device) == "cpu" || toText(*device) == "auto";
    return oneLine(text::sentences({isUsual ? "" : config::display(opt::device, *device), tagsAndOptions(run)}));
}

/// Runs of other programs share only their day, so one is set against another only if that is its eager twin.
bool isMeantAsComparison(const compare::Row& row) {
    const Run& run = row.candidate->first();
    return run.settings.has(opt::sweep) ||
           (row.baseline != nullptr &&
            config::caseIdentity(eagerConfig(run)) == config::caseIdentity(row.baseline->first().config));
}

void addFigures(RunNode& node, const compare::Row& row, const compare::Comparison& comparison) {
    setMedian(node, row.candidate->medianMs().value);
    if (comparison.rows.size() < 2 || !isMeantAsComparison(row)) return;
    node.speedup = row.speedup.typical.value;
    node.tone = compare::toneOf(row);
    node.cells[RunNode::Verdict] = withTone(qt(compare::shortVerdict(row, comparison.options)), node.tone);
    if (row.baseline == nullptr) return;
    const std::string interval = compare::shortInterval(row, comparison.options);
    node.verdictHelp = qt("Against " + row.baselineLabel + (interval.empty() ? "" : ", 95% interval " + interval));
}

RunNode caseNode(const std::string& name, RunSnapshot runs) {
    RunNode node = nodeOf(name, std::move(runs));
    const std::vector<std::shared_ptr<const Run>>& repeats = node.runs.runs;
    node.cells[RunNode::Options] = describeOptions(*repeats.front());
    setMedian(node, repeats.size() == 1 ? repeats.front()->summary.medianMs : kNaN);
    if (repeats.size() == 1) return node;
    for (const std::shared_ptr<const Run>& run : repeats) {
        const std::string place = "repeat " + std::to_string(node.children.size() + 1);
        RunNode& repeat = node.children.emplace_back(
            nodeOf(run->notes.name.empty() ? place : place + " · " + run->notes.name, {{run}}));
        repeat.cells[RunNode::Options] = describeOptions(*run);
        setMedian(repeat, run->summary.medianMs);
    }
    return node;
}

std::vector<std::string> namesOf(const std::vector<compare::Case>& cases) {
    std::vector<std::string> names;
    names.reserve(cases.size());
    for (const compare::Case& each : cases)
        names.push_back(shortLabel(*compare::representatives(std::array{&each}).front()));
    if (std::set(names.begin(), names.end()).size() < names.size())
        std::ranges::transform(cases, names.begin(), &compare::Case::label);
    return names;
}

/// Numbers in names count as numbers, and what is missing counts as the least.
class NodeOrder {
public:
    explicit NodeOrder(const TreeOrder& order)
        : column_(order.column), isDescending_(order.isDescending), collator_(QLocale::English) {
        collator_.setNumericMode(true);
    }
    bool operator()(const RunNode& first, const RunNode& second) const {
        return isDescending_ ? isLess(second, first) : isLess(first, second);
    }

private:
    bool isLess(const RunNode& left, const RunNode& right) const {
        if (column_ == RunNode::MedianMs) return std::fmax(0, left.medianMs) < std::fmax(0, right.medianMs);
        if (column_ == RunNode::Verdict) return std::fmax(0, left.speedup) < std::fmax(0, right.speedup);
        if (column_ == RunNode::Started) return left.runs.runs.front()->started < right.runs.runs.front()->started;
        return collator_(left.cells.at(column_), right.cells.at(column_));
    }

    int column_;
    bool isDescending_;
    QCollator collator_;
};

}  // namespace

RunNode sweepNode(const std::string& name, RunSnapshot runs, bool withVerdicts) {
    const compare::Runs all = runs.pointers();
    compare::Runs ended = withVerdicts ? all : compare::Runs();
    std::erase_if(ended, [](const Run* run) { return run->status == Status::Running; });
    const compare::Comparison comparison = compare::compareRuns(ended, {.prefersEager = true});
    const std::vector<compare::Case> cases =
        comparison.used.size() == all.size() ? *comparison.cases : compare::casesOf(all);
    RunNode sweep = nodeOf(name + " · " + text::counted(std::ssize(cases), "case"), std::move(runs));
    sweep.key = sweepKey(*all.front());
    sweep.cells[RunNode::Options] = oneLine(sharedLabel(all));

    std::unordered_map<const Run*, const compare::Row*> rowOf;
    for (const compare::Row& row : comparison.rows) rowOf[&row.candidate->first()] = &row;
    std::unordered_map<const Run*, std::shared_ptr<const Run>> owners;
    for (const std::shared_ptr<const Run>& run : sweep.runs.runs) owners[run.get()] = run;

    const std::vector<std::string> names = namesOf(cases);
    for (const compare::Case& each : cases) {
        RunSnapshot repeats;
        for (const Run* run : each.runs) repeats.runs.push_back(owners.at(run));
        RunNode& node = sweep.children.emplace_back(caseNode(names[sweep.children.size()], std::move(repeats)));
        for (const Run* run : each.runs) {
            if (rowOf.contains(run)) addFigures(node, *rowOf.at(run), comparison);
        }
    }
    return sweep;
}

RunNode withRunsOnly(const RunNode& sweep, const std::function<bool(const Run&)>& isKept) {
    const auto thin = [&](RunNode& node) {
        std::erase_if(node.runs.runs, [&](const std::shared_ptr<const Run>& run) { return !isKept(*run); });
        std::erase_if(node.children, [](const RunNode& child) { return child.runs.runs.empty(); });
    };
    RunNode kept = sweep;
    for (RunNode& each : kept.children) {
        std::ranges::for_each(each.children, thin);
        thin(each);
    }
    thin(kept);
    return kept;
}

void sortSweeps(std::vector<SharedNode>& sweeps, const TreeOrder& order) {
    const NodeOrder ofSweeps(order.column == RunNode::Name || order.column == RunNode::Started ? order : TreeOrder());
    std::ranges::sort(sweeps, ofSweeps, [](const SharedNode& sweep) -> const RunNode& { return *sweep; });
    if (order.column == RunNode::Started) return;
    const NodeOrder ofCases(order);
    for (SharedNode& sweep : sweeps) {
        const auto sorted = std::make_shared<RunNode>(*sweep);
        std::ranges::stable_sort(sorted->children, ofCases);
        sweep = sorted;
    }
}

}  // namespace gfnprof::ui
