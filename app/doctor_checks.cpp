#include "app/doctor_checks.h"

#include <cmath>
#include <map>

#include "backends/child_session.h"
#include "backends/machine.h"
#include "backends/python.h"
#include "base/files.h"
#include "base/json_document.h"
#include "base/text.h"
#include "record/json_parts.h"

namespace gfnprof::app::doctor {
namespace {

using json::Json;
using Losses = std::vector<double>;

/// Between them these have an MLP, an LSTM, a graph network and a continuous policy.
constexpr std::array kWorkloads{"hypergrid", "bitseq_recurrent", "graph_ring", "line"};
/// The losses after the first show whether the gradients and the update were right.
constexpr std::int64_t kIterations = 3;
constexpr double kTolerance = 1e-3;

/// Reports what `attempt` returns as a check that works, or what it throws as one that fails.
bool report(Check check, const std::atomic<bool>& stop, const CheckSink& sink,
            const std::function<std::string()>& attempt) {
    if (stop) return false;
    try {
        check.detail = attempt();
    } catch (const std::exception&) {
        const Finished end = endForCurrentException();
        check.result = end.status == Status::Skipped ? Result::Absent : Result::Fails;
        check.detail = end.reason;
    }
    const bool works = check.result == Result::Works;
    if (!stop) sink(std::move(check));
    return works;
}

/// Returns the greatest relative difference, or throws if that is too large to be rounding.
double requireEqualLosses(const Losses& found, const Losses& expected, const std::string& source) {
    if (found.size() != expected.size() || found.empty()) throw std::runtime_error("it left out iterations");
    double greatest = 0;
    for (std::size_t index = 0; index < found.size(); ++index) {
        const double difference = std::abs(found[index] / expected[index] - 1);
        if (!std::isfinite(difference) || difference > kTolerance) {
            throw std::runtime_error("the loss of iteration " + std::to_string(index + 1) + " is " +
                                     text::exact(found[index]) + ", and " + source + " gives " +
                                     text::exact(expected[index]));
        }
        greatest = std::max(greatest, difference);
    }
    return greatest;
}

std::string describeAgreement(double difference, const std::string& source) {
    const double bound = std::pow(10, std::ceil(std::log10(std::max(difference, 1e-7))));
    return "the losses are within " + text::exact(bound) + " of those of " + source;
}

/// Runs a program that answers with one line of JSON.
Json ask(std::vector<std::string> arguments, const std::atomic<bool>& stop) {
    std::string answer;
    const process::Outcome outcome =
        process::run({.arguments = std::move(arguments), .privateTemp = true, .silenceSeconds = kSilenceSeconds}, stop,
                     {}, [&](std::string_view line) { answer = line; });
    if (outcome.succeeded && !answer.empty()) return json::parse(answer);
    if (outcome.timedOut) throw std::runtime_error("it was silent for " + text::duration(kSilenceSeconds));
    throw std::runtime_error("its process " + outcome.ending + (outcome.succeeded ? " without an answer" : "") +
                             (outcome.lastLine().empty() ? "" : ": " + outcome.lastLine()));
}

/// Trains a small case as `gfnprof run` would in a child, and keeps nothing in the library.
Run train(std::vector<std::string> server, const config::Words& options, const std::atomic<bool>& stop) {
    config::Request request({{"batch_size", {"8"}},
                             {"warmup_iters", {"0"}},
                             {"n_iterations", {std::to_string(kIterations)}},
                             {"child_timeout", {std::to_string(kSilenceSeconds)}}});
    for (const auto& [key, words] : options) request.set(key, words);
    const ScratchFolder scratch;
    config::Case toRun = request.cases().front();
    toRun.folder = scratch.path();
    Run run;
    const auto session = openInChild(startChild({.arguments = std::move(server)}, toRun), toRun, stop,
                                     [&](Event event) { run.apply(std::move(event)); });
    session->advance(0, kIterations, false);
    if (toRun.settings[opt::profile]) session->profile(kIterations);
    if (!std::ranges::all_of(run.timed.loss, [](double loss) { return std::isfinite(loss); }))
        throw std::runtime_error("a loss is not finite");
    return run;
}

std::string headlessProgram() {
    return process::programFolder() / "gfnprof-headless";
}

class NativeChecks {
public:
    NativeChecks(const std::atomic<bool>& stop, CheckSink sink) : stop_(&stop), sink_(std::move(sink)) {}

    /// The CPU must come first, since all else is compared with it.
    void checkDevice(const std::string& device) {
        const bool works = report({"device", device, "eager"}, *stop_, sink_, [&]() -> std::string {
            if (device != "cpu") return compareWithEager(device, "eager", {});
            const process::Outcome trial = process::run(
                {.arguments = {headlessProgram(), "try-device", device}, .silenceSeconds = kSilenceSeconds}, *stop_);
            if (!trial.succeeded) throw std::runtime_error("its process " + trial.ending + ": " + trial.lastLine());
            for (const char* env : kWorkloads) eager_[env] = lossesOf(env, device, "eager", {});
            return "a known product is right, and the losses are finite";
        });
        if (!works) return;
        if (device != "cpu") {
            report({"device", device, "CUDA graphs"}, *stop_, sink_,
                   [&] { return compareWithEager(device, "step", {}); });
        }
        report({"device", device, "profiler"}, *stop_, sink_, [&] { return profile(device); });
    }

    void checkInstructionSet(const std::string& name) const {
        report({"instruction_set", name, "fused kernels"}, *stop_, sink_,
               [&] { return compareWithEager("cpu", "step", {"--instruction-set", name}); });
    }

private:
    Losses lossesOf(const std::string& env, const std::string& device, const std::string& mode,
                    std::vector<std::string> flags) const {
        flags.insert(flags.begin(), {headlessProgram(), "serve-case"});
        return train(std::move(flags), {{"env", {env}}, {"device", {device}}, {"compile", {mode}}}, *stop_).timed.loss;
    }

    std::string compareWithEager(const std::string& device, const std::string& mode,
                                 const std::vector<std::string>& flags) const {
        if (eager_.size() < kWorkloads.size())
            throw std::runtime_error("it cannot be checked, since eager on the CPU fails");
        double greatest = 0;
        for (const char* env : kWorkloads) {
            const std::string source = "eager " + std::string(env) + " on the CPU";
            greatest =
                std::max(greatest, requireEqualLosses(lossesOf(env, device, mode, flags), eager_.at(env), source));
        }
        return describeAgreement(greatest, "eager on the CPU");
    }

    /// The session itself fails if the profile of a GPU has no kernels.
    std::string profile(const std::string& device) const {
        const Run run = train({headlessProgram(), "serve-case"},
                              {{"env", {"line"}}, {"device", {device}}, {"profile", {"on"}}}, *stop_);
        if (!run.profile || run.profile->operators.empty()) throw std::runtime_error("the profile has no operators");
        return std::string("its trace has operators") + (device == "cpu" ? "" : " and kernels");
    }

    const std::atomic<bool>* stop_;
    CheckSink sink_;
    std::map<std::string, Losses> eager_;  ///< Has the losses on the CPU, by workload.
};

/// Another library draws its own weights and trajectories, so its losses cannot be compared.
std::string requireTransitions(const Run& run, double expected) {
    if (run.timed.transitions != std::vector(kIterations, expected))
        throw std::runtime_error("its trajectories have the wrong length");
    return "it trains, with finite losses and trajectories of the right length";
}

std::string tryTorchgfn(const std::string& python, const std::string& device, const std::atomic<bool>& stop) {
    constexpr double kTransitions = 8 * (5 + 1);  // Each trajectory has its steps and its exit.
    const Run run =
        train({python, python::resource("torchgfn_backend.py")},
              {{"backend", {"torchgfn"}}, {"env", {"line"}}, {"line_n_steps", {"5"}}, {"device", {device}}}, stop);
    return requireTransitions(run, kTransitions);
}

}  // namespace

std::string describeNativeBackend() {
    Json devices = Json::array();
    for (const DeviceInfo& device : nativeBackend().devices())
        devices.push_back({{"name", device.name}, {"model", device.model}, {"problem", device.problem}});
    Json sets = Json::array();
    for (const auto& [name, isPresent] : nativeBackend().instructionSets())
        sets.push_back({{"name", name}, {"present", isPresent}});
    const Values machine = nativeBackend().machine({{std::string(opt::device), "cpu"}});
    return json::dump({{"machine", json::write(machine)}, {"devices", devices}, {"instruction_sets", sets}}) + "\n";
}

Values checkNativeBackend(const std::atomic<bool>& stop, const CheckSink& sink) {
    Json answer;
    try {
        answer = ask({headlessProgram(), "describe-native"}, stop);
    } catch (const std::runtime_error& error) {
        if (!stop) sink({"device", "all", "loading LibTorch and the driver", Result::Fails, error.what()});
        return describeMachine();
    }
    const json::Reader found(answer, "");
    Values machine = json::readValues(found.object("machine"));
    NativeChecks checks(stop, sink);
    for (const json::Reader& device : found.objects("devices")) {
        const std::string name = device.text("name");
        if (name != "cpu" && !device.text("model").empty()) machine.set(name, device.text("model"));
        if (device.text("problem").empty()) {
            checks.checkDevice(name);
        } else {
            sink({"device", name, "eager", Result::Absent, device.text("problem")});
        }
    }
    for (const json::Reader& set : found.objects("instruction_sets")) {
        if (set.flag("present")) {
            checks.checkInstructionSet(set.text("name"));
        } else {
            sink({"instruction_set", set.text("name"), "fused kernels", Result::Absent, "this processor lacks it"});
        }
    }
    return machine;
}

void checkPython(const std::string& python, bool triesCompiling, const std::atomic<bool>& stop, const CheckSink& sink) {
    const std::string program = python::resource("doctor_check.py");
    Json answer;
    const bool starts = report({"python", python, "start"}, stop, sink, [&] {
        answer = ask({python, program, "describe"}, stop);
        return text::join(json::Reader(answer, "").texts("versions"), ", ");
    });
    if (!starts) return;
    const json::Reader found(answer, "");
    const auto isMissing = [&](const std::string& need, const std::string& part) {
        const std::string cause = found.object("missing").text(need);
        if (!cause.empty()) sink({"python", python, part, Result::Absent, cause});
        return !cause.empty();
    };
    if (isMissing("torch", "torch")) return;

    // The CPU comes first, and is compared with the same training in plain Python.
    Losses expected = found.numbers("losses");
    std::string source = "plain Python";
    const auto checkTraining = [&](const std::string& part, const std::string& device, const std::string& mode) {
        return report({"python", python, part}, stop, sink, [&] {
            const Json trained = ask({python, program, mode, device}, stop);
            const Losses losses = json::Reader(trained, "").numbers("losses");
            std::string detail = describeAgreement(requireEqualLosses(losses, expected, source), source);
            if (device == "cpu" && mode == "eager") std::tie(expected, source) = std::pair(losses, "eager on the CPU");
            return detail;
        });
    };
    for (const std::string& device : found.texts("devices")) {
        if (!checkTraining("torch on " + device, device, "eager")) continue;
        const std::string compiling = "torch.compile on " + device;
        if (triesCompiling && !isMissing("compiler for " + device, compiling))
            checkTraining(compiling, device, "compile");
        if (!isMissing("torchgfn", "torchgfn on " + device))
            report({"python", python, "torchgfn on " + device}, stop, sink,
                   [&] { return tryTorchgfn(python, device, stop); });
    }
    isMissing("cuda", "torch on cuda");
}

void checkBackendPython(const config::PythonNeed& need, const std::atomic<bool>& stop, const CheckSink& sink) {
    const std::optional<std::string> python = python::find(need);
    if (!python) {
        sink({"python", "for " + need.backend, "start", Result::Absent,
              "none is set up. Make one with `" + need.setUpCommand() + "`"});
        return;
    }
    report({"python", *python, need.backend + " on cpu"}, stop, sink, [&] {
        constexpr double kTransitions = 8 * ((3 * 3) + 1);
        const config::BackendEntry& backend = *config::backendOf({{std::string(opt::backend), need.backend}});
        const Run run =
            train({*python, python::resource(backend.bridge)},
                  {{"backend", {need.backend}}, {"env", {"ising"}}, {"ising_size", {"3"}}, {"device", {"cpu"}}}, stop);
        std::vector<std::string> versions{"Python " + run.machine.textOr("python")};
        for (const config::Choice& library : backend.libraries)
            versions.push_back(text::sentences({library.label, run.machine.textOr(library.name)}));
        return text::join(versions, ", ") + ": " + requireTransitions(run, kTransitions);
    });
}

}  // namespace gfnprof::app::doctor
