#include <iostream>
#include <memory>

#include "app/commands.h"
#include "app/gui.h"
#include "app/terminal.h"
#include "compare/code_shares.h"
#include "config/option.h"
#include "report/code_report.h"
#include "report/findings.h"
#include "report/profile_tables.h"
#include "report/table_formats.h"
#include "report/trace_report.h"
#include "trace/reader.h"

namespace gfnprof::app {
namespace {

struct TraceFlags {
    std::string file;
    std::string other;
    std::string jsonFile;
    std::string out;
    std::string groupBy = "name";
    std::string time = "cpu";
    std::string top = "20";
    std::string step;
    bool allCode = false;
};

/// The flags, checked before any file is read.
struct TraceQuery {
    explicit TraceQuery(const TraceFlags& flags)
        : deviceTime(toText(config::Option::choice({"time"}, "", {{"cpu"}, {"gpu"}}, "").parse(flags.time)) == "gpu"),
          top(std::get<std::int64_t>(config::Option::integer({"top"}, "", 0, 1e9, "").parse(flags.top))),
          extension(requireExtension("--out", flags.out, {".png", ".pdf", ".svg", ".json", ".csv", ".md", ".tex"})) {
        std::vector<config::Choice> names;
        names.reserve(report::kGroupings.size());
        for (const report::GroupingName& each : report::kGroupings) names.push_back({each.name});
        names.insert(names.end(), {{"function"}, {"line"}});
        const std::string chosen = toText(config::Option::choice({"group_by"}, "", names, "").parse(flags.groupBy));
        if (chosen == "function" || chosen == "line") {
            codeUnit = chosen == "line" ? trace::CodeUnit::Line : trace::CodeUnit::Function;
        } else {
            grouping = std::ranges::find(report::kGroupings, chosen, &report::GroupingName::name)->grouping;
        }
        if (flags.allCode && (!codeUnit || !flags.other.empty()))
            throw config::UsageError("--all-code needs --group-by function or line, and no --diff.");
        if (!flags.other.empty() && (grouping == trace::Grouping::Shape || grouping == trace::Grouping::Stack))
            throw config::UsageError("--diff compares by name, module, phase, function or line, and not by " + chosen +
                                     ".");
        if (!flags.step.empty())
            step = std::get<std::int64_t>(config::Option::integer({"step"}, "", 0, 1e15, "").parse(flags.step));
    }

    bool deviceTime;
    std::int64_t top;
    std::string extension;
    trace::Grouping grouping{};
    std::optional<trace::CodeUnit> codeUnit;  ///< Is set if the table is of code, and not of operators.
    std::optional<std::int64_t> step;
};

trace::Range rangeOf(const trace::Trace& trace, const std::string& name, std::optional<std::int64_t> number) {
    if (!number) return {};
    const auto step = std::ranges::find(trace.steps, *number, &trace::Step::number);
    if (step != trace.steps.end()) return step->range;
    std::string recorded;
    for (std::size_t index = 0; index < trace.steps.size(); ++index) {
        const std::int64_t each = trace.steps[index].number;
        const bool follows = index > 0 && trace.steps[index - 1].number == each - 1;
        const bool goesOn = index + 1 < trace.steps.size() && trace.steps[index + 1].number == each + 1;
        if (!follows) recorded += (index > 0 ? ", " : "steps ") + std::to_string(each);
        if (follows && !goesOn) recorded += " to " + std::to_string(each);
    }
    throw std::runtime_error(name + " has no step " + std::to_string(*number) + ". It has " +
                             (recorded.empty() ? "none" : recorded) + ".");
}

TraceReport examineTrace(const std::vector<std::filesystem::path>& files, const std::string& name,
                         const TraceQuery& query) {
    const trace::Trace trace = trace::readTrace(files);
    for (const std::string& repair : report::describeRepairs(trace.repairs))
        std::cerr << "gfnprof: repaired in " << report::printable(name) << ": " << repair << '\n';
    if (query.deviceTime && !trace.has(trace::Track::Type::Stream))
        throw std::runtime_error(name + " has no GPU time.");
    const trace::Range range = rangeOf(trace, name, query.step);
    TraceReport result{{trace::operatorTable(trace, query.grouping, range), trace.stepsIn(range)}, trace.repairs};
    result.findings =
        report::findings(trace, range, query.grouping == trace::Grouping::Name ? &result.table.operators : nullptr);
    if (query.deviceTime)
        std::ranges::stable_sort(result.table.operators, std::greater{}, &trace::Operator::selfDeviceUs);
    if (const std::string advice = report::groupingAdvice(result.table.operators, query.grouping); !advice.empty())
        std::cerr << "gfnprof: " << advice << '\n';
    result.code = trace::codeOf(trace, range);
    return result;
}

struct Examined {
    TraceReport report;
    double meanMs = kNaN;  ///< Of an iteration: as it was timed, or else as it was recorded.
};

Examined examine(const std::string& name, const TraceQuery& query, const Library& library) {
    const bool isRun = library.contains(name);
    const Run run = isRun ? library.load(name) : Run();
    const std::vector files = isRun ? library.tracesOf(run) : std::vector<std::filesystem::path>{name};
    const bool isSampled = run.code() != nullptr && !query.step;
    if (files.empty() && !(isSampled && query.codeUnit)) {
        throw std::runtime_error("The run " + name + " has no trace. " +
                                 (isSampled ? "--group-by line shows its samples." : "Run it again with --profile."));
    }
    TraceReport result = files.empty() ? TraceReport() : examineTrace(files, name, query);
    if (isSampled) result.code = *run.code();
    if (query.codeUnit && result.code.stacks.empty())
        throw std::runtime_error(name + " has no stacks. Record it with with_stack, or run the script with --script.");
    if (query.codeUnit == trace::CodeUnit::Line && result.code.samples == 0)
        throw std::runtime_error(
            "A trace knows only functions. For lines, run the script with --script and --profile.");
    const std::vector<std::string> leading = report::codeFindings(result.code, &run);
    result.findings.insert(result.findings.begin(), leading.begin(), leading.end());
    const double meanMs = isSampled ? run.summary.meanMs : result.code.totalMs();
    return {std::move(result), meanMs};
}

report::Table tableOf(const TraceReport& result, const TraceQuery& query, bool allCode) {
    const trace::CodeProfile& code = result.code;
    report::Table table =
        query.codeUnit ? report::codeTable(trace::codeCosts(code, *query.codeUnit, !allCode && code.hasOwnCode()),
                                           *query.codeUnit, code.totalMs())
                       : report::operatorTable(result.table, query.grouping);
    table.caption = query.codeUnit ? report::describeCode(code) : report::describeSteps(result.table.steps);
    return table;
}

/// Adds the differences to the base's report, and gives their table.
report::Table addDiff(Examined& base, const Examined& other, const TraceQuery& query) {
    TraceReport& result = base.report;
    if (query.codeUnit) {
        const compare::CodeDiff diff =
            compare::diffCode({&result.code, base.meanMs}, {&other.report.code, other.meanMs}, *query.codeUnit);
        result.diff = {diff.rows, false, other.report.repairs};
        return diff.table;
    }
    const trace::StepTable& theirs = other.report.table;
    result.diff = {trace::diffTables(result.table, theirs, query.deviceTime), query.deviceTime, other.report.repairs};
    report::Table table = report::diffTable(result.diff->rows, query.deviceTime);
    table.caption = report::describeDiff(result.diff->rows, query.deviceTime, result.table.steps, theirs.steps);
    return table;
}

int showTrace(const TraceFlags& flags, const Library& library) {
    const TraceQuery query(flags);
    requireNotAnInput({flags.out, flags.jsonFile}, {flags.file, flags.other});
    Examined examined = examine(flags.file, query, library);
    const TraceReport& result = examined.report;
    report::Table table = tableOf(result, query, flags.allCode);
    std::string title = std::filesystem::path(flags.file).filename();
    if (!flags.other.empty()) {
        table = addDiff(examined, examine(flags.other, query, library), query);
        title += " → " + std::filesystem::path(flags.other).filename().string();
    }
    const report::Table top = query.top > 0 ? table.top(static_cast<std::size_t>(query.top)) : table;

    std::ostream& screen = flags.jsonFile == "-" ? std::cerr : std::cout;
    for (const std::string& finding : result.findings) screen << (result.diff ? "" : report::printable(finding) + "\n");
    screen << (result.diff ? "" : "\n") << report::toPlainText(report::mainColumns(top)) << top.rows.size() << " of "
           << table.rows.size() << " rows. " << table.caption << '\n';
    if (!flags.jsonFile.empty()) writeOutput(flags.jsonFile, encodeTraceReport(result));
    if (query.extension == ".json") writeOutput(flags.out, encodeTraceReport(result));
    if (isFigureExtension(query.extension)) writeFigure(figure::tableFigure(title, table, top.rows.size()), flags.out);
    // A spreadsheet has room for all rows, and a page has not.
    const report::Table forPage = query.extension == ".tex" ? report::mainColumns(top) : top;
    if (const auto text = report::toFormat(query.extension == ".csv" ? table : forPage, query.extension))
        writeOutput(flags.out, *text);
    return kDone;
}

}  // namespace

Command addTraceCommand(CLI::App& program) {
    CLI::App* command = program.add_subcommand("trace", "Show the operator table of any PyTorch trace");
    const auto flags = std::make_shared<TraceFlags>();
    command->add_option("FILE", flags->file, "A Chrome trace, plain or gzipped, or the id of a profiled run")
        ->type_name("")
        ->required();
    command->add_option("--diff", flags->other, "Show what differs per step in this trace, with FILE as the base")
        ->type_name("OTHER");
    command
        ->add_option("--group-by", flags->groupBy,
                     "name, shape, module, stack or phase; or your own code by function or line [name]")
        ->type_name("NAME");
    command->add_flag("--all-code", flags->allCode, "With those two, show the libraries' code as well");
    command->add_option("--time", flags->time, "Order and compare by the self time of the cpu or the gpu [cpu]")
        ->type_name("NAME");
    command->add_option("--step", flags->step, "Only the step of this number")->type_name("N");
    command->add_option("--top", flags->top, "Rows to show; 0 is all. JSON and CSV always have all [20]")
        ->type_name("N");
    command->add_option("--out", flags->out, "Write the table as .png, .pdf, .svg, .json, .csv, .md or .tex")
        ->type_name("FILE");
    command->add_option("--json", flags->jsonFile, "Write the result there; - puts it alone on stdout")
        ->type_name("FILE");
    return {command, [flags](const Library& library) { return showTrace(*flags, library); }};
}

}  // namespace gfnprof::app
