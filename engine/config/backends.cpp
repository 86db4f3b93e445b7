#include "config/backends.h"

#include <algorithm>

#include "config/environments.h"

namespace gfnprof::config {
namespace {

std::optional<std::string> whyNoNativeMode(const Values& config) {
    const std::string compile = config[opt::compile];
    if (compile == "eager") return std::nullopt;
    const std::string mode = "compile mode " + compile;
    if (config[opt::device] == "mps") return mode + " needs the CPU or a CUDA device; MPS has only eager";
    if (compile == "loss") return std::nullopt;
    if (config[opt::env] == "bitseq_transformer")
        return mode + " has no fused transformer; bitseq_transformer runs in modes eager and loss";
    if (config.textOr(opt::rolloutWorkers, "0") == "0") return std::nullopt;
    if (compile == "step")
        return mode + " cannot use rollout workers, since it samples inside its own kernels; use --rollout-workers 0";
    if (config[opt::env] != "bitseq_recurrent") return std::nullopt;
    return mode + " cannot use rollout workers with an LSTM, whose state stays inside the compiled network";
}

BackendEntry nativeEntry() {
    return {.choice = {"native", "native",
                       "This program's own LibTorch engine, whose timings do not predict a Python run's"},
            .options = {opt::isolate, opt::numRolloutSamples, opt::rolloutSamplePeriod, opt::evalBatchSize,
                        opt::datasetThreads, opt::datasetOnDevice, opt::ignoreCache},
            .compileModes = {{"loss", "the loss and its gradient are one fused autograd node"},
                             {"estimators", "each network is one fused autograd node"},
                             {"step", "the whole iteration as kernels, without autograd"}},
            .engine = "gfnprof's own C++ engine, not Python or torch.compile",
            .modesInCaption = {{"eager", "LibTorch operators"},
                               {"loss", "a hand-fused loss"},
                               {"estimators", "hand-fused networks"},
                               {"both", "a hand-fused loss and networks"},
                               {"step", "a hand-fused iteration"}},
            .cudaModesInCaption = {{"loss", "a CUDA graph of the loss"},
                                   {"estimators", "CUDA graphs of the networks"},
                                   {"both", "CUDA graphs of the loss and networks"},
                                   {"step", "a CUDA graph of the iteration"}},
            .libraries = {{"torch", "PyTorch"}},
            .eagerProcessMb = 200,
            .compiledProcessMb = 200,
            .whyNoCompileMode = whyNoNativeMode};
}

std::optional<std::string> whyNoTorchgfnLoss(const Values& config) {
    const std::string loss = config[opt::loss];
    if (config[opt::env] != "bitseq_recurrent" || (loss != "db" && loss != "subtb")) return std::nullopt;
    return "torchgfn refuses a recurrent policy with " + loss + ", and trains one only with tb and log_variance";
}

std::optional<std::string> whyOnlyNative(const Values& config) {
    if (config[opt::env] == "bitseq_transformer") return "only the native backend has bitseq_transformer";
    if (config[opt::rolloutWorkers] > 0) return "only the native backend can use rollout workers";
    if (config[opt::envCostUs] > 0) return "only the native backend can simulate an environment's cost";
    return std::nullopt;
}

std::string unlikeWorkOfTorchgfn(const Values& config) {
    if (config[opt::loss] == "fm")
        return "torchgfn's fm passes a state through the network once for each allowed action.";
    if (config[opt::env] == "bitseq_recurrent") return "torchgfn feeds the LSTM each prefix again.";
    return "";
}

BackendEntry torchgfnEntry() {
    return {.choice = {"torchgfn", "torchgfn", "The torchgfn library and torch.compile, in a child Python"},
            .bridge = "torchgfn_backend.py",
            .python = PythonNeed{.backend = "torchgfn",
                                 .libraries = "torch and torchgfn",
                                 .size = "7 GB",
                                 .imports = "gfn.gym, gfn.gflownet, gfn.utils.modules",
                                 .folder = "python",
                                 .variable = "GFNPROF_PYTHON",
                                 .isMain = true},
            .options = {opt::torchCompileMode, opt::compileFullgraph, opt::compileCache},
            .compileModes = {{"loss", "torch.compile of the loss"},
                             {"estimators", "torch.compile of the modules"},
                             {"step", "torch.compile of the iteration"}},
            .engine = "the torchgfn library in Python",
            .modesInCaption = {{"loss", "torch.compile of the loss"},
                               {"estimators", "torch.compile of the networks"},
                               {"both", "torch.compile of the loss and networks"},
                               {"step", "torch.compile of the iteration"}},
            .libraries = {{"torch", "PyTorch"}, {"torchgfn", "torchgfn"}},
            .eagerProcessMb = 700,
            .compiledProcessMb = 2000,
            .compileSeconds = 40,
            .whyNoLoss = whyNoTorchgfnLoss,
            .whyNoOtherOption = whyOnlyNative,
            .unlikeWork = unlikeWorkOfTorchgfn};
}

std::optional<std::string> whyNoGfnxLoss(const Values& config) {
    if (config[opt::loss] == "tb" || config[opt::loss] == "log_variance") return std::nullopt;
    return "gfnx comes without losses, and gfnprof's trainer for it has only tb and log_variance";
}

std::optional<std::string> whyNoGfnxMode(const Values& config) {
    if (config[opt::compile] == "step") return std::nullopt;
    return "gfnx runs the whole iteration as one jitted function, which is compile mode step";
}

std::optional<std::string> whyNotInGfnx(const Values& config) {
    const std::string env = config[opt::env];
    if (env != "hypergrid" && env != "ising" && env != "bitseq_any_order")
        return "the gfnx backend has only hypergrid, ising and bitseq_any_order";
    if (config[opt::device] != "cpu" && config[opt::device] != "auto") return "the gfnx backend runs only on the CPU";
    if (config[opt::debug]) return "gfnx has no checks for --debug to turn on";
    if (config[opt::replayCapacity] > 0) return "gfnprof's trainer for gfnx has no replay buffer";
    return whyOnlyNative(config);
}

std::string unlikeWorkOfGfnx(const Values& config) {
    const std::string threads = config[opt::threads] > 1 ? " Its calling thread works beside those of --threads." : "";
    if (config[opt::env] == "hypergrid") {
        return "gfnx pads every trajectory to " +
               std::to_string((config[opt::hypergridNdim] * config[opt::hypergridHeight]) + 1) +
               " steps, so its time does not depend on the transitions." + threads;
    }
    return "gfnx has no exit action, though one is counted among its transitions, and its P_B has one output for each "
           "position, so its heads are smaller." +
           threads;
}

BackendEntry gfnxEntry() {
    return {
        .choice = {"gfnx", "gfnx", "The gfnx library and JAX, in a Python of its own; `all` leaves it out", "", false},
        .bridge = "gfnx_backend.py",
        .python = PythonNeed{.backend = "gfnx",
                             .libraries = "JAX and gfnx",
                             .size = "1 GB",
                             .imports = "gfnx, optax",
                             .folder = "python-gfnx",
                             .variable = "GFNPROF_GFNX_PYTHON"},
        .compileModes = {{"step", "jax.jit of the iteration, which is its only mode and its default"}},
        .engine = "the gfnx library in JAX",
        .modesInCaption = {{"step", "jax.jit of the iteration"}},
        .libraries = {{"jax", "JAX"}, {"gfnx", "gfnx"}},
        .compiledProcessMb = 600,
        .compileSeconds = 4,
        .whyNoLoss = whyNoGfnxLoss,
        .whyNoCompileMode = whyNoGfnxMode,
        .whyNoOtherOption = whyNotInGfnx,
        .unlikeWork = unlikeWorkOfGfnx,
        .defaults = {{std::string(opt::compile), "step"}}};
}

std::optional<std::string> whyNoScriptMode(const Values& config) {
    if (config[opt::compile] != "step") return std::nullopt;
    return "compile mode step needs the iteration as one function, which gfnprof cannot find in a script";
}

BackendEntry scriptEntry() {
    return {
        .choice = {"script", "script", "Your own Python script, unedited", "", false},
        .bridge = "script_backend.py",
        .options = {opt::script, opt::scriptFolder, opt::param, opt::against, opt::revision, opt::stepsPerIteration,
                    opt::iterationEnd, opt::torchCompileMode, opt::compileFullgraph, opt::compileCache},
        .compileModes = {{"loss", "torch.compile of a torchgfn GFlowNet's loss"},
                         {"estimators", "torch.compile of the modules that are optimised"}},
        .engine = "a Python script",
        .modesInCaption = {{"loss", "torch.compile of the loss"},
                           {"estimators", "torch.compile of the networks"},
                           {"both", "torch.compile of the loss and networks"}},
        .libraries = {{"torch", "PyTorch"}, {"torchgfn", "torchgfn"}},
        .eagerProcessMb = 1000,
        .compiledProcessMb = 2000,
        .compileSeconds = 40,
        .whyNoCompileMode = whyNoScriptMode,
        .runsScript = true,
        // CUDA graphs overwrite the outputs of the call before, which an unknown script may still hold.
        .defaults = {{std::string(opt::threads), std::int64_t{0}}, {std::string(opt::torchCompileMode), "default"}}};
}

std::optional<std::string> askBackend(const Values& config, Obstacle BackendEntry::* obstacle) {
    const BackendEntry* backend = backendOf(config);
    return backend != nullptr && backend->*obstacle != nullptr ? (backend->*obstacle)(config) : std::nullopt;
}

}  // namespace

const std::vector<BackendEntry>& backends() {
    static const std::vector<BackendEntry> all{nativeEntry(), torchgfnEntry(), gfnxEntry(), scriptEntry()};
    return all;
}

const BackendEntry* backendOf(const Values& config) {
    const auto found = std::ranges::find(backends(), config.textOr(opt::backend),
                                         [](const auto& entry) -> const std::string& { return entry.choice.name; });
    if (found == backends().end()) return nullptr;
    return found->runsScript && config.get(opt::launched) != true ? nullptr : &*found;
}

const BackendEntry& scriptBackend() {
    return *std::ranges::find_if(backends(), &BackendEntry::runsScript);
}

bool runsScript(const Values& config) {
    return backendOf(config) == &scriptBackend();
}

const std::vector<PythonNeed>& pythonNeeds() {
    static const std::vector<PythonNeed> all = [] {
        std::vector<PythonNeed> needs;
        for (const BackendEntry& backend : backends()) {
            if (backend.python) needs.push_back(*backend.python);
        }
        return needs;
    }();
    return all;
}

std::string describeUnlikeWork(const Values& config) {
    const BackendEntry* backend = backendOf(config);
    return backend != nullptr && backend->unlikeWork != nullptr && !whySkipped(config) ? backend->unlikeWork(config)
                                                                                       : "";
}

const std::vector<Choice>& backendLibraries() {
    static const std::vector<Choice> all = [] {
        std::vector<Choice> libraries;
        for (const BackendEntry& backend : backends()) {
            for (const Choice& library : backend.libraries) {
                if (std::ranges::count(libraries, library.name, &Choice::name) == 0) libraries.push_back(library);
            }
        }
        return libraries;
    }();
    return all;
}

std::optional<std::string> whyInvalid(const Values& config) {
    const Environment* environment = findEnvironment(config[opt::env]);
    if (config[opt::loss] == "fm" && environment != nullptr && !environment->hasVectorStates) {
        return "fm evaluates one MLP on every parent of a state, which needs states that are discrete vectors, and " +
               config[opt::env] + (environment->discrete ? " has another kind of network" : " is continuous");
    }
    if (auto reason = askBackend(config, &BackendEntry::whyNoLoss)) return reason;
    if (config[opt::loss] != "modified_db" || environment == nullptr || environment->exitsAnywhere) return std::nullopt;
    return "modified_db needs an exit with a positive reward in every state, and " + config[opt::env] +
           " exits only after a fixed number of steps";
}

std::optional<std::string> whyUnavailable(const Values& config) {
    return askBackend(config, &BackendEntry::whyNoCompileMode);
}

std::optional<std::string> whySkipped(const Values& config) {
    if (auto reason = whyInvalid(config)) return reason;
    if (auto reason = whyUnavailable(config)) return reason;
    if (config[opt::loss] == "log_variance" && config[opt::batchSize] == 1 && config[opt::replayCapacity] == 0)
        return "log_variance is the variance over a batch, which is always 0 for one trajectory";
    return askBackend(config, &BackendEntry::whyNoOtherOption);
}

}  // namespace gfnprof::config
