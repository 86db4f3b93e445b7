#include "sweep/slurm.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <regex>

#include "base/json_document.h"
#include "base/text.h"
#include "library/checkpoints.h"
#include "process/child.h"
#include "record/json_parts.h"
#include "sweep/naming.h"

namespace gfnprof::slurm {
namespace {

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

/// sbatch reads these lines itself, with quotes and backslashes but none of a shell's expansions.
std::string directiveWord(const std::string& word) {
    if (word.find_first_of("\r\n") != std::string::npos)
        throw config::UsageError("sbatch cannot be given '" + word + "', which has a line break.");
    if (text::shellWord(word) == word) return word;
    return '"' + text::replaced(text::replaced(word, "\\", "\\\\"), "\"", "\\\"") + '"';
}

std::int64_t coresNeeded(const Tasks& tasks) {
    std::int64_t most = 1;
    for (const std::vector<config::Case>& task : tasks) {
        for (const config::Case& toRun : task)
            most = std::max({most, toRun.config[opt::threads], toRun.config[opt::rolloutWorkers]});
    }
    return most;
}

/// A task sees only the GPUs that it was given, and counts them from 0.
std::int64_t gpusNeeded(const Tasks& tasks) {
    std::int64_t most = 0;
    for (const std::vector<config::Case>& task : tasks) {
        for (const config::Case& toRun : task) {
            const std::string device = toRun.config[opt::device];
            if (device.starts_with("cuda"))
                most = std::max(most, 1 + text::parseInteger(device.substr(device.find(':') + 1)).value_or(0));
        }
    }
    return most;
}

/// Gives the option that asks for the GPUs, unless none is needed or the user's options or variables ask already.
std::optional<std::string> gpuOption(const Job& job) {
    const std::int64_t count = gpusNeeded(job.tasks);
    if (count == 0) return std::nullopt;
    for (const char* name : {"SBATCH_GPUS", "SBATCH_GPUS_PER_NODE", "SBATCH_GPUS_PER_TASK"}) {
        if (!variable(name).empty()) return std::nullopt;
    }
    // An option and its value may be one word or two.
    const std::string given = " " + text::join(job.sbatchOptions, " ") +
                              (variable("SBATCH_GRES").empty() ? "" : " --gres=" + variable("SBATCH_GRES"));
    static const std::regex asksForGpus(R"( (-G|--gpus|--(gres|tres-per-task)[= ](\S*[,:/])?(gpu|shard|mps)\b))");
    if (std::regex_search(given, asksForGpus)) return std::nullopt;
    // Every cluster with GPUs knows --gres, but one of the user's would replace ours.
    const bool hasOtherResources = std::regex_search(given, std::regex(" --gres[= ]"));
    return (hasOtherResources ? "--gpus-per-node=" : "--gres=gpu:") + std::to_string(count);
}

/// Slurm expands a % anywhere in the path, that of the working folder too, unless the path has a backslash.
std::string logPattern(const std::string& folder) {
    if (folder.find('\\') != std::string::npos) return text::replaced(folder, "\\", "\\\\") + "/slurm.log";
    return text::replaced(folder, "%", "%%") + "/slurm-%A_%a.log";
}

std::vector<std::string> ourOptions(const Job& job, const std::filesystem::path& folder) {
    const auto isGiven = [&](std::initializer_list<std::string_view> flags) {
        return std::ranges::any_of(job.sbatchOptions, [&](const std::string& word) {
            return std::ranges::any_of(flags, [&](std::string_view flag) { return word.starts_with(flag); });
        });
    };
    std::vector<std::string> options{"--job-name=gfnprof-" + job.runId,
                                     "--array=0-" + std::to_string(job.tasks.size() - 1),
                                     "--chdir=" + folder.string(),
                                     "--output=" + logPattern(folder),
                                     "--cpus-per-task=" + std::to_string(coresNeeded(job.tasks)),
                                     "--requeue",
                                     "--open-mode=append",
                                     "--signal=B:USR1@120"};
    if (auto gpus = gpuOption(job)) options.push_back(std::move(*gpus));
    // sbatch refuses these beside the options that contradict them.
    if (job.isExclusive && !isGiven({"--oversubscribe", "-s", "--exclusive"})) options.emplace_back("--exclusive");
    if (!isGiven({"--hint", "--ntasks-per-core", "--threads-per-core", "--extra-node-info", "-B"}))
        options.emplace_back("--hint=nomultithread");
    return options;
}

constexpr const char* kManifestFormat = "gfnprof-manifest";

Values withoutPython(Values settings) {
    settings.erase(opt::python);
    return settings;
}

/// A manifest holds the frozen cases of an array. Like a sweep file, it never names a Python.
void writeManifest(const std::filesystem::path& path, const Tasks& tasks) {
    json::Json all = json::Json::array();
    for (const std::vector<config::Case>& task : tasks) {
        json::Json cases = json::Json::array();
        for (const config::Case& toRun : task)
            cases.push_back({{"id", toRun.id},
                             {"config", json::write(toRun.config)},
                             {"settings", json::write(withoutPython(toRun.settings))}});
        all.push_back({{"cases", std::move(cases)}});
    }
    writeFileAtomically(path,
                        json::dump({{"format", kManifestFormat}, {"version", 1}, {"tasks", std::move(all)}}) + "\n");
}

/// Returns its output.
std::string callSlurm(std::vector<std::string> arguments, const std::string& input, const std::atomic<bool>& stop) {
    const std::string program = arguments.front();
    const process::Outcome outcome = process::run({.arguments = std::move(arguments)}, stop, input);
    if (outcome.succeeded) return outcome.output;
    std::vector<std::string> lines = text::split(outcome.output, '\n');
    std::erase(lines, "");
    throw std::runtime_error(program + " " + outcome.ending + (lines.empty() ? "" : ": " + text::join(lines, "; ")));
}

}  // namespace

Tasks divide(const std::vector<config::Case>& cases, const std::vector<std::string>& keys, std::size_t most) {
    Tasks tasks;
    std::map<std::vector<std::string>, std::size_t> groups;
    for (const config::Case& toRun : cases) {
        std::vector<std::string> values(keys.size());
        std::ranges::transform(keys, values.begin(), [&](const std::string& key) {
            return toRun.config.textOr(key, toRun.settings.textOr(key));
        });
        const std::size_t task = groups.emplace(values, groups.size()).first->second % most;
        tasks.resize(std::max(tasks.size(), task + 1));
        tasks[task].push_back(toRun);
    }
    return tasks;
}

std::string prepare(const Job& job, const Library& library) {
    const Library shared(std::filesystem::absolute(library.folder()));
    const std::filesystem::path folder = sweepFolder(shared, job.runId);
    // Each submission has its own, so that no later one can change what a waiting task will run.
    const std::filesystem::path manifest = folder / ("manifest-" + newRunId() + ".json");

    std::string script = "#!/bin/sh";
    for (const std::string& option : ourOptions(job, folder)) script += "\n#SBATCH " + directiveWord(option);
    for (const std::string& word : job.sbatchOptions) {
        if (&word == job.sbatchOptions.data() && !word.starts_with('-'))
            throw config::UsageError("'" + word + "' is not an option of sbatch.");
        // "-p cpu" in one word is an option and its value.
        const std::size_t gap = word.starts_with('-') && word.find(' ') < word.find('=') ? word.find(' ') : word.size();
        script += (word.starts_with('-') ? "\n#SBATCH " : " ") + directiveWord(word.substr(0, gap));
        if (gap < word.size()) script += " " + directiveWord(word.substr(gap + 1));
    }
    std::vector<std::string> command{process::programFolder() / "gfnprof-headless", "run-task", manifest, "--library",
                                     shared.folder()};
    if (!job.python.empty()) command.insert(command.end(), {"--python", job.python});
    for (const std::string& allowed : job.scriptCommands) command.insert(command.end(), {"--allow", allowed});

    makeFolder(folder);
    writeManifest(manifest, job.tasks);
    return script + "\n\nexec " + text::shellLine(command) + "\n";
}

std::string submit(const std::string& script, const std::atomic<bool>& stop) {
    const std::string output = callSlurm({"sbatch", "--parsable"}, script, stop);
    for (const std::string& line : text::split(output, '\n')) {
        if (std::string id = line.substr(0, line.find(';')); text::parseInteger(id)) return id;
    }
    throw std::runtime_error("sbatch gave no job id: " + output);
}

Tasks readManifest(const std::filesystem::path& path) {
    Tasks tasks;
    json::visitFile(path, [&](const json::Reader& reader) {
        reader.requireFormat(kManifestFormat, 1);
        for (const json::Reader& task : reader.objects("tasks")) {
            std::vector<config::Case>& cases = tasks.emplace_back();
            for (const json::Reader& each : task.objects("cases")) {
                if (!Library::isValidId(each.text("id"))) each.fail("id", "cannot name a run's folder");
                cases.push_back({json::readValues(each.object("config")),
                                 withoutPython(json::readValues(each.object("settings"))), each.text("id")});
            }
        }
    });
    return tasks;
}

std::size_t taskIndex(const Tasks& tasks) {
    const auto index = text::parseInteger(variable("SLURM_ARRAY_TASK_ID"));
    if (index && *index >= 0 && *index < std::ssize(tasks)) return static_cast<std::size_t>(*index);
    throw config::UsageError("SLURM_ARRAY_TASK_ID is '" + variable("SLURM_ARRAY_TASK_ID") +
                             "', and the manifest has tasks " + text::span(0, std::ssize(tasks)) + ".");
}

std::int64_t progressOf(const std::vector<config::Case>& cases, const Library& library) {
    std::int64_t progress = 0;
    const auto add = [&](const std::string& id) {
        try {
            const std::vector<std::int64_t> checkpoints = Checkpoints(library.folder() / id).all();
            progress += (checkpoints.empty() ? 0 : checkpoints.front()) + (isDone(library.load(id).status) ? 1 : 0);
        } catch (const FileError&) {  // NOLINT(bugprone-empty-catch): it has not begun, or cannot go on
        }
    };
    for (const config::Case& toRun : cases) {
        add(toRun.id);
        for (std::int64_t repeat = 1; library.contains(idOfAutomaticRepeat(toRun.id, repeat)); ++repeat)
            add(idOfAutomaticRepeat(toRun.id, repeat));
    }
    return progress;
}

void requeue() {
    // The last task's own job id is also that of the whole array.
    callSlurm({"scontrol", "requeue", variable("SLURM_ARRAY_JOB_ID") + "_" + variable("SLURM_ARRAY_TASK_ID")}, "",
              false);
}

}  // namespace gfnprof::slurm
