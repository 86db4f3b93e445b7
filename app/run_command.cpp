#include <iostream>
#include <memory>

#include "app/commands.h"
#include "app/gui.h"
#include "app/option_flags.h"
#include "app/slurm_commands.h"
#include "app/terminal.h"
#include "app/watched_sweep.h"
#include "base/files.h"
#include "base/text.h"
#include "compare/explain.h"
#include "compare/output.h"
#include "compare/verdict.h"
#include "config/options.h"
#include "record/sweep_file.h"
#include "report/code_report.h"
#include "sweep/naming.h"
#include "sweep/scripts.h"

namespace gfnprof::app {
namespace {

/// train_with_compile.py has these flags. Here each has one value, and lets its command lines be pasted.
const std::vector<config::Option>& fixedOptions() {
    using config::Option;
    static const std::vector<Option> all{
        Option::toggle({"ring_directed", true}, "", "Graphs are always directed"),
        Option::toggle({"ring_use_gnn", true}, "", "The policy is always a GNN"),
        Option::integer({"ring_num_edge_classes", 1}, "", 1, 1, "There is always one")};
    return all;
}

struct RunFlags {
    config::Words fixed;
    config::Words words;
    std::string jsonFile;
    std::string configFile;
    std::string fromRun;
    std::string saveConfig;
    std::string figureFile;
    bool skipPlot = false;
    SlurmFlags slurm;
};

/// Opening a file must never execute anything that it names.
void requireTypedScript(const config::Request& request, const config::Words& typed) {
    if (!request.has(opt::script)) return;
    const auto isTyped = [&](TextKey key) { return !typed.at(std::string(key)).empty(); };
    const std::vector<Value> folder = request.valuesOf(config::option(opt::scriptFolder));
    std::error_code ignored;
    const bool isHere = folder.empty() || std::filesystem::equivalent(toText(folder.front()), ".", ignored);
    if (isTyped(opt::script) && (isHere || isTyped(opt::scriptFolder))) return;
    throw config::UsageError("These options name a script, which only the command line may do. To run it, add: " +
                             scriptFlags(request));
}

config::Request requestFrom(const RunFlags& flags, const Library& library) {
    for (const config::Option& option : fixedOptions()) {
        for (const std::string& word : flags.fixed.at(option.key)) {
            if (option.parse(word) != option.initial)
                throw config::UsageError(option.flag() + ": '" + word + "' is not allowed. " + option.help + ".");
        }
    }
    if (!flags.fromRun.empty() && !flags.words.at(std::string(opt::preset)).empty())
        throw config::UsageError("--from-run sets every option, so --preset would have no effect. Give one of them.");
    config::Request request = flags.fromRun.empty() ? config::Request() : requestFor(library.load(flags.fromRun));
    if (!flags.configFile.empty()) {
        for (const auto& [key, words] : readSweepFile(flags.configFile).words()) request.set(key, words);
    }
    applyFlags(flags.words, request);
    request = completeFromLibrary(request, library);
    requireTypedScript(request, flags.words);
    return request;
}

void showVerdicts(std::span<const Run* const> runs, std::ostream& screen) {
    const compare::Comparison comparison = compare::compareRuns(runs);
    std::string lines;
    for (const compare::Row& row : comparison.rows) {
        if (row.baseline == nullptr) continue;
        lines += printable(compare::verdictInGroup(row, comparison.options)) + "\n";
        for (const std::string& sentence : compare::explanationByCode(row, comparison.options))
            lines += "  " + printable(sentence) + "\n";
    }
    screen << (lines.empty() ? "" : "\n") << lines << std::flush;
}

/// With several cases, the comparison names the lines in which they differ.
void showHottestLines(std::span<const Run* const> runs, std::ostream& screen) {
    const auto sampled = std::ranges::find_if(runs, &Run::code);
    if (sampled == runs.end() || compare::casesOf(runs).size() > 1) return;
    const trace::CodeProfile& code = *(*sampled)->code();
    const auto lines = trace::codeCosts(code, trace::CodeUnit::Line, code.hasOwnCode());
    const auto rows = static_cast<std::size_t>((*sampled)->settings[opt::profileTableSize]);
    screen << '\n'
           << report::toPlainText(report::codeTable(lines, trace::CodeUnit::Line, code.totalMs()).top(rows))
           << report::describeCode(code) << (runs.size() > 1 ? " It is of " + printable((*sampled)->id) + "." : "")
           << '\n';
}

/// The last of what it printed has the traceback.
void showFailedScript(std::span<const Run* const> runs) {
    const auto failed =
        std::ranges::find_if(runs, [](const Run* run) { return run->isScript() && !run->output.empty(); });
    if (failed == runs.end()) return;
    const std::vector<std::string> lines = text::split((*failed)->output, '\n');
    for (const std::string& line : std::span(lines).last(std::min<std::size_t>(lines.size(), 40)))
        std::cerr << printable(line.substr(line.rfind('\r') + 1)) << '\n';
}

int runCases(const RunFlags& flags, const Library& library) {
    const config::Request request = requestFrom(flags, library);
    const TerminalLog terminalLog(request.logLevel("warning"));
    const bool quiet = request[opt::quiet];
    std::vector<config::Case> cases = request.cases();
    config::Request typed;
    applyFlags(flags.words, typed);
    // An earlier run's own options may well not apply to what is asked for now.
    for (const std::string& flag : (flags.fromRun.empty() ? request : typed).unusedFlags(cases)) {
        if (!quiet)
            std::cerr << "gfnprof: " << flag << " has no effect on these cases"
                      << (request.isForScript() ? "; the script's own arguments go inside the quotes of --script\n"
                                                : "\n");
    }
    flags.slurm.requireSense(!flags.jsonFile.empty() || !flags.figureFile.empty());
    if (!flags.saveConfig.empty()) {
        writeSweepFile(flags.saveConfig, request);
        std::cerr << "Saved a sweep of " << text::counted(std::ssize(cases), "run") << '\n';
        return kDone;
    }
    if (flags.slurm.submit) return submitToSlurm(flags.slurm, request, library);

    const bool draws = !flags.figureFile.empty() && !flags.skipPlot;
    if (draws) {
        requireExtension("--benchmark-output", flags.figureFile, {".png", ".pdf", ".svg"});
        requireFigures();
        requireWritable(flags.figureFile);
    }
    if (!flags.jsonFile.empty() && flags.jsonFile != "-") requireWritable(flags.jsonFile);

    cases = namedCases(request, library);
    claimRunId(request, cases, library);
    for (config::Case& toRun : cases) toRun.settings.set(opt::interface, "command line");

    const std::atomic<bool>& interrupted = catchInterrupts();
    int status = kDone;
    runWatched(cases, library, interrupted, !quiet, [&](const std::vector<Run>& runs, bool /*cameToEnd*/) {
        std::ostream& screen = flags.jsonFile == "-" ? std::cerr : std::cout;
        showFailedScript(pointersTo(runs));
        if (!quiet) {
            showRuns(pointersTo(runs), flags.jsonFile, Detail::Full);
            showHottestLines(pointersTo(runs), screen);
            showVerdicts(pointersTo(runs), screen);
        } else if (!flags.jsonFile.empty()) {
            writeOutput(flags.jsonFile, compare::encodeRuns(pointersTo(runs)));
        }
        status = statusOf(runs, interrupted);
        if (draws && !interrupted)
            writeFigure(figure::makeFigure({.kind = figure::Kind::Overview}, pointersTo(runs)), flags.figureFile);
    });
    return status;
}

}  // namespace

Command addRunCommand(CLI::App& program) {
    CLI::App* command = program.add_subcommand("run", "Train and time the product of all listed values");
    const auto flags = std::make_shared<RunFlags>();
    command->add_option("--json", flags->jsonFile, "Write the result there; - puts it alone on stdout")
        ->type_name("FILE");
    command->add_option("--config", flags->configFile, "Take options from a sweep's file; other flags override them")
        ->type_name("FILE");
    command->add_option("--from-run", flags->fromRun, "Take options from an earlier run; other flags override them")
        ->type_name("ID");
    command->add_option("--save-config", flags->saveConfig, "Write the options there, and run nothing")
        ->type_name("FILE");
    command
        ->add_option("--benchmark-output", flags->figureFile, "Draw the overview figure there, as .png, .pdf or .svg")
        ->type_name("FILE");
    command->add_flag("--skip-plot", flags->skipPlot, "Draw no figure, even if one is named");
    for (const config::Option& option : config::options()) addFlag(*command, option, flags->words);
    for (const config::Option& option : fixedOptions()) addFlag(*command, option, flags->fixed);
    flags->slurm.addTo(*command);
    command->footer(
        "A flag marked ... takes several values. Example:\n  gfnprof run --env hypergrid --loss tb subtb --compile "
        "eager step");
    return {command, [flags](const Library& library) { return runCases(*flags, library); }};
}

}  // namespace gfnprof::app
