// The native backend, and the session that it opens.

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <c10/core/DeviceGuard.h>
#include <caffe2/core/common.h>
#include <omp.h>
#include <torch/version.h>

#include <chrono>
#include <mutex>

#include "backends/backend.h"
#include "backends/machine.h"
#include "base/text.h"
#include "config/schedule.h"
#include "fused/check.h"
#include "fused/simd/kernels.h"
#include "fused/simd/targets.h"
#include "gfn/enumerate.h"
#include "native/case_memory.h"
#include "native/cuda_driver.h"
#include "native/devices.h"
#include "native/evaluator.h"
#include "native/memory.h"
#include "native/profiler.h"
#include "native/training.h"
#include "record/run.h"

namespace gfnprof::native {
namespace {

/// With more states than this, an evaluation takes seconds.
constexpr double kManyStates = 100'000;
constexpr std::string_view kOutOfMemory =
    "out of memory; lower the batch size, the environment's size, the networks' widths or --eval-batch-size";

/// Returns the error against eager, or throws if it is too large to be rounding.
double requireAgreement(const config::Case& toRun, c10::Device device, const EventSink& sink) {
    const fused::CheckResult result = fused::checkAgainstEager(
        toRun.config, device, [&](gfn::Model& model) { return trainerFor(model, workersFor(model, toRun.settings)); },
        [&](double rows) { requireMemoryForCheck(toRun, device, rows); });
    const std::string mode = toRun.config[opt::compile];
    const std::string finding = result.where + " has a relative error of " + text::significant(result.relativeError);
    std::string inFloat64;
    if (result.float64) {
        inFloat64 = ". Against float64, " + mode + " is off by " +
                    text::significant(result.float64->candidate.relativeError) + " and eager by " +
                    text::significant(result.float64->eager.relativeError);
    }
    if (!result.agrees) {
        throw std::runtime_error("compile mode " + mode + " disagrees with eager: " + finding + ", and the limit is " +
                                 text::exact(fused::kMaxRelativeError) + inFloat64);
    }
    if (result.float64) sink(Remark{"It differs from eager by rounding: " + finding + inFloat64 + "."});
    return result.relativeError;
}

/// LibTorch's own message is a failed assertion, with the allocator's source line.
std::string causeOf(const c10::Error& error) {
    const std::string message = error.what_without_backtrace();
    return message.find("can't allocate memory") != std::string::npos ? std::string(kOutOfMemory) : message;
}

class NativeSession : public Session {
public:
    NativeSession(const config::Case& toRun, const std::atomic<bool>& stop, EventSink sink)
        : case_(toRun),
          stop_(&stop),
          sink_(std::move(sink)),
          device_(requireDevice(toRun.config[opt::device])),
          evaluator_(toRun, stop, sink_) {
        // A GPU that is full would fail its first kernel, which says less.
        requireMemory(case_, device_);
        if (const std::string problem = device_.is_cpu() ? "" : tryKernels(device_); !problem.empty())
            throw std::runtime_error("--device: '" + device_.str() + "' is not available: " + problem + ".");
        perform([this] { prepare(); });
    }

    void advance(std::int64_t first, std::int64_t count, bool isWarmup) override {
        peakMemory_->resume();
        perform([&] {
            if (!case_.group.empty() && !isWarmup) training_->prime(first);
            for (std::int64_t index = first; index < first + count; ++index) {
                sink_(training_->iterate(index));
                if (!isWarmup) training_->addWorkerActivity(workers_);
            }
        });
        if (!isWarmup && workers_.iterations > 0) sink_(workers_);
    }

    void evaluate(std::int64_t done, double seconds, bool withSamples) override {
        peakMemory_->pause();
        perform([&] { evaluator_.evaluate(training_->currentModel(), done, seconds, withSamples); });
    }

    TensorFile save() override {
        peakMemory_->pause();
        return perform([this] { return training_->state(); });
    }

    void restore(const std::function<TensorFile()>& readCheckpoint) override {
        peakMemory_->pause();
        perform([&] { training_->restore(readCheckpoint()); });
    }

    void profile(std::int64_t done) override {
        peakMemory_->pause();
        perform([&] {
            const bool startsFromSeed = config::Schedule::of(case_.settings).startsFromSeed;
            if (startsFromSeed) {
                training_.reset();  // Two models may not fit.
                training_ = std::make_unique<Training>(case_, device_);
            }
            profileCase(case_, *training_, startsFromSeed ? 0 : done, *stop_, sink_);
        });
    }

    double peakMemoryMb() const override { return peakMemory_->residentMb(); }
    double peakGpuMb() const override { return peakMemory_->gpuMb(); }
    bool evaluatesSlowly() const override { return evaluatesSlowly_; }
    bool primesTurns() const override { return training_->canPrime(); }

private:
    /// Runs `work` with LibTorch set up for this case, since another session may have set it up for its own.
    template <typename Work>
    std::invoke_result_t<Work> perform(const Work& work) const {
        try {
            const c10::DeviceGuard current(device_);
            const auto threads = static_cast<int>(case_.config[opt::threads]);
            if (!peakMemory_ || at::get_num_threads() != threads) at::set_num_threads(threads);
            omp_set_num_threads(threads);  // The kernels' runtime, in case it is not the one that LibTorch uses.
            at::globalContext().setDeterministicAlgorithms(case_.config[opt::deterministic], false);
            at::globalContext().setDeterministicFillUninitializedMemory(false);
            return work();
        } catch (const c10::Error& error) {
            throw std::runtime_error(causeOf(error));
        } catch (const std::bad_alloc&) {
            throw std::runtime_error(std::string(kOutOfMemory));
        }
    }

    void prepare() {
        const bool isCompiled = case_.config[opt::compile] != "eager";
        if (const auto reason = isCompiled && device_.is_cuda() ? whyNoGraphs() : std::nullopt)
            throw SessionEnded({Status::Skipped, *reason});
        const auto start = std::chrono::steady_clock::now();
        const double error = isCompiled ? requireAgreement(case_, device_, sink_) : kNaN;
        const std::chrono::duration<double> checkTime = std::chrono::steady_clock::now() - start;

        peakMemory_ = std::make_unique<CaseMemory>(device_);
        training_ = std::make_unique<Training>(case_, device_);
        evaluatesSlowly_ = gfn::enumerableStates(training_->currentModel().workload()).value_or(0) > kManyStates;
        Prepared prepared = training_->prepared();
        prepared.compiled.maxRelativeError = error;
        if (isCompiled) prepared.compiled.checkSeconds = checkTime.count();
        sink_(prepared);
    }

    config::Case case_;
    const std::atomic<bool>* stop_;
    EventSink sink_;
    c10::Device device_;
    Evaluator evaluator_;
    std::unique_ptr<CaseMemory> peakMemory_;
    std::unique_ptr<Training> training_;
    WorkerTotals workers_;
    bool evaluatesSlowly_ = false;
};

class NativeBackend : public InProcessBackend {
public:
    std::vector<DeviceInfo> devices() const override { return native::devices(); }

    Values resolve(Values config) const override {
        const DeviceChoice choice = resolveDevice(config[opt::device]);
        const std::scoped_lock lock(mutex_);
        if (!choice.passedOver.empty()) automatic_ = choice;
        config.set(opt::device, choice.name);
        if (config[opt::threads] == 0) config.set(opt::threads, defaultThreads_);
        return config;
    }

    Values machine(const Values& config) const override {
        Values facts = describeMachine();
        facts.set("torch", TORCH_VERSION);
        if (const auto& built = caffe2::GetBuildOptions(); built.contains("BLAS_INFO"))
            facts.set("blas", built.at("BLAS_INFO"));
        facts.set("simd", fused::kernels().instructionSet);
        for (const DeviceInfo& device : native::devices()) {
            if (device.name == config[opt::device] && device.name != "cpu" && !device.model.empty())
                facts.set("gpu", device.model);
        }
        if (const std::string version = driver::cudaVersion(); !version.empty()) facts.set("cuda_driver", version);
        const std::scoped_lock lock(mutex_);
        if (automatic_.name == config[opt::device]) facts.set(kGpuProblem, automatic_.passedOver);
        return facts;
    }

    double memoryShare(const Values& config) const override {
        try {
            return native::memoryShare(config, requireDevice(resolveDevice(config[opt::device]).name));
        } catch (const std::exception&) {
            return 0;  // The case will fail with that cause as soon as it is opened.
        }
    }

    std::unique_ptr<Session> open(const config::Case& toRun, const std::atomic<bool>& stop, EventSink sink) override {
        return std::make_unique<NativeSession>(toRun, stop, std::move(sink));
    }

    std::string tryDevice(const std::string& name) const override { return tryKernels(requireDevice(name)); }

    std::vector<std::pair<std::string, bool>> instructionSets() const override {
        std::vector<std::pair<std::string, bool>> all;
        for (const std::string& name : fused::compiledInstructionSets())
            all.emplace_back(name, kernelsFor(name) != nullptr);
        return all;
    }

    void useInstructionSet(const std::string& name) override {
        const fused::Kernels* table = kernelsFor(name);
        if (table == nullptr) throw std::runtime_error("There are no kernels for " + name + " on this machine.");
        fused::useKernels(*table);
    }

private:
    static const fused::Kernels* kernelsFor(const std::string& instructionSet) {
        const auto found =
            std::ranges::find(fused::supportedKernels(), instructionSet, &fused::Kernels::instructionSet);
        return found != fused::supportedKernels().end() ? *found : nullptr;
    }

    std::int64_t defaultThreads_ = at::get_num_threads();
    mutable std::mutex mutex_;
    mutable DeviceChoice automatic_;  ///< Is what `auto` means, once it has passed over a GPU.
};

}  // namespace
}  // namespace gfnprof::native

std::unique_ptr<gfnprof::InProcessBackend> gfnprof::makeNativeBackend() {
    native::devices();
    return std::make_unique<native::NativeBackend>();
}
