#include <cmath>

#include "fused/nets/layers.h"
#include "fused/ops.h"
#include "fused/parallel.h"
#include "gfn/scope.h"

namespace gfnprof::fused {
namespace {

/// Neighbouring rows mostly have the same time, and then share one evaluation of the time embedding.
class Drift : public Network {
public:
    Drift(const NetworkPlan& plan, const gfn::DriftSpec& body, Weights& weights)
        : Network(plan),
          spec_(body),
          frequencies_(body.frequencies()),
          phase_(&weights.vector(plan.spec.name + ".phase", body.harmonics, gfn::Rate::Policy)),
          time_(weights, plan.spec.name + ".time", 2 * body.harmonics, body.timeBlocks(), plan.capacity),
          state_(weights, plan.spec.name + ".state", body.dim, body.embedding),
          joint_(weights, plan.spec.name + ".joint", body.embedding, body.jointBlocks(), plan.capacity),
          heads_(weights, plan, body.hidden),
          timeRow_(plan.capacity),
          waves_(plan.capacity, 2 * body.harmonics),
          wavesGradient_(plan.capacity, 2 * body.harmonics),
          embedded_(plan.capacity, body.embedding),
          slope_(plan.capacity, body.embedding),
          embeddedGradient_(plan.capacity, body.embedding) {}

    void forward(const StateRows& input, Range rows, gfn::Heads heads) override {
        encodeTimes(input.states, rows);
        time_.forward(waves_, timeRows(rows));
        state_.forward(positions(input, rows), embedded_[rows]);
        {
            const Scope scope("fused::add_time");
            forEach(rows, 0.2 * static_cast<double>(spec_.embedding), [&](Index row) {
                kernels().addScaled(embedded_[row], time_.output()[timeRow_[row]], 1, spec_.embedding);
            });
        }
        activate(gfn::Activation::Gelu, embedded_[rows], slope_[rows]);
        joint_.forward(embedded_, rows);
        heads_.forward(joint_.output(), rows, heads, outputs);
    }

    void backward(const StateRows& input, Range rows, gfn::Heads heads) override {
        heads_.backward(joint_.output(), rows, heads, gradients, joint_.gradient());
        joint_.backward(embedded_, rows, embeddedGradient_);
        activateBackward(gfn::Activation::Gelu, embedded_[rows], slope_[rows], embeddedGradient_[rows]);
        state_.backward(positions(input, rows), embeddedGradient_[rows]);

        const Scope scope("fused::time_backward");
        const Range times = timeRows(rows);
        time_.gradient()[times].zero();
        forEach(times, 0.2 * static_cast<double>(spec_.embedding * rows.size()) / static_cast<double>(times.size()),
                [&](Index time) {
                    const auto [first, last] = std::equal_range(&timeRow_[rows.begin], &timeRow_[rows.end], time);
                    kernels().addColumnSums(embeddedGradient_[Range{first - timeRow_.data(), last - timeRow_.data()}],
                                            time_.gradient()[time]);
                });
        time_.backward(waves_, times, wavesGradient_);
        const Index m = spec_.harmonics;
        for (Index time = times.begin; time < times.end; ++time) {
            const float* wave = waves_[time];
            const float* gradient = wavesGradient_[time];
            for (Index i = 0; i < m; ++i)
                phase_->gradient.data[i] += (gradient[i] * wave[m + i]) - (gradient[m + i] * wave[i]);
        }
    }

private:
    Matrix positions(const StateRows& input, Range rows) const { return input.states[rows].columns({0, spec_.dim}); }
    Range timeRows(Range rows) const { return {timeRow_[rows.begin], timeRow_[rows.end - 1] + 1}; }

    /// [sin θ, cos θ] with θ = t·ω + φ, once per run of equal times.
    void encodeTimes(Matrix states, Range rows) const {
        const Scope scope("fused::time_encoding");
        Index next = rows.begin == 0 ? 0 : timeRow_[rows.begin - 1] + 1;
        for (Index row = rows.begin; row < rows.end; ++row) {
            const float t = states[row][spec_.dim];
            if (row == rows.begin || t != states[row - 1][spec_.dim]) {
                float* wave = waves_[next++];
                for (Index i = 0; i < spec_.harmonics; ++i) {
                    const float theta = (t * frequencies_[static_cast<std::size_t>(i)]) + phase_->value.data[i];
                    wave[i] = std::sin(theta);
                    wave[spec_.harmonics + i] = std::cos(theta);
                }
            }
            timeRow_[row] = next - 1;
        }
    }

    gfn::DriftSpec spec_;
    std::vector<float> frequencies_;
    Weight* phase_;
    Stack time_;
    Linear state_;
    Stack joint_;
    LinearHeads heads_;
    Buffer<Index> timeRow_;
    Table waves_;
    Table wavesGradient_;
    Table embedded_;
    Table slope_;
    Table embeddedGradient_;
};

}  // namespace

std::unique_ptr<Network> makeNetwork(const NetworkPlan& plan, const gfn::DriftSpec& body, Weights& weights) {
    return std::make_unique<Drift>(plan, body, weights);
}

}  // namespace gfnprof::fused
