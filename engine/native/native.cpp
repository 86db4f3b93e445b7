#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <c10/core/DeviceGuard.h>
#include <omp.h>
#include <torch/version.h>

#include <stdexcept>

#include "backends/backend.h"
#include "backends/machine.h"
#include "fused/simd/kernels.h"
#include "native/devices.h"
#include "native/memory.h"
#include "native/profiler.h"
#include "native/timed_pass.h"

namespace gfnprof::native {
namespace {

Finished runCase(const config::Case& toRun, const std::atomic<bool>& stop, const EventSink& sink) {
    const Values& config = toRun.config;
    const c10::Device device = requireDevice(config[opt::device]);
    if (device.is_cuda() && config[opt::compile] != "eager") {
        if (auto reason = whyNoGraphs()) return {Status::Skipped, std::move(*reason)};
    }
    requireMemory(config, device);
    const c10::DeviceGuard current(device);
    const auto threads = static_cast<int>(config[opt::threads]);
    at::set_num_threads(threads);
    omp_set_num_threads(threads);  // The kernels' runtime, in case it is not the one that LibTorch uses.
    at::globalContext().setDeterministicAlgorithms(config[opt::deterministic], false);
    at::globalContext().setDeterministicFillUninitializedMemory(false);

    Finished finished = timeCase(toRun, device, stop, sink);
    if (finished.status != Status::Completed || !toRun.settings[opt::profile]) return finished;
    if (profileCase(toRun, device, stop, sink)) return finished;
    return {Status::Stopped, "stopped in the profiling pass, after all timed iterations", finished.peakRssMb};
}

class NativeBackend : public Backend {
public:
    std::vector<DeviceInfo> devices() const override { return native::devices(); }

    Values resolve(Values config) const override {
        config.set(opt::device, resolveDevice(config[opt::device]));
        if (config[opt::threads] == 0) config.set(opt::threads, defaultThreads_);
        return config;
    }

    Values machine(const Values& config) const override {
        Values facts = describeMachine();
        facts.set("torch", TORCH_VERSION);
        facts.set("simd", fused::kernels().instructionSet);
        for (const DeviceInfo& device : native::devices()) {
            if (device.name == config[opt::device] && device.name != "cpu" && !device.model.empty())
                facts.set("gpu", device.model);
        }
        return facts;
    }

    Finished run(const config::Case& toRun, const std::atomic<bool>& stop, const EventSink& sink) override {
        try {
            return runCase(toRun, stop, sink);
        } catch (const c10::Error& error) {
            throw std::runtime_error(error.what_without_backtrace());
        } catch (const std::bad_alloc&) {
            throw std::runtime_error("out of memory");
        }
    }

private:
    std::int64_t defaultThreads_ = at::get_num_threads();
};

}  // namespace
}  // namespace gfnprof::native

std::unique_ptr<gfnprof::Backend> gfnprof::makeNativeBackend() {
    native::devices();
    return std::make_unique<native::NativeBackend>();
}
