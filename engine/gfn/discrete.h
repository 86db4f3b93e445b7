#pragma once

#include "gfn/workload.h"

namespace gfnprof::gfn {

/// What is not allowed gets this logit and not −∞, so that no gradient is NaN.
inline constexpr double kMasked = -1e30;

/// log softmax over the allowed entries.
at::Tensor maskedLogSoftmax(const at::Tensor& logits, const at::Tensor& allowed);
/// (1 − ε)·p + ε·uniform over the allowed entries.
at::Tensor explore(const at::Tensor& logProbs, const at::Tensor& allowed, double epsilon);

/// A workload whose actions are indices. The last is exit, and backward action a undoes forward action a.
class DiscreteWorkload : public Workload {
public:
    /// Exit included.
    virtual std::int64_t actionCount() const = 0;
    virtual at::Tensor forwardMask(const at::Tensor& states) const = 0;
    virtual at::Tensor backwardMask(const at::Tensor& states) const = 0;
    /// How many states there are, terminal or not.
    virtual double stateCount() const = 0;
    /// The numbers of a state are whole, and span no more than this many values.
    virtual std::int64_t radix() const = 0;

    /// log P_F of every action.
    virtual at::Tensor forwardLogProbs(const at::Tensor& output, const at::Tensor& allowed) const;
    /// The probabilities with which actions are sampled.
    virtual at::Tensor samplingProbs(const at::Tensor& output, const at::Tensor& allowed, double epsilon) const;

    /// The log of the flow out of each state, where the outputs are log edge flows.
    at::Tensor logOutflow(const at::Tensor& states, const at::Tensor& output) const;
    at::Tensor exits(const at::Tensor& states) const;
    at::Tensor isExit(const at::Tensor& states, const at::Tensor& actions) const override;
    at::Tensor isLegal(const at::Tensor& states, const at::Tensor& actions) const override;
    std::int64_t normalDraws() const override { return 0; }
    at::Tensor sampleActions(const at::Tensor& states, const at::Tensor& output, const at::Tensor& noise,
                             double epsilon) const override;
    at::Tensor logPf(const at::Tensor& states, const at::Tensor& output, const at::Tensor& actions) const override;
    at::Tensor logPb(const at::Tensor& children, const at::Tensor& output, const at::Tensor& actions) const override;

protected:
    /// P_F and P_B as two heads on one trunk, and log F as a network of its own.
    std::vector<NetworkSpec> withSharedTrunk(const MlpSpec& mlp, bool withLogF) const;
};

}  // namespace gfnprof::gfn
