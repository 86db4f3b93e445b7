#include "native/memory.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <stdexcept>
#include <vector>

#include "base/system.h"
#include "base/text.h"
#include "config/backends.h"
#include "fused/step_trainer.h"
#include "gfn/enumerate.h"
#include "native/cuda_driver.h"
#include "native/evaluator.h"

namespace gfnprof::native {
namespace {

/// A process that uses CUDA takes about this much of the device for its context, and as much of the machine.
constexpr double kCudaProcessBytes = 1e9;

struct Need {
    double bytes = 0;
    bool onDevice = true;
    std::string cause;
};

std::string described(const Values& values, IntegerKey key) {
    return config::Option{std::string(key)}.flag() + " " + std::to_string(values[key]);
}

/// An activation for each unit, and the bookkeeping of a step.
double bytesPerRow(const gfn::Model& model) {
    return sizeof(float) * (model.activationsPerRow() + static_cast<double>(model.workload().shape().stateSize) + 32);
}

Need needOfBatch(const gfn::Model& model, double bytes) {
    const std::string replayed =
        model.objective().replaySize > 0 ? " and " + described(model.config(), opt::replayBatchSize) : "";
    return {bytes, true,
            described(model.config(), opt::batchSize) + replayed + " with trajectories of up to " +
                text::grouped(model.workload().shape().maxSteps) +
                " steps; lower the batch size, the environment's size or the networks' widths"};
}

Need needOfTraining(const gfn::Model& model, c10::Device device) {
    const std::string mode = model.config()[opt::compile];
    const auto transitions = static_cast<double>(model.mostRowsInLoss());
    // Each activation has a gradient, and a compiled network a copy.
    if (mode != "step" || !device.is_cpu())
        return needOfBatch(model, (mode == "eager" ? 2 : 3) * bytesPerRow(model) * transitions);
    // Trajectories that meet in a state share its row, and keep only their scores apart.
    const auto rows = static_cast<double>(fused::planRollout(model).capacity);
    return needOfBatch(model, (3 * bytesPerRow(model) * rows) + (16 * sizeof(float) * transitions));
}

/// A checkpoint copies the actions twice. A compiled case is checked against a second buffer.
Need needOfReplay(const gfn::Model& model, bool compiled) {
    const gfn::Shape shape = model.workload().shape();
    const auto capacity = static_cast<double>(model.objective().replayCapacity);
    const auto numbers =
        static_cast<double>(shape.stateSize + (3 * std::max<std::int64_t>(2, model.workload().normalDraws())));
    return {(compiled ? 3.0 : 1.0) * sizeof(float) * numbers * static_cast<double>(shape.maxSteps) * capacity, true,
            described(model.config(), opt::replayCapacity) + "; lower it or the environment's size"};
}

Need needOfEvaluation(const gfn::Model& model, const Values& settings) {
    const gfn::Shape shape = model.workload().shape();
    const auto stateSize = static_cast<double>(shape.stateSize);
    const std::optional<double> states = gfn::enumerableStates(model.workload());
    const std::int64_t draws = std::max(settings[opt::numRolloutSamples], states ? 0 : kDistributionDraws);
    const auto samples = static_cast<double>(std::min(draws, samplesAtOnce(model)));
    const double trajectoryBytes = 4 * sizeof(float) * (stateSize + 8) * static_cast<double>(shape.maxSteps);
    Need sampling{samples * (bytesPerRow(model) + trajectoryBytes), true,
                  "the samples of an evaluation; lower the environment's size or the networks' widths"};
    if (!states) return sampling;
    // Each state is kept, with its reward and its probabilities.
    const double chunk = std::min(*states, static_cast<double>(settings[opt::evalBatchSize]));
    const Need enumeration{(chunk * bytesPerRow(model)) + (*states * ((2 * sizeof(float) * stateSize) + 64)), true,
                           "evaluating " + text::meanCount(*states) + " states with " +
                               described(settings, opt::evalBatchSize) + "; lower that or the environment's size"};
    return std::ranges::max(sampling, enumeration, {}, &Need::bytes);
}

std::vector<Need> needsOf(const Values& config, const Values& settings, c10::Device device) {
    const gfn::Model model = gfn::Model::outline(config);
    const gfn::Shape shape = model.workload().shape();
    const auto steps = static_cast<double>(shape.maxSteps);
    const bool compiled = config[opt::compile] != "eager";

    // Value, gradient and Adam's two moments. A compiled case has its own copies, and while it is checked a second
    // model and a copy of the state.
    const double perParameter = double{sizeof(float)} * (compiled ? 16 : 4);
    const bool pairs = model.objective().loss == gfn::Loss::SubTb;
    // Eight doubles, in the sweep's record and in the window's or the command's.
    const double perIteration = sizeof(double) * 8 * 2;
    return {
        {perParameter * static_cast<double>(model.parameters().count()), true,
         "networks of " + text::grouped(model.parameters().count()) + " parameters; lower their widths or depths"},
        needOfTraining(model, device),
        needOfReplay(model, compiled),
        needOfEvaluation(model, settings),
        {pairs ? 3 * sizeof(double) * steps * steps : 0, true,
         "SubTB on trajectories of up to " + text::grouped(shape.maxSteps) + " steps; lower the environment's size"},
        {perIteration * static_cast<double>(config[opt::warmupIters] + config[opt::nIterations]), false,
         "the record of " + described(config, opt::warmupIters) + " and " + described(config, opt::nIterations) +
             "; lower them"},
    };
}

void requireRoom(const std::vector<Need>& needs, double available, const std::string& where) {
    double total = 0;
    for (const Need& need : needs) total += need.bytes;
    if (total > available) {
        throw std::runtime_error("This case may need " + text::bytes(total) + " of memory, and " + where + " has " +
                                 text::bytes(available) + " available. Most of it is for " +
                                 std::ranges::max(needs, {}, &Need::bytes).cause +
                                 ". --no-memory-check runs it all the same.");
    }
}

/// Each reading makes and destroys a context, so the cases of a group share one.
double recentlyFree(c10::Device device) {
    using Clock = std::chrono::steady_clock;
    struct Reading {
        double bytes = 0;
        Clock::time_point validUntil;
    };
    thread_local std::map<int, Reading> readings;
    Reading& reading = readings[device.index()];
    if (Clock::now() > reading.validUntil)
        reading = {driver::freeMemory(device.index()), Clock::now() + std::chrono::seconds(1)};
    return reading.bytes;
}

}  // namespace

void requireMemory(const config::Case& toRun, c10::Device device) {
    if (toRun.settings[opt::noMemoryCheck]) return;
    std::vector<Need> host;
    std::vector<Need> gpu;
    for (const Need& need : needsOf(toRun.config, toRun.settings, device))
        (need.onDevice && device.is_cuda() ? gpu : host).push_back(need);
    requireRoom(host, availableMemory(), "this machine");
    if (device.is_cuda()) requireRoom(gpu, driver::freeMemory(device.index()), device.str());
}

void requireMemoryForCheck(const config::Case& toRun, c10::Device device, double rows) {
    if (toRun.settings[opt::noMemoryCheck] || !device.is_cpu()) return;
    const gfn::Model model = gfn::Model::outline(toRun.config);
    if (model.objective().matchesFlows()) rows *= static_cast<double>(1 + model.workload().shape().maxParents);
    Need need = needOfBatch(model, 2 * bytesPerRow(model) * rows);
    need.cause = "the check against eager of " + need.cause;
    requireRoom({need}, availableMemory(), "this machine");
}

double memoryShare(const Values& config, c10::Device device) {
    double gpu = device.is_cuda() ? kCudaProcessBytes : 0;
    double host = gpu + config::backendOf(config)->processBytes(config);
    for (const Need& need : needsOf(config, {}, device)) (need.onDevice && device.is_cuda() ? gpu : host) += need.bytes;
    return std::fmax(host / sharedMemory(), device.is_cuda() ? gpu / recentlyFree(device) : 0);
}

}  // namespace gfnprof::native
