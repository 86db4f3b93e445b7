#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <c10/core/DeviceGuard.h>
#include <omp.h>
#include <torch/version.h>

#include <chrono>
#include <cmath>
#include <stdexcept>

#include "backends/backend.h"
#include "backends/devices.h"
#include "backends/evaluator.h"
#include "backends/machine.h"
#include "backends/memory.h"
#include "backends/profiler.h"
#include "config/text.h"
#include "fused/check.h"
#include "fused/simd/kernels.h"

namespace gfnprof::native {
namespace {

/// Returns the error against eager, or throws if it is too large.
double requireAgreement(const Values& config, c10::Device device) {
    const fused::Difference difference = fused::differenceFromEager(config, device, trainerFor);
    if (difference.relativeError > fused::kMaxRelativeError) {
        throw std::runtime_error("compile mode " + config.text("compile") +
                                 " disagrees with eager: " + difference.where + " has a relative error of " +
                                 text::significant(difference.relativeError) + ", and the limit is " +
                                 text::exact(fused::kMaxRelativeError));
    }
    return difference.relativeError;
}

/// The warm-up and the timed iterations.
Finished train(const config::Case& toRun, c10::Device device, const std::atomic<bool>& stop, const EventSink& sink) {
    const Values& config = toRun.config;
    const auto start = std::chrono::steady_clock::now();
    const double error = config.text("compile") == "eager" ? kNaN : requireAgreement(config, device);
    const std::chrono::duration<double> checkTime = std::chrono::steady_clock::now() - start;
    PeakMemory peakMemory;
    Session session(config, device);
    Prepared prepared = session.prepared();
    prepared.compiled.maxRelativeError = error;
    if (prepared.compiled.any()) prepared.compiled.checkSeconds = checkTime.count();
    sink(prepared);

    const std::int64_t warmup = config.integer("warmup_iters");
    const std::int64_t total = warmup + config.integer("n_iterations");
    Evaluator evaluator(toRun, session, sink);
    std::int64_t done = 0;
    double seconds = 0;
    for (; done < total && !stop; ++done) {
        if (evaluator.isDue(done)) peakMemory.leavingOut([&] { evaluator.evaluate(done, seconds); });
        Iteration iteration = session.iterate(done);
        iteration.warmup = done < warmup;
        seconds += iteration.ms / 1000;
        const double loss = iteration.loss;
        sink(std::move(iteration));
        if (!std::isfinite(loss)) {
            throw std::runtime_error("the loss is " + std::string(std::isnan(loss) ? "NaN" : "infinite") +
                                     " at iteration " + std::to_string(done + 1) +
                                     "; lower the learning rates, or use --debug to find the cause");
        }
    }
    const double peak = peakMemory.megabytes();
    evaluator.finish(done, seconds, done < total);
    if (done == total) return {Status::Completed, "", peak};
    return stoppedAfter(done, total, peak);
}

Finished runCase(const config::Case& toRun, const std::atomic<bool>& stop, const EventSink& sink) {
    const Values& config = toRun.config;
    const c10::Device device = requireDevice(config.text("device"));
    if (device.is_cuda() && config.text("compile") != "eager") {
        if (auto reason = whyNoGraphs()) return {Status::Skipped, std::move(*reason)};
    }
    requireMemory(config, device);
    const c10::DeviceGuard current(device);
    const auto threads = static_cast<int>(config.integer("threads"));
    at::set_num_threads(threads);
    omp_set_num_threads(threads);  // The kernels' runtime, in case it is not the one that LibTorch uses.
    at::globalContext().setDeterministicAlgorithms(config.flag("deterministic"), false);
    at::globalContext().setDeterministicFillUninitializedMemory(false);

    Finished finished = train(toRun, device, stop, sink);
    if (finished.status != Status::Completed || !toRun.settings.flag("profile")) return finished;
    if (profileCase(toRun, device, stop, sink)) return finished;
    return {Status::Stopped, "stopped in the profiling pass, after all timed iterations", finished.peakRssMb};
}

class NativeBackend : public Backend {
public:
    std::vector<DeviceInfo> devices() const override { return native::devices(); }

    Values resolve(Values config) const override {
        config.set("device", resolveDevice(config.text("device")));
        if (config.integer("threads") == 0) config.set("threads", defaultThreads_);
        return config;
    }

    Values machine(const Values& config) const override {
        Values facts = describeMachine();
        facts.set("torch", TORCH_VERSION);
        facts.set("simd", fused::kernels().instructionSet);
        for (const DeviceInfo& device : native::devices()) {
            if (device.name == config.text("device") && device.name != "cpu" && !device.model.empty())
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
