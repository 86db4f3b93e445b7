#include "native/memory.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "base/system.h"
#include "base/text.h"
#include "config/backends.h"
#include "gfn/model.h"
#include "native/devices.h"

namespace gfnprof::native {
namespace {

/// A process that uses CUDA takes about this much of the device for its context, and as much of the machine.
constexpr double kCudaProcessBytes = 1e9;

struct Need {
    double bytes = 0;
    bool onDevice = true;
    std::string cause;
};

std::vector<Need> needsOf(const Values& config) {
    const gfn::Model model = gfn::Model::outline(config);
    const gfn::Shape shape = model.workload().shape();
    const auto steps = static_cast<double>(shape.maxSteps);
    const bool compiled = config[opt::compile] != "eager";
    const auto described = [&](std::string_view key) {
        return config::Option{std::string(key)}.flag() + " " + config.textOr(key);
    };

    // Value, gradient and Adam's two moments. A compiled case has its own copies, and while it is checked a second
    // model and a copy of the state.
    const double perParameter = double{sizeof(float)} * (compiled ? 16 : 4);
    // Each activation and its gradient, and the bookkeeping of a step.
    const double perRow = double{sizeof(float)} * (compiled ? 3 : 2) *
                          (model.activationsPerRow() + static_cast<double>(shape.stateSize) + 32);
    const bool pairs = model.objective().loss == gfn::Loss::SubTb;
    // Eight doubles, in the sweep's record and in the window's or the command's.
    const double perIteration = sizeof(double) * 8 * 2;
    return {
        {perParameter * static_cast<double>(model.parameters().count()), true,
         "networks of " + text::grouped(model.parameters().count()) + " parameters; lower their widths or depths"},
        {perRow * static_cast<double>(model.objective().batchSize) * steps, true,
         described(opt::batchSize) + " with trajectories of up to " + text::grouped(shape.maxSteps) +
             " steps; lower the batch size, the environment's size or the networks' widths"},
        {pairs ? 3 * sizeof(double) * steps * steps : 0, true,
         "SubTB on trajectories of up to " + text::grouped(shape.maxSteps) + " steps; lower the environment's size"},
        {perIteration * static_cast<double>(config[opt::warmupIters] + config[opt::nIterations]), false,
         "the record of " + described(opt::warmupIters) + " and " + described(opt::nIterations) + "; lower them"},
    };
}

void requireRoom(const std::vector<Need>& needs, double available, const std::string& where) {
    double total = 0;
    for (const Need& need : needs) total += need.bytes;
    if (total > available) {
        throw std::runtime_error("This case may need " + text::bytes(total) + " of memory, and " + where + " has " +
                                 text::bytes(available) + " available. Most of it is for " +
                                 std::ranges::max(needs, {}, &Need::bytes).cause + ".");
    }
}

}  // namespace

void requireMemory(const Values& config, c10::Device device) {
    std::vector<Need> host;
    std::vector<Need> gpu;
    for (const Need& need : needsOf(config)) (need.onDevice && device.is_cuda() ? gpu : host).push_back(need);
    requireRoom(host, availableMemory(), "this machine");
    requireRoom(gpu, totalMemory(device), device.str());
}

double memoryShare(const Values& config, c10::Device device) {
    double gpu = device.is_cuda() ? kCudaProcessBytes : 0;
    double host = gpu + config::backendOf(config)->processBytes(config);
    for (const Need& need : needsOf(config)) (need.onDevice && device.is_cuda() ? gpu : host) += need.bytes;
    return std::fmax(host / sharedMemory(), gpu / totalMemory(device));
}

}  // namespace gfnprof::native
