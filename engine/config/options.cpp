#include "config/options.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "config/backends.h"
#include "config/environments.h"
#include "config/presets.h"

namespace gfnprof::config {
namespace {

constexpr double kMaxIterations = 1e9;

std::vector<Option> caseOptions() {
    std::vector<Choice> studies;
    for (const Preset& preset : presets()) studies.push_back(preset.choice);
    std::vector<Choice> envs;
    for (const Environment& environment : environments()) envs.push_back(environment.choice);
    const std::vector<Choice> losses{
        {"tb", "TB", "Trajectory balance"},
        {"db", "DB", "Detailed balance", "dbg"},
        {"modified_db", "Modified DB", "Detailed balance without log F, where every state may exit", "modified_dbg"},
        {"subtb", "SubTB", "Sub-trajectory balance"},
        {"log_variance", "Log-variance", "The variance over the batch of each trajectory's estimate of log Z"},
        {"fm", "FM", "Flow matching, where states are discrete vectors"}};
    std::vector<Choice> modes{{"eager", "eager", "Nothing is compiled"},
                              {"loss", "loss"},
                              {"estimators", "estimators"},
                              {"both", "both", "The loss and the networks"},
                              {"step", "step"}};
    std::vector<Choice> backendChoices;
    for (const BackendEntry& backend : backends()) {
        backendChoices.push_back(backend.choice);
        for (const auto& [mode, meaning] : backend.compileModes) {
            std::string& help = std::ranges::find(modes, mode, &Choice::name)->help;
            help += (help.empty() ? "" : "\n") + backend.choice.name + ": " + meaning;
        }
    }
    Option device =
        Option::choice(opt::device, "Device", {}, "Where to train; auto takes the first GPU that works, else the CPU");
    device.type = Type::Device;
    return {
        Option::choice(opt::preset, "Preset", studies, "A study's settings and matrix; other flags override it")
            .as(Role::Setting),
        Option::choice(opt::backend, "Backend", backendChoices, "What trains").several(),
        Option::choice(opt::env, "Environment", envs, "The workload").alsoCalled("--environments").several(),
        Option::choice(opt::loss, "Loss", losses, "The objective").alsoCalled("--gflownets").several(),
        Option::choice(opt::compile, "Compile", modes,
                       "Which parts are compiled: as kernels fused ahead of time (native), or by torch.compile")
            .alsoCalled("--compile-modes")
            .several(),
        std::move(device).several(),
        Option::toggle(opt::debug, "Debug", "Check actions, logits, rewards and loss terms as they are made").several(),
    };
}

std::vector<Option> scriptOptions() {
    return {
        Option::word(opt::script, "Script", "'FILE ARGS'",
                     "A Python script, or -m MODULE, with its arguments. It is run unedited, and writes what it writes")
            .several(),
        Option::word(opt::scriptFolder, "Folder", "DIR", "The script's working folder; unset: the current one")
            .as(Role::Setting),
        Option::word(opt::param, "Parameters", "NAME=A,B,C",
                     "One case for each value, which takes the place of {NAME} in the script's arguments")
            .several()
            .as(Role::Shorthand),
        Option::word(opt::against, "Compare with", "REV", "Adds the same script at this git revision, as the baseline")
            .as(Role::Shorthand),
        Option::word(opt::revision, "Revision", "REV", "Runs the script at this git revision; unset: the working tree"),
        Option::integer(opt::stepsPerIteration, "Steps per iteration", 1, 1e6,
                        "Optimiser steps in an iteration; unset: the cycle that the script is seen to repeat"),
        Option::word(opt::iterationEnd, "Iteration ends at", "MODULE:FUNCTION",
                     "An iteration ends when this function returns, in place of an optimiser's step"),
    };
}

std::vector<Option> timingOptions() {
    return {
        Option::integer(opt::batchSize, "Batch size", 1, 1e8, "Trajectories in an iteration").several(),
        Option::integer(opt::warmupIters, "Warm-up", 0, kMaxIterations, "Iterations that stay out of the summary"),
        Option::integer(opt::nIterations, "Iterations", 1, kMaxIterations, "Timed iterations"),
        Option::integer(opt::threads, "Threads", 0, 1024, "CPU threads; 0, the default for a script, takes PyTorch's")
            .several(),
        Option::integer(opt::repeats, "Repeats", 1, kMaxRepeats,
                        "Runs of each case, with the same seed; auto goes on until the answer is precise or time is up")
            .orWord(std::string(kAutomatic))
            .as(Role::Shorthand),
        Option::real(opt::precision, "Precision, %", 0.001, 1000,
                     "With --repeats auto, how far each interval may reach on each side, in percent")
            .as(Role::Setting)
            .when(opt::repeats, {std::string(kAutomatic)}),
        Option::real(opt::maxSeconds, "Time per group, s", 0.001, 1e9,
                     "The time for one group of compared cases; unset: 120 with --repeats auto, else no limit")
            .as(Role::Setting),
        Option::toggle(opt::turns, "Take turns",
                       "Cases that will be compared take turns, each in a process; off runs them one after another")
            .as(Role::Setting),
        Option::toggle(opt::profile, "Profile", "Add a profiling pass after the timed iterations").as(Role::Setting),
    };
}

std::vector<Option> trainingOptions() {
    std::vector<std::string> discrete;
    for (const Environment& environment : environments()) {
        if (environment.discrete) discrete.push_back(environment.choice.name);
    }
    std::vector<Choice> weightings;
    for (const char* name : {"geometric_within", "geometric", "equal", "equal_within", "DB", "ModifiedDB", "TB"}) {
        weightings.push_back({name, name});
    }
    return {
        Option::integer(opt::seed, "Seed", 0, 4294967295, "Sets the weights and every random draw").several(),
        Option::real(opt::epsilon, "Exploration ε", 0, 1, "Share of uniform exploration").when(opt::env, discrete),
        Option::real(opt::lr, "Learning rate", 0, 1e30, "Learning rate of P_F and P_B"),
        Option::real(opt::lrLogz, "log Z learning rate", 0, 1e30, "Learning rate of log Z").when(opt::loss, {"tb"}),
        Option::real(opt::lrLogf, "log F learning rate", 0, 1e30, "Learning rate of log F")
            .when(opt::loss, {"db", "subtb"}),
        Option::real(opt::gradClip, "Gradient clipping", 1e-30, 1e30, "Limit on the joint L2 norm of all gradients")
            .orWord("off"),
        Option::choice(opt::subtbWeighting, "SubTB weighting", weightings, "How SubTB weights sub-trajectories")
            .when(opt::loss, {"subtb"}),
        Option::real(opt::subtbLambda, "SubTB λ", 0, 1, "Decay of the weight with length")
            .when(opt::subtbWeighting, {"geometric_within", "geometric"}),
        Option::real(opt::logRewardClipMin, "Minimum log reward", -1e30, 1e30, "Raises lower log rewards to this")
            .when(opt::loss, {"tb", "db", "subtb", "log_variance"}),
        Option::integer(opt::replayCapacity, "Replay capacity", 0, 1e8,
                        "The newest trajectories that a replay buffer keeps; 0 is no buffer")
            .several(),
        Option::integer(opt::replayBatchSize, "Replay batch size", 1, 1e8,
                        "Trajectories from the buffer that are trained on with each batch; unset: the batch size")
            .several()
            .unless(opt::replayCapacity, {"0"}),
        Option::toggle(opt::deterministic, "Deterministic", "Use only algorithms that repeat bit for bit"),
    };
}

std::vector<Option> modelOptions() {
    std::vector<Option> all{
        Option::toggle(opt::largeModels, "Large models", "Double the networks' widths and depths").as(Role::Shorthand)};
    for (const Environment& environment : environments()) {
        for (Option knob : environment.knobs) {
            if (const auto shared = std::ranges::find(all, knob.key, &Option::key); shared != all.end()) {
                shared->onlyWhen.front().values.push_back(environment.choice.name);
                continue;
            }
            knob.onlyWhen.insert(knob.onlyWhen.begin(), {"env", {environment.choice.name}});
            knob.many = knob.many || knob.type == Type::Integer || knob.type == Type::Real;
            all.push_back(std::move(knob));
        }
    }
    return all;
}

std::vector<Option> workerOptions() {
    const auto ofProxy = [](Option option) { return std::move(option).unless(opt::rolloutWorkers, {"0"}); };
    return {
        Option::integer(opt::rolloutWorkers, "Workers", 0, 256,
                        "Threads that step the environment and ask a proxy for the model's outputs; 0 samples inline")
            .several(),
        Option::real(opt::envCostUs, "Simulated cost, µs", 0, 1e5,
                     "Busy work added to each transition, to simulate a costly environment")
            .several(),
        ofProxy(Option::integer(opt::proxyMaxBatch, "Largest batch", 1, 256,
                                "The most requests that the proxy answers together; 1 is the unbatched proxy")
                    .several()),
        ofProxy(Option::real(opt::proxyMaxWaitUs, "Longest wait, µs", 0, 1e6,
                             "How long a request waits for others to join its batch")
                    .several()),
        ofProxy(Option::real(opt::proxyTimeout, "Time-out, s", 0.001, 1e6,
                             "Seconds that a worker or the proxy waits for the other at a time")
                    .as(Role::Setting)),
        ofProxy(Option::integer(opt::proxyRetries, "Retries", 0, 100,
                                "Further waits after a time-out, before the case fails")
                    .as(Role::Setting)),
        Option::toggle(opt::pinMemory, "Pin memory",
                       "Pinned memory for the proxy's transfers; always off on the CPU and without workers")
            .as(Role::Setting),
    };
}

std::vector<Option> evaluationOptions() {
    std::vector<Option> all{
        Option::integer(opt::evalPeriod, "Evaluate every", 1, kMaxIterations,
                        "Iterations between evaluations of log Z and L1; unset: a fiftieth of the run, at least 50"),
        Option::integer(opt::numRolloutSamples, "Samples kept", 0, 1000, "Trajectories kept each time"),
        Option::integer(opt::rolloutSamplePeriod, "Sample every", 1, kMaxIterations,
                        "Iterations between kept samples; they are also drawn at the end"),
        Option::integer(opt::evalBatchSize, "Evaluation batch size", 1, 1e7,
                        "States that an evaluation passes through P_F or the reward together"),
        Option::integer(opt::datasetThreads, "Target's threads", 1, 1024,
                        "Threads that compute the exact target's rewards"),
        Option::toggle(opt::datasetOnDevice, "Target on device", "Keep the exact target's table on the GPU"),
        Option::toggle(opt::ignoreCache, "Ignore cache", "Compute the exact target again, even if it is cached"),
    };
    for (Option& entry : all) entry = std::move(entry).as(Role::Setting);
    return all;
}

std::vector<Option> profilerOptions() {
    std::vector<Option> all{
        Option::choice(opt::profileFrom, "Start from",
                       {{"timed", "timed state", "Goes on from where the timed iterations ended"},
                        {"seed", "seed", "Trains again from the first weights"}},
                       "Whether the profiling pass goes on from the timed state, or starts from the seed"),
        Option::integer(opt::profileSkipFirstSteps, "Skip first", 0, 1e6, "Steps before the first cycle"),
        Option::integer(opt::profileWaitSteps, "Wait", 0, 1e6, "Steps of each cycle without the profiler"),
        Option::integer(opt::profileWarmupSteps, "Warm up", 0, 1e6,
                        "Steps of each cycle in which the profiler gets ready"),
        Option::integer(opt::profileActiveSteps, "Record", 1, 1e6, "Steps of each cycle that are recorded"),
        Option::integer(opt::profileRepeatSteps, "Cycles", 1, 1e6, "Cycles, each of which saves a trace"),
        Option::toggle(opt::profileRecordShapes, "Shapes", "Record the shapes of each operator's inputs"),
        Option::toggle(opt::profileMemory, "Memory", "Record each allocation and release of a tensor")
            .alsoCalled("--profile-profile-memory"),
        Option::toggle(opt::profileWithStack, "Stacks", "Record the file and line that each operator comes from"),
        Option::toggle(opt::profileWithFlops, "FLOPs",
                       "Count the arithmetic of matrix products, add and mul; also records shapes"),
        Option::toggle(opt::profileWithModules, "Modules", "Record the network or layer that each operator is in"),
        Option::integer(opt::profileTableSize, "Rows logged", 1, 10000, "Rows of each table that a cycle logs"),
    };
    for (Option& entry : all) entry = std::move(entry).as(Role::Setting).when(opt::profile, {"on"});
    return all;
}

std::vector<Option> processOptions() {
    std::vector<Choice> modes;
    for (const char* name : {"reduce-overhead", "default", "max-autotune", "max-autotune-no-cudagraphs"})
        modes.push_back({name, name});
    std::vector<Option> all{
        Option::choice(opt::torchCompileMode, "Compile mode", modes, "The mode of torch.compile").several(),
        Option::toggle(opt::compileFullgraph, "Full graph", "Fail at the first graph break"),
        Option::toggle(opt::compileCache, "Compile cache",
                       "Let torch.compile reuse what it compiled in earlier runs, which shortens the compile time")};
    for (Option& entry : all) entry = std::move(entry).unless(opt::compile, {"eager"});
    all.push_back(
        Option::word(
            opt::python, "Python", "PATH",
            "An interpreter or environment; unset: $GFNPROF_PYTHON, for a script the active one, or the private one")
            .as(Role::Setting));
    all.push_back(
        Option::toggle(opt::isolate, "Isolate", "Run a native case in a fresh child process even if it takes no turns")
            .as(Role::Setting));
    all.push_back(
        Option::toggle(opt::noMemoryCheck, "No memory check", "Run a case even if its estimate exceeds the free memory")
            .as(Role::Setting));
    all.push_back(Option::real(opt::childTimeout, "Child timeout, s", 0.1, 1e9,
                               "Seconds that a child process may go without reporting an iteration")
                      .as(Role::Setting));
    return all;
}

/// These say how a run is named, kept and reported, and have no effect on its result.
std::vector<Option> experimentOptions() {
    std::vector<Option> all{
        Option::word(opt::runId, "Run id", "NAME",
                     "Names the run, or a sweep's runs NAME-1, NAME-2, …; the same name resumes them"),
        Option::integer(opt::checkpointPeriod, "Checkpoint every", 0, 1e9,
                        "Iterations between checkpoints; 0 writes none"),
        Option::toggle(opt::doNotLoadCheckpoint, "Start afresh",
                       "Delete the runs of that id, which can be undone, and start from the seed"),
        Option::toggle(opt::testRun, "Test run", "Make one iteration of each case, and keep nothing")};
    for (Option& entry : all) entry = std::move(entry).as(Role::Setting);
    const std::vector<Choice> levels{
        {"debug", "debug"}, {"info", "info"}, {"warning", "warning", "", "warn"}, {"error", "error"}};
    all.push_back(Option::choice(opt::logLevel, "Log level", levels,
                                 "The least that is shown of the log; unset: warning on a terminal, info in the window")
                      .as(Role::Shorthand));
    all.push_back(Option::toggle(opt::quiet, "Quiet", "Show only errors: no progress bar, table or warnings")
                      .as(Role::Shorthand));
    return all;
}

std::vector<Option> trackerOptions() {
    std::vector<Option> all{
        Option::word(opt::wandbProject, "W&B project", "NAME", "Unset: $WANDB_PROJECT, or gfnprof"),
        Option::word(opt::wandbEntity, "W&B entity", "NAME", "A user or team; unset: your default one"),
        Option::choice(opt::wandbMode, "W&B mode", {{"online", "online"}, {"offline", "offline"}},
                       "offline only writes files, for `wandb sync`; unset: as W&B is set up"),
        Option::toggle(opt::wandbResume, "W&B resume", "A run that was sent before goes on there; off makes a new one"),
        Option::toggle(opt::wandbSilent, "W&B silent", "Keep W&B's own messages out of the log")};
    for (Option& entry : all) entry = std::move(entry).when(opt::wandb, {"on"});
    all.insert(all.begin(), Option::toggle(opt::wandb, "Weights & Biases", "Send each run to Weights & Biases"));
    all.push_back(
        Option::word(opt::tensorboard, "TensorBoard", "DIR", "Write each run for TensorBoard, in a subfolder of this"));
    all.push_back(Option::real(opt::trackerTimeout, "Tracker timeout, s", 0.1, 1e6,
                               "Seconds that a tracker may be silent before it is tried again"));
    for (Option& entry : all) entry = std::move(entry).as(Role::Setting);
    return all;
}

/// An option that depends on one of these, such as an environment's knob, needs no mention.
bool isOfOwnWorkloads(const Option& option) {
    const Keys keys{opt::env, opt::loss, opt::debug, opt::batchSize, opt::checkpointPeriod};
    constexpr std::array groups{Group::Model, Group::Training, Group::Workers, Group::Evaluation};
    return std::ranges::count(keys, option.key) > 0 ||
           (std::ranges::count(groups, option.group) > 0 && option.key != opt::seed);
}

void restrictToItsBackends(Option& option) {
    Condition condition{std::string(opt::backend)};
    for (const BackendEntry& backend : backends()) {
        if (std::ranges::count(backend.options, option.key) > 0) condition.values.push_back(backend.choice.name);
    }
    if (!condition.values.empty()) option.onlyWhen.push_back(std::move(condition));
    if (option.onlyWhen.empty() && isOfOwnWorkloads(option))
        option.onlyWhen.push_back({std::string(opt::backend), {scriptBackend().choice.name}, true});
}

}  // namespace

const std::vector<Option>& options() {
    static const std::vector<Option> all = [] {
        std::vector<Option> joined;
        const std::array groups{caseOptions(),     scriptOptions(),     timingOptions(),     modelOptions(),
                                trainingOptions(), workerOptions(),     evaluationOptions(), profilerOptions(),
                                processOptions(),  experimentOptions(), trackerOptions()};
        for (std::size_t group = 0; group < groups.size(); ++group) {
            for (const Option& option : groups.at(group)) joined.emplace_back(option).group = static_cast<Group>(group);
        }
        std::ranges::for_each(joined, restrictToItsBackends);
        return joined;
    }();
    return all;
}

const Option* findOption(std::string_view key) {
    static const auto byKey = [] {
        std::unordered_map<std::string_view, const Option*> all;
        for (const Option& each : options()) all[each.key] = &each;
        return all;
    }();
    const auto found = byKey.find(key);
    return found == byKey.end() ? nullptr : found->second;
}

const Option& option(std::string_view key) {
    if (const Option* found = findOption(key)) return *found;
    throw UsageError("There is no option '" + std::string(key) + "'.");
}

std::vector<std::string> orderedKeys(const Values& values) {
    std::vector<std::pair<std::ptrdiff_t, const std::string*>> ranked;
    for (const auto& entry : values) {
        const Option* known = findOption(entry.first);
        ranked.emplace_back(known != nullptr ? known - options().data() : std::ssize(options()) + std::ssize(ranked),
                            &entry.first);
    }
    std::ranges::sort(ranked);
    std::vector<std::string> keys(ranked.size());
    std::ranges::transform(ranked, keys.begin(), [](const auto& entry) { return *entry.second; });
    return keys;
}

std::string display(std::string_view key, const Value& value) {
    std::string name = toText(value);
    if (key == opt::device) {
        if (name == "cpu") return "CPU";
        if (name == "mps") return "MPS";
        if (name.starts_with("cuda")) return name.replace(0, 4, "CUDA");
    }
    const Option* known = findOption(key);
    return known != nullptr ? known->display(value) : name;
}

std::string title(Group group) {
    constexpr std::array titles{"Case",       "Script",   "Timing",
                                "Model",      "Training", "Rollout workers",
                                "Evaluation", "Profiler", "Python and processes",
                                "Experiment", "Trackers"};
    return titles.at(static_cast<std::size_t>(group));
}

}  // namespace gfnprof::config
