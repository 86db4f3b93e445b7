#pragma once

#include <memory>
#include <vector>

#include "gfn/policy.h"

namespace gfnprof::gfn {

/// A case's workload with its networks and their weights.
class Model : public Policy {
public:
    Model(const Values& config, at::Device device);
    /// The model with shapes but no weights, for counting.
    static Model outline(const Values& config) { return {config, at::kCPU, at::kMeta}; }

    const Values& config() const { return config_; }
    const Objective& objective() const override { return objective_; }
    const Workload& workload() const override { return *workload_; }
    const std::vector<NetworkSpec>& specs() const { return specs_; }
    Network& network(std::size_t index) const { return *networks_.at(index); }
    const Parameters& parameters() const { return parameters_; }
    at::Device device() const { return parameters_.device(); }
    /// Undefined unless the loss is tb.
    const at::Tensor& logZ() const { return logZ_; }
    std::int64_t dropoutDraws() const override;
    bool isDifferentiable() const override { return true; }
    double activationsPerRow() const;
    /// The most states that a loss passes through one network.
    std::int64_t mostRowsInLoss() const;

    /// Runs one network for those of `heads` that it has, and adds them to `outputs`. Network 0 is P_F's.
    void evaluate(std::size_t network, const Inputs& inputs, Heads heads, Outputs& outputs);
    Outputs forward(const Inputs& inputs, bool withLogF) override;
    /// The number of states that have been passed through a network.
    std::int64_t rowsEvaluated() const { return rowsEvaluated_; }

    /// Has another implementation, on the same parameters, stand in for a network. Null ends that.
    void substitute(std::size_t index, Network* network) { substitutes_.at(index) = network; }

    /// With log_variance, the estimate of the last batch that was trained on.
    double batchLogZ = kUnknown;

private:
    Model(const Values& config, at::Device device, at::Device weightsDevice);

    Values config_;
    Objective objective_;
    std::unique_ptr<Workload> workload_;
    std::vector<NetworkSpec> specs_;
    Parameters parameters_;
    std::vector<std::unique_ptr<Network>> networks_;
    std::vector<Network*> substitutes_;
    at::Tensor logZ_;
    std::int64_t rowsEvaluated_ = 0;
};

}  // namespace gfnprof::gfn
