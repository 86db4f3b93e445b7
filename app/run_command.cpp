#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <memory>

#include "app/commands.h"
#include "app/gui.h"
#include "app/terminal.h"
#include "config/options.h"
#include "config/text.h"
#include "record/files.h"
#include "record/sweep_file.h"
#include "sweep/progress.h"
#include "sweep/sweep.h"

namespace gfnprof::app {
namespace {

/// One line on stderr, if that is a terminal.
class ProgressBar {
public:
    explicit ProgressBar(std::size_t cases) : progress_(cases) {}

    void apply(const Event& event) {
        if (!visible_) return;
        progress_.apply(event);
        const auto now = std::chrono::steady_clock::now();
        if (std::holds_alternative<Iteration>(event) && now - drawn_ < std::chrono::milliseconds(100)) return;
        drawn_ = now;
        std::string line = "\r\033[K";
        if (!std::holds_alternative<Finished>(event)) {
            line += progress_.caseText() + " ";
            for (int cell = 0; cell < 20; ++cell) line += cell < 20 * progress_.fraction() ? "▓" : "░";
            line += " " + progress_.stageText();
        }
        std::cerr << line << std::flush;
    }

private:
    Progress progress_;
    bool visible_ = ::isatty(STDERR_FILENO) != 0;
    std::chrono::steady_clock::time_point drawn_;
};

std::string helpFor(const config::Option& option) {
    std::string help = option.help;
    if (!option.onlyWhen.empty() && option.group == config::Group::Model)
        help += " (" + text::join(option.onlyWhen.front().values, ", ") + ")";
    if (option.type == config::Type::Choice || option.type == config::Type::Device)
        help += "\nOne of: " + option.allowed();
    return option.initial ? help + " [" + toText(*option.initial) + "]" : help;
}

void addFlag(CLI::App& command, const config::Option& option, std::vector<std::string>& words) {
    const bool isSwitch = option.type == config::Type::Switch;
    const bool isNumber = option.type == config::Type::Integer || option.type == config::Type::Real;
    std::string shape = isNumber ? "N" : "NAME";
    if (isSwitch) shape = "[on|off]";
    if (option.type == config::Type::Text) shape = option.shape;
    // Every flag takes any number of words here, so that it is the option that says what is wrong with them.
    command
        .add_option(option.alias.empty() ? option.flag() : option.flag() + "," + option.alias, words, helpFor(option))
        ->expected(0, -1)
        ->default_str(isSwitch ? "on" : "")
        ->option_text(shape + (option.many ? " ..." : ""))
        ->group(config::title(option.group));
}

/// train_with_compile.py has these flags. Here each has one value, and lets its command lines be pasted.
const std::vector<config::Option>& fixedOptions() {
    using config::Option;
    static const std::vector<Option> all{Option::toggle("ring_directed", "", true, "Graphs are always directed"),
                                         Option::toggle("ring_use_gnn", "", true, "The policy is always a GNN"),
                                         Option::integer("ring_num_edge_classes", "", 1, 1, 1, "There is always one")};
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
};

config::Request requestFrom(const RunFlags& flags, const Library& library) {
    for (const config::Option& option : fixedOptions()) {
        for (const std::string& word : flags.fixed.at(option.key)) {
            if (option.parse(word) != option.initial)
                throw config::UsageError(option.flag() + ": '" + word + "' is not allowed. " + option.help + ".");
        }
    }
    config::Request request = flags.fromRun.empty() ? config::Request() : requestFor(library.load(flags.fromRun));
    if (!flags.configFile.empty()) {
        for (const auto& [key, words] : readSweepFile(flags.configFile).words()) request.set(key, words);
    }
    for (const auto& [key, words] : flags.words) {
        if (!words.empty()) request.set(key, words);
    }
    return request;
}

int runCases(const RunFlags& flags, const Library& library) {
    const config::Request request = requestFrom(flags, library);
    std::vector<config::Case> cases = request.cases();
    for (config::Case& each : cases) each.settings.set("interface", "command line");
    for (const std::string& flag : request.unusedFlags(cases)) {
        if (flags.fromRun.empty()) std::cerr << "gfnprof: " << flag << " has no effect on these cases\n";
    }
    if (!flags.saveConfig.empty()) {
        writeSweepFile(flags.saveConfig, request);
        std::cerr << "Saved a sweep of " << text::counted(std::ssize(cases), "run") << '\n';
        return kDone;
    }
    const bool draws = !flags.figureFile.empty() && !flags.skipPlot;
    if (draws) {
        requireExtension("--benchmark-output", flags.figureFile, {".png", ".pdf", ".svg"});
        requireFigures();
        requireWritable(flags.figureFile);
    }
    if (!flags.jsonFile.empty() && flags.jsonFile != "-") requireWritable(flags.jsonFile);

    const std::atomic<bool>& interrupted = catchInterrupts();
    std::vector<Run> runs;
    ProgressBar bar(cases.size());
    runSweep(cases, *makeBackend(), library, interrupted, [&](const Event& event) {
        if (std::holds_alternative<Started>(event)) runs.emplace_back();
        runs.back().apply(event);
        bar.apply(event);
    });
    showRuns(pointersTo(runs), flags.jsonFile, Detail::Full);
    if (interrupted) return kInterrupted;
    if (draws) writeFigure(figure::makeFigure({.kind = figure::Kind::Overview}, pointersTo(runs)), flags.figureFile);
    return std::ranges::count(runs, Status::Failed, &Run::status) > 0 ? kFailed : kDone;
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
    for (const config::Option& option : config::options()) addFlag(*command, option, flags->words[option.key]);
    for (const config::Option& option : fixedOptions()) addFlag(*command, option, flags->fixed[option.key]);
    command->footer(
        "A flag marked ... takes several values. Example:\n  gfnprof run --env hypergrid --loss tb subtb --compile "
        "eager step");
    return {command, [flags](const Library& library) { return runCases(*flags, library); }};
}

}  // namespace gfnprof::app
