#include "native/training.h"

#include <array>
#include <chrono>
#include <cmath>
#include <utility>

#include "fused/trainers.h"
#include "gfn/scope.h"
#include "native/arrays.h"
#include "native/devices.h"
#include "workers/rollout_workers.h"

namespace gfnprof::native {
namespace {

/// A turn is primed for this long.
constexpr double kPrimingMs = 2;
/// Cold caches cost some tenths of a millisecond, which an iteration of this length does not notice.
constexpr double kLongIterationMs = 40;
constexpr const char* kBatchLogZ = "batch_log_z";

/// Reads the clock only once the device has finished.
class Stopwatch {
public:
    explicit Stopwatch(c10::Device device) : device_(device) { lapMs(); }

    double lapMs() {
        synchronize(device_);
        const auto now = std::chrono::steady_clock::now();
        return std::chrono::duration<double, std::milli>(now - std::exchange(last_, now)).count();
    }

private:
    c10::Device device_;
    std::chrono::steady_clock::time_point last_;
};

}  // namespace

std::shared_ptr<workers::RolloutWorkers> workersFor(gfn::Model& model, const Values& settings) {
    if (model.config().get(opt::rolloutWorkers).value_or(0) == 0) return nullptr;
    return std::make_shared<workers::RolloutWorkers>(model, settings);
}

std::unique_ptr<gfn::Trainer> trainerFor(gfn::Model& model, std::shared_ptr<workers::RolloutWorkers> workers) {
    gfn::Sampler sampler;
    if (workers)
        sampler = [crew = std::move(workers)](const gfn::Sampling& sampling) { return crew->sample(sampling); };
    return fused::makeTrainer(model, model.config()[opt::compile] == "eager" ? nullptr : makeRecorder(model.device()),
                              std::move(sampler));
}

Training::Training(const config::Case& toRun, c10::Device device) : device_(device) {
    const Values& config = toRun.config;
    Stopwatch watch(device);
    model_ = std::make_unique<gfn::Model>(config, device);
    workers_ = workersFor(*model_, toRun.settings);
    const double modelSeconds = watch.lapMs() / 1000;
    trainer_ = trainerFor(*model_, workers_);
    const double trainerSeconds = watch.lapMs() / 1000;

    const fused::Parts parts = fused::partsOf(config[opt::compile]);
    prepared_ = {model_->parameters().count(), modelSeconds, {parts.estimators, parts.loss, parts.step}};
    (prepared_.compiled.any() ? prepared_.compiled.seconds : prepared_.setupSeconds) += trainerSeconds;
    if (trainer_->kernelThreads() > 0)
        prepared_.compiled.kernelThreads = static_cast<double>(trainer_->kernelThreads());
}

Iteration Training::iterate(std::int64_t index) {
    constexpr std::array names{"sample", "replay", "loss", "backward", "optimizer"};
    std::array<double, names.size()> ms{};
    const bool phased = trainer_->hasPhases();
    const bool replays = model_->objective().replaySize > 0;
    gfn::IterationResult result;

    Stopwatch watch(device_);
    const auto phase = [&](std::size_t number, const auto& work) {
        if (phased) {
            const NamedScope scope(names.at(number));
            work();
        } else {
            work();
        }
        if (phased || number + 1 == names.size()) ms.at(number) = watch.lapMs();
    };
    phase(0, [&] { trainer_->sample(index); });
    if (replays) phase(1, [&] { trainer_->replay(index, true); });
    phase(2, [&] { trainer_->computeLoss(); });
    phase(3, [&] { trainer_->backward(); });
    phase(4, [&] {
        trainer_->update();
        const NamedScope scope("logging");
        result = trainer_->result();
    });

    Iteration iteration{false, stats::sum(ms), result.loss, static_cast<double>(result.transitions),
                        static_cast<double>(result.rows)};
    for (std::size_t number = 0; phased && number < names.size(); ++number) {
        if (number != 1 || replays) iteration.phases.push_back({names.at(number), ms.at(number)});
    }
    model_->batchLogZ = result.batchLogZ;
    lastMs_ = iteration.ms;
    return iteration;
}

void Training::prime(std::int64_t next) {
    if (!canPrime() || next == 0 || lastMs_ > kLongIterationMs) return;
    Stopwatch watch(device_);
    // The draws are those of earlier iterations, since the timed ones must be new to the branch predictor.
    double spentMs = 0;
    while (spentMs < kPrimingMs) {
        next = std::max<std::int64_t>(0, next - 1);
        trainer_->sample(next);
        trainer_->replay(next, false);
        trainer_->computeLoss();
        trainer_->backward();
        trainer_->skipUpdate();
        spentMs += watch.lapMs();
    }
}

void Training::addWorkerActivity(WorkerTotals& totals) const {
    if (!workers_) return;
    const workers::Activity& last = workers_->lastActivity();
    totals.batchSizes.resize(std::max(totals.batchSizes.size(), last.queue.batchSizes.size()));
    for (std::size_t index = 0; const std::int64_t count : last.queue.batchSizes)
        totals.batchSizes[index++] += static_cast<double>(count);
    ++totals.iterations;
    totals.rows += static_cast<double>(last.rows);
    totals.waitMs += std::chrono::duration<double, std::milli>(last.queue.waited).count();
    totals.busyMs += last.busyMs;
    totals.availableMs += last.availableMs;
    totals.retries += last.queue.retries;
}

TensorFile Training::state() {
    TensorFile file;
    for (const auto& [name, tensor] : trainer_->state()) file.arrays[name] = toArray(tensor);
    if (!std::isnan(model_->batchLogZ)) file.arrays[kBatchLogZ] = toArray(at::scalar_tensor(model_->batchLogZ));
    return file;
}

void Training::restore(const TensorFile& file) {
    gfn::TrainingState state = trainer_->state();
    for (auto& [name, tensor] : state) {
        const auto stored = file.arrays.find(name);
        if (stored == file.arrays.end() || stored->second.shape != tensor.sizes().vec())
            throw std::runtime_error("the checkpoint has no " + name + " of this model's shape");
        tensor = toTensor(stored->second);
    }
    trainer_->restore(state);
    if (file.arrays.contains(kBatchLogZ)) model_->batchLogZ = toTensor(file.arrays.at(kBatchLogZ)).item<double>();
}

gfn::Model& Training::currentModel() {
    trainer_->publishWeights();
    return *model_;
}

}  // namespace gfnprof::native
