// run --slurm, and the command that its tasks run.

#include "app/slurm_commands.h"

#include <csignal>
#include <iostream>
#include <memory>

#include "app/commands.h"
#include "app/terminal.h"
#include "app/watched_sweep.h"
#include "backends/python.h"
#include "base/text.h"
#include "config/options.h"
#include "sweep/naming.h"
#include "sweep/scripts.h"
#include "sweep/slurm.h"

namespace gfnprof::app {
namespace {

std::vector<std::string> splitKeys(const std::vector<std::string>& words) {
    std::vector<config::Choice> choices{{"repeat"}};
    for (const config::Option& option : config::options()) {
        if (option.many && option.role != config::Role::Shorthand)
            choices.push_back({option.key, "", "", option.flag().substr(2)});
    }
    std::vector<std::string> keys;
    const config::Option split = config::Option::choice({"slurm_split"}, "", choices, "").several();
    for (const Value& key : split.parseList(words.empty() ? std::vector<std::string>{"env", "loss", "seed"} : words))
        keys.push_back(toText(key));
    return keys;
}

/// A task starts in another folder.
void makePathsAbsolute(config::Request& request) {
    for (const auto& [key, words] : request.words()) {
        const bool isPath = key == opt::tensorboard || (key == opt::python && std::filesystem::exists(words.front()));
        if (isPath) request.set(key, {std::filesystem::absolute(words.front())});
    }
}

volatile std::sig_atomic_t timeIsUp = 0;

struct TaskFlags {
    std::string manifest;
    std::string python;
    std::vector<std::string> allowedCommands;
};

int runTask(const TaskFlags& flags, const Library& library) {
    const std::atomic<bool>& stop = catchInterrupts();
    // Slurm's warning that the time limit is near.
    std::signal(SIGUSR1, [](int /*signal*/) {
        timeIsUp = 1;
        std::raise(SIGTERM);
    });
    const TerminalLog terminalLog("info");
    const slurm::Tasks tasks = slurm::readManifest(flags.manifest);
    std::vector<config::Case> cases = tasks[slurm::taskIndex(tasks)];
    for (config::Case& toRun : cases) {
        if (!flags.python.empty()) toRun.settings.set(opt::python, flags.python);
    }
    for (const std::string& command : scriptCommands(cases)) {
        if (std::ranges::count(flags.allowedCommands, command) == 0)
            throw config::UsageError("The manifest names a script that the job was not submitted for: " + command);
    }
    const std::int64_t before = slurm::progressOf(cases, library);
    int status = kDone;
    bool isFinished = false;
    runWatched(cases, library, stop, false, [&](const std::vector<Run>& runs, bool cameToEnd) {
        showRuns(pointersTo(runs), "", Detail::Full);
        isFinished = cameToEnd;
        status = statusOf(runs, !isFinished);
    });
    if (timeIsUp == 0 || isFinished) return status;
    if (slurm::progressOf(cases, library) <= before)
        throw std::runtime_error(
            "The time limit left no time to reach a checkpoint, so this task is not requeued. Raise --time.");
    log::info("The time limit is near, so this task goes back in the queue");
    slurm::requeue();
    return status;
}

}  // namespace

void SlurmFlags::addTo(CLI::App& command) {
    command.option_defaults()->group("Slurm");
    command.add_flag("--slurm", submit, "Submit the sweep as a job array, whose tasks write to the library");
    command.add_flag("--dry-run", dryRun, "Print the job's script, and submit nothing");
    command.add_option("--sbatch", sbatch, "An option for sbatch, as in --sbatch=--time=4:00:00; may be repeated")
        ->type_name("OPTION")
        ->allow_extra_args(false);
    command.add_option("--slurm-split", split, "Options whose values get tasks of their own [env loss seed]")
        ->type_name("NAME");
    command.add_option("--slurm-max-tasks", mostTasks, "The largest array [1000]")->type_name("N");
    command
        .add_option("--slurm-exclusive", exclusive, "off submits an ordinary job, which shares nodes but no cores [on]")
        ->type_name("on|off");
    command.add_option("SBATCH_OPTIONS", afterDashes, "After --, more options for sbatch")->type_name("");
    command.option_defaults()->group("Options");
}

void SlurmFlags::requireSense(bool wantsResults) const {
    if (submit && wantsResults)
        throw config::UsageError(
            "--slurm only submits, so it has no result to write. Use `gfnprof export` once the tasks have run.");
    if (!submit && !afterDashes.empty())
        throw config::UsageError("'" + afterDashes.front() + "' is not an option of run. See --help.");
    if (!submit && (dryRun || mostTasks || exclusive || !sbatch.empty() || !split.empty()))
        throw config::UsageError(
            "--dry-run, --sbatch, --slurm-exclusive, --slurm-split and --slurm-max-tasks need --slurm.");
}

int submitToSlurm(const SlurmFlags& flags, config::Request request, const Library& library) {
    if (request[opt::testRun]) throw config::UsageError("--test-run keeps nothing, so it has no use with --slurm.");
    const auto most = std::get<std::int64_t>(
        config::Option::integer({"slurm_max_tasks"}, "", 1, 4e6, "").parse(flags.mostTasks.value_or("1000")));
    if (!request.has(opt::runId)) request.set(opt::runId, {newRunId()});
    makePathsAbsolute(request);
    std::vector<config::Case> cases = namedCases(request, library);
    for (config::Case& toRun : cases) {
        toRun.settings.set(opt::interface, "slurm");
        // The environment that is active now may not be so in the task.
        if (request.isForScript()) toRun.settings.set(opt::python, python::requireForScript(toRun.settings));
    }

    slurm::Job job{cases.front().settings[opt::runId],
                   slurm::divide(cases, splitKeys(flags.split), static_cast<std::size_t>(most)), flags.sbatch,
                   cases.front().settings.textOr(opt::python), scriptCommands(cases)};
    job.sbatchOptions.insert(job.sbatchOptions.end(), flags.afterDashes.begin(), flags.afterDashes.end());
    job.isExclusive =
        std::get<bool>(config::Option::toggle({"slurm_exclusive", true}, "", "").parse(flags.exclusive.value_or("on")));
    if (std::ranges::count(job.sbatchOptions, "--oversubscribe") + std::ranges::count(job.sbatchOptions, "-s") > 0)
        log::warning(
            "--oversubscribe lets other jobs run on a task's own cores. --slurm-exclusive off shares only nodes.");
    const std::string script = slurm::prepare(job, library);
    if (flags.dryRun) {
        writeOutput("-", script);
        return kDone;
    }
    claimRunId(request, cases, library);
    const std::string jobId = slurm::submit(script, catchInterrupts());
    writeOutput("-", jobId + "\n");
    if (request[opt::quiet]) return kDone;
    std::cerr << printable("Submitted " + text::counted(std::ssize(cases), "run") + " as " +
                           text::counted(std::ssize(job.tasks), "task") + " of job " + jobId + ", with run id " +
                           job.runId + ". The logs go to " + sweepFolder(library, job.runId).string())
              << '\n';
    return kDone;
}

Command addRunTaskCommand(CLI::App& program) {
    CLI::App* command = program.add_subcommand("run-task")->group("");
    const auto flags = std::make_shared<TaskFlags>();
    command->add_option("MANIFEST", flags->manifest)->required();
    command->add_option("--python", flags->python);
    command->add_option("--allow", flags->allowedCommands)->allow_extra_args(false);
    return {command, [flags](const Library& library) { return runTask(*flags, library); }};
}

}  // namespace gfnprof::app
