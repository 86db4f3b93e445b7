#pragma once

#include "gfn/workload.h"

namespace gfnprof::gfn {

/// log softmax over the allowed entries. The others get a huge negative number and not −∞, so no gradient is NaN.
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

    at::Tensor exits(const at::Tensor& states) const;
    at::Tensor isExit(const at::Tensor& states, const at::Tensor& actions) const override;
    at::Tensor isLegal(const at::Tensor& states, const at::Tensor& actions) const override;
    std::int64_t normalDraws() const override { return 0; }
    at::Tensor sampleActions(const at::Tensor& states, const at::Tensor& output, const at::Tensor& noise,
                             double epsilon) const override;
    at::Tensor logPf(const at::Tensor& states, const at::Tensor& output, const at::Tensor& actions) const override;
    at::Tensor logPb(const at::Tensor& children, const at::Tensor& output, const at::Tensor& actions) const override;
};

}  // namespace gfnprof::gfn
