#include "app/trace_query.h"

#include "app/terminal.h"
#include "config/option.h"
#include "report/profile_tables.h"

namespace gfnprof::app {
namespace {

std::string choiceAmong(const char* key, const std::vector<config::Choice>& choices, const std::string& word) {
    return toText(config::Option::choice({key}, "", choices, "").parse(word));
}

std::optional<std::int64_t> wholeNumberOf(const char* key, const std::string& word) {
    if (word.empty()) return std::nullopt;
    return std::get<std::int64_t>(config::Option::integer({key}, "", 0, 1e15, "").parse(word));
}

}  // namespace

TraceQuery::TraceQuery(const TraceFlags& flags)
    : report::JobQuery{.step = wholeNumberOf("step", flags.step), .rank = wholeNumberOf("rank", flags.rank)},
      deviceTime(choiceAmong("time", {{"cpu"}, {"gpu"}}, flags.time) == "gpu"),
      top(std::get<std::int64_t>(config::Option::integer({"top"}, "", 0, 1e9, "").parse(flags.top))),
      extension(requireExtension("--out", flags.out, {".png", ".pdf", ".svg", ".json", ".csv", ".md", ".tex"})) {
    std::vector<config::Choice> names;
    names.reserve(report::kGroupings.size());
    for (const report::GroupingName& each : report::kGroupings) names.push_back({each.name});
    names.insert(names.end(), {{"function"}, {"line"}});
    const std::string chosen = choiceAmong("group_by", names, flags.groupBy);
    if (chosen == "function" || chosen == "line") {
        codeUnit = chosen == "line" ? trace::CodeUnit::Line : trace::CodeUnit::Function;
    } else {
        grouping = std::ranges::find(report::kGroupings, chosen, &report::GroupingName::name)->grouping;
    }
    if (!flags.view.empty()) {
        const std::vector<config::Choice> views{{"operators"}, {"kernels"}, {"products"},
                                                {"gpus"},      {"idle"},    {"ranks"}};
        const std::string name = choiceAmong("view", views, flags.view);
        view = static_cast<TraceView>(std::ranges::find(views, name, &config::Choice::name) - views.begin());
    }
    if (view != TraceView::Operators && chosen != "name")
        throw config::UsageError("--group-by is for the operators, and not for --view " + flags.view + ".");
    if (flags.allCode && (!codeUnit || !flags.other.empty()))
        throw config::UsageError("--all-code needs --group-by function or line, and no --diff.");
    if (flags.other.empty()) return;
    if (grouping == trace::Grouping::Shape || grouping == trace::Grouping::Stack)
        throw config::UsageError("--diff compares by name, module, phase, function or line, and not by " + chosen +
                                 ".");
    if (view != TraceView::Operators && view != TraceView::Kernels)
        throw config::UsageError("--diff compares operators or kernels, and not " + flags.view + ".");
}

}  // namespace gfnprof::app
