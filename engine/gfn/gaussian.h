#pragma once

#include "gfn/workload.h"

namespace gfnprof::gfn {

/// Independent normals. The two tensors broadcast against a batch of points.
struct Gaussian {
    at::Tensor mean;
    at::Tensor deviation;

    /// Summed over the last dimension.
    at::Tensor logDensity(const at::Tensor& x) const;
};

/// A workload whose state is a position and a clock, (y, k/ticks). An action is the change of y. After a fixed number
/// of moves the exit is forced.
class GaussianWorkload : public Workload {
public:
    GaussianWorkload(std::int64_t dim, std::int64_t moves, std::int64_t ticksPerUnit, at::Device device);

    /// The density of the move that leaves each state.
    virtual Gaussian forwardPolicy(const at::Tensor& states, const at::Tensor& output) const = 0;
    /// The density of the move that led to each child.
    virtual Gaussian backwardPolicy(const at::Tensor& children, const at::Tensor& output) const = 0;

    at::Tensor initialStates(std::int64_t count) const override;
    at::Tensor isExit(const at::Tensor& states, const at::Tensor& actions) const override;
    at::Tensor isLegal(const at::Tensor& states, const at::Tensor& actions) const override;
    at::Tensor step(const at::Tensor& states, const at::Tensor& actions) const override;
    at::Tensor undo(const at::Tensor& children, const at::Tensor& actions) const override;
    std::int64_t normalDraws() const override { return dim_; }
    at::Tensor sampleActions(const at::Tensor& states, const at::Tensor& output, const at::Tensor& noise,
                             double epsilon) const override;
    at::Tensor logPf(const at::Tensor& states, const at::Tensor& output, const at::Tensor& actions) const override;
    at::Tensor logPb(const at::Tensor& children, const at::Tensor& output, const at::Tensor& actions) const override;

protected:
    std::int64_t dim() const { return dim_; }
    std::int64_t moves() const { return moves_; }
    at::Tensor position(const at::Tensor& states) const { return states.narrow(1, 0, dim_); }
    /// k, as a column.
    at::Tensor movesMade(const at::Tensor& states) const;

private:
    std::int64_t dim_;
    std::int64_t moves_;
    std::int64_t ticksPerUnit_;
    at::Device device_;
};

}  // namespace gfnprof::gfn
