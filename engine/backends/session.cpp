#include "backends/session.h"

#include <array>
#include <chrono>
#include <utility>

#include "backends/devices.h"
#include "fused/trainers.h"
#include "gfn/scope.h"

namespace gfnprof::native {
namespace {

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

std::unique_ptr<gfn::Trainer> trainerFor(gfn::Model& model) {
    return fused::makeTrainer(model,
                              model.config().text("compile") == "eager" ? nullptr : makeRecorder(model.device()));
}

Session::Session(const Values& config, c10::Device device) : device_(device) {
    Stopwatch watch(device);
    model_ = std::make_unique<gfn::Model>(config, device);
    const double modelSeconds = watch.lapMs() / 1000;
    trainer_ = trainerFor(*model_);
    const double trainerSeconds = watch.lapMs() / 1000;

    const fused::Parts parts = fused::partsOf(config.text("compile"));
    prepared_ = {model_->parameters().count(), modelSeconds, {parts.estimators, parts.loss, parts.step}};
    (prepared_.compiled.any() ? prepared_.compiled.seconds : prepared_.setupSeconds) += trainerSeconds;
}

Iteration Session::iterate(std::int64_t index) {
    constexpr std::array names{"sample", "loss", "backward", "optimizer"};
    std::array<double, names.size()> ms{};
    const bool phased = trainer_->hasPhases();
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
    phase(1, [&] { trainer_->computeLoss(); });
    phase(2, [&] { trainer_->backward(); });
    phase(3, [&] {
        trainer_->update();
        const NamedScope scope("logging");
        result = trainer_->result();
    });

    Iteration iteration{false, stats::sum(ms), result.loss, static_cast<double>(result.transitions),
                        static_cast<double>(result.rows)};
    for (std::size_t number = 0; phased && number < names.size(); ++number)
        iteration.phases.push_back({names.at(number), ms.at(number)});
    return iteration;
}

gfn::Model& Session::currentModel() {
    trainer_->publishWeights();
    return *model_;
}

}  // namespace gfnprof::native
