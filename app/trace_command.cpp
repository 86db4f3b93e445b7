#include <iostream>
#include <memory>

#include "app/commands.h"
#include "app/gui.h"
#include "app/terminal.h"
#include "app/trace_query.h"
#include "compare/code_shares.h"
#include "figure/trace_figures.h"
#include "report/code_report.h"
#include "report/gpu_tables.h"
#include "report/profile_tables.h"
#include "report/table_formats.h"
#include "trace/reader.h"

namespace gfnprof::app {
namespace {

/// Of each GPU table that stands above the operators.
constexpr std::size_t kRowsInOverview = 6;

void requireData(const TraceReport& result, const TraceQuery& query, const std::string& name) {
    const bool isOfGpu = query.view != TraceView::Operators && query.view != TraceView::Ranks;
    if ((query.deviceTime || isOfGpu) && result.gpus.empty())
        throw std::runtime_error(name + " has no GPU time" + (query.step ? " in that step." : "."));
    if (query.view == TraceView::Products && result.kernels.products.empty())
        throw std::runtime_error(name + " has no matrix products with shapes. Record it with record_shapes.");
    if (query.view == TraceView::Ranks && result.ranks.empty())
        throw std::runtime_error(name + " is of one process. Give the traces of all ranks, or their folder.");
}

TraceReport examineTraces(const std::vector<std::filesystem::path>& files, const std::string& name,
                          const TraceQuery& query) {
    const trace::Job job = trace::readJob(files);
    for (const std::string& repair : report::describeRepairs(job.repairs))
        std::cerr << "gfnprof: repaired in " << report::printable(name) << ": " << report::printable(repair) << '\n';
    TraceReport result = report::reportOfJob(job, query, name);
    requireData(result, query, name);
    if (query.deviceTime)
        std::ranges::stable_sort(result.table.operators, std::greater{}, &trace::Operator::selfDeviceUs);
    if (const std::string advice = report::groupingAdvice(result.table.operators, query.grouping); !advice.empty())
        std::cerr << "gfnprof: " << advice << '\n';
    return result;
}

struct Examined {
    TraceReport report;
    double meanMs = kNaN;  ///< Of an iteration: as it was timed, or else as it was recorded.
};

/// Each name is a file, a folder or the id of a run.
Examined examine(const std::vector<std::string>& names, const TraceQuery& query, const Library& library) {
    const std::string name = text::join(names, ", ");
    Run run;
    std::vector<std::filesystem::path> files;
    for (const std::string& each : names) {
        if (!library.contains(each)) {
            files.emplace_back(each);
            continue;
        }
        run = library.load(each);
        const std::vector<std::filesystem::path> traces = library.tracesOf(run);
        const bool hasSamples = run.code() != nullptr && !query.step;
        const bool samplesSuffice = hasSamples && query.codeUnit && names.size() == 1;
        if (traces.empty() && !samplesSuffice) {
            throw std::runtime_error(
                "The run " + each + " has no trace. " +
                (hasSamples ? "--group-by line shows its samples." : "Run it again with --profile."));
        }
        files.insert(files.end(), traces.begin(), traces.end());
    }
    if (names.size() > 1) run = {};
    const bool isSampled = run.code() != nullptr && !query.step;
    TraceReport result = files.empty() ? TraceReport() : examineTraces(files, name, query);
    if (isSampled) result.code = *run.code();
    if (query.codeUnit && result.code.stacks.empty()) {
        throw std::runtime_error(name + " has no stacks. " +
                                 (run.isScript() && !query.step
                                      ? "Its profiling pass ended before the first sample, so raise --n-iterations."
                                      : "Record it with with_stack, or run the script with --script."));
    }
    if (query.codeUnit == trace::CodeUnit::Line && result.code.samples == 0)
        throw std::runtime_error(
            "A trace knows only functions. For lines, run the script with --script and --profile.");
    if (result.ranks.empty()) report::lead(result.findings, report::codeFindings(result.code, &run));
    const double meanMs = isSampled ? run.summary.meanMs : result.code.totalMs();
    return {std::move(result), meanMs};
}

std::string describeSums(const TraceReport& result, const TraceQuery& query) {
    std::string ranks;
    if (query.rank) ranks = "Only rank " + std::to_string(*query.rank) + ".";
    if (!query.rank && !result.ranks.empty())
        ranks = "The steps of " + text::counted(std::ssize(result.ranks), "rank") + " are added up.";
    return text::sentences({report::describeSteps(result.table.steps), ranks});
}

report::Table tableOf(const TraceReport& result, const TraceQuery& query, TraceView view, bool allCode) {
    if (view == TraceView::Gpus) return report::gpuTable(result.gpus);
    if (view == TraceView::Idle) return report::idleTable(result.gpus);
    if (view == TraceView::Ranks) return report::rankTable(result.ranks, result.gpusOfRanks);
    const trace::CodeProfile& code = result.code;
    report::Table table;
    if (query.codeUnit) {
        table = report::codeTable(trace::codeCosts(code, *query.codeUnit, !allCode && code.hasOwnCode()),
                                  *query.codeUnit, code.totalMs());
        table.caption = report::describeCode(code);
        if (!result.ranks.empty()) {
            const std::int64_t rank = query.rank.value_or(result.ranks[report::leadingRank(result.ranks)].rank);
            table.caption += " Only rank " + std::to_string(rank) + ".";
        }
        return table;
    }
    if (view == TraceView::Operators) table = report::operatorTable(result.table, query.grouping);
    if (view == TraceView::Kernels) table = report::kernelTable(result.kernels.kernels, result.table.steps);
    if (view == TraceView::Products) table = report::productTable(result.kernels.products);
    table.caption = describeSums(result, query);
    return table;
}

/// The findings, and unless a view was asked for, the top of the tables of ranks and GPUs.
void printOverview(std::ostream& screen, const TraceReport& result, const TraceQuery& query, bool hasTables) {
    for (const report::Finding& finding : result.findings) screen << report::printable(finding.sentences()) << '\n';
    screen << '\n';
    if (!hasTables) return;
    const auto print = [&](const report::Table& table) { screen << report::toPlainText(table) << '\n'; };
    if (!result.ranks.empty()) print(report::rankTable(result.ranks, result.gpusOfRanks));
    if (result.gpus.empty()) return;
    if (result.ranks.empty()) print(report::gpuTable(result.gpus));
    print(tableOf(result, query, TraceView::Kernels, false)
              .only({"Kernel", "Launched by", "Share %", "Total ms", "Calls", "Mean µs", "TFLOP/s"})
              .top(kRowsInOverview));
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
    result.diff->kernels =
        trace::diffKernels(result.kernels.times(), result.table.steps, other.report.kernels.times(), theirs.steps);
    const bool isOfKernels = query.view == TraceView::Kernels;
    const std::vector<trace::Difference>& rows = isOfKernels ? result.diff->kernels : result.diff->rows;
    report::Table table = isOfKernels ? report::kernelDiffTable(rows) : report::diffTable(rows, query.deviceTime);
    table.caption = report::describeDiff(rows, isOfKernels || query.deviceTime, result.table.steps, theirs.steps);
    return table;
}

std::string titleOf(const std::vector<std::string>& files) {
    const std::filesystem::path first = std::filesystem::absolute(files.front()).lexically_normal();
    return (first.has_filename() ? first : first.parent_path()).filename().string() +
           (files.size() > 1 ? " and " + std::to_string(files.size() - 1) + " more" : "");
}

int showTrace(const TraceFlags& flags, const Library& library) {
    const TraceQuery query(flags);
    requireNotAnInput({flags.out, flags.jsonFile}, flags.files);
    requireNotAnInput({flags.out, flags.jsonFile}, {flags.other});
    Examined examined = examine(flags.files, query, library);
    const TraceReport& result = examined.report;
    report::Table table = tableOf(result, query, query.view, flags.allCode);
    std::string title = titleOf(flags.files);
    if (!flags.other.empty()) {
        table = addDiff(examined, examine({flags.other}, query, library), query);
        title += " → " + titleOf({flags.other});
    }
    const report::Table top = query.top > 0 ? table.top(static_cast<std::size_t>(query.top)) : table;

    std::ostream& screen = flags.jsonFile == "-" ? std::cerr : std::cout;
    if (!result.diff) printOverview(screen, result, query, flags.view.empty() && !query.codeUnit);
    screen << report::toPlainText(report::mainColumns(top)) << top.rows.size() << " of " << table.rows.size()
           << " rows. " << table.caption << '\n';
    if (!flags.jsonFile.empty()) writeOutput(flags.jsonFile, encodeTraceReport(result));
    if (query.extension == ".json") writeOutput(flags.out, encodeTraceReport(result));
    if (isFigureExtension(query.extension)) {
        figure::Figure drawn = figure::tableFigure(title, table, top.rows.size());
        if (query.view == TraceView::Gpus) drawn = figure::gpuFigure(title, result.gpus);
        if (query.view == TraceView::Ranks) drawn = figure::rankFigure(title, result.ranks);
        writeFigure(drawn, flags.out);
    }
    // A spreadsheet has room for all rows, and a page has not.
    const report::Table forPage = query.extension == ".tex" ? report::mainColumns(top) : top;
    if (const auto text = report::toFormat(query.extension == ".csv" ? table : forPage, query.extension))
        writeOutput(flags.out, *text);
    return kDone;
}

}  // namespace

Command addTraceCommand(CLI::App& program) {
    CLI::App* command = program.add_subcommand("trace", "Show where the time goes in any PyTorch trace");
    const auto flags = std::make_shared<TraceFlags>();
    command
        ->add_option("FILE", flags->files,
                     "Chrome traces, archives or folders of them, or ids of profiled runs, all of one job")
        ->type_name("")
        ->required();
    command->add_option("--diff", flags->other, "Show what differs per step in this trace, with FILE as the base")
        ->type_name("OTHER");
    command
        ->add_option("--view", flags->view, "The table: operators, kernels, products, gpus, idle or ranks [operators]")
        ->type_name("NAME");
    command
        ->add_option("--group-by", flags->groupBy,
                     "name, shape, module, stack or phase; or your own code by function or line [name]")
        ->type_name("NAME");
    command->add_flag("--all-code", flags->allCode, "With those two, show the libraries' code as well");
    command->add_option("--time", flags->time, "Order and compare by the self time of the cpu or the gpu [cpu]")
        ->type_name("NAME");
    command->add_option("--step", flags->step, "Only the step of this number")->type_name("N");
    command->add_option("--rank", flags->rank, "Only this rank; otherwise the tables add up all")->type_name("N");
    command->add_option("--top", flags->top, "Rows to show; 0 is all. JSON and CSV always have all [20]")
        ->type_name("N");
    command->add_option("--out", flags->out, "Write the table as .png, .pdf, .svg, .json, .csv, .md or .tex")
        ->type_name("FILE");
    command->add_option("--json", flags->jsonFile, "Write the result there; - puts it alone on stdout")
        ->type_name("FILE");
    return {command, [flags](const Library& library) { return showTrace(*flags, library); }};
}

}  // namespace gfnprof::app
