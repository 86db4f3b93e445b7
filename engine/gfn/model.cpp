#include "gfn/model.h"

#include <utility>

#include "gfn/scope.h"

namespace gfnprof::gfn {
namespace {

std::vector<NetworkSpec> networksFor(const Workload& workload, const Objective& objective) {
    std::vector<NetworkSpec> specs = workload.networks(objective.hasLogF());
    if (!objective.matchesFlows()) return specs;
    // P_F's logits are the log edge flows, and there is no P_B.
    specs.resize(1);
    specs.front().widths.backward = 0;
    return specs;
}

}  // namespace

Model::Model(const Values& config, at::Device device) : Model(config, device, device) {}

Model::Model(const Values& config, at::Device device, at::Device weightsDevice)
    : config_(config),
      objective_(config),
      workload_(makeWorkload(config, device)),
      specs_(networksFor(*workload_, objective_)),
      parameters_(objective_.seed, weightsDevice),
      substitutes_(specs_.size()) {
    for (const NetworkSpec& spec : specs_) {
        networks_.push_back(
            std::visit([&](const auto& body) { return makeNetwork(spec, body, parameters_); }, spec.body));
    }
    if (objective_.hasLogZ()) logZ_ = parameters_.constant("log_z", {1}, 0, Rate::LogZ);
}

std::int64_t Model::dropoutDraws() const {
    const auto* lstm = std::get_if<LstmSpec>(&specs_.front().body);
    return lstm != nullptr ? lstm->dropoutDraws() : 0;
}

std::int64_t Model::mostRowsInLoss() const {
    const Shape shape = workload_->shape();
    return objective_.trainedSize() * shape.maxSteps * (objective_.matchesFlows() ? 1 + shape.maxParents : 1);
}

double Model::activationsPerRow() const {
    double total = 0;
    for (const auto& network : networks_) total += network->activationsPerRow();
    // Logits are masked, normalised and differentiated.
    for (const NetworkSpec& spec : specs_) total += 4 * static_cast<double>(spec.widths.forward + spec.widths.backward);
    return total;
}

Outputs Model::forward(const Inputs& inputs, bool withLogF) {
    Outputs outputs;
    evaluate(0, inputs, {.forward = true, .flow = withLogF}, outputs);
    return outputs;
}

void Model::evaluate(std::size_t network, const Inputs& inputs, Heads heads, Outputs& outputs) {
    heads = specs_[network].among(heads);
    if (!any(heads)) return;
    const ModuleScope scope(specs_[network].name);
    Network& implementation = substitutes_[network] != nullptr ? *substitutes_[network] : *networks_[network];
    rowsEvaluated_ += implementation.rowsComputed(inputs.states.size(0));
    Outputs result = implementation.forward(inputs, heads);
    for (const Head head : kHeads) {
        if (heads[head]) outputs[head] = std::move(result[head]);
    }
    if (result.carry.defined()) outputs.carry = std::move(result.carry);
}

}  // namespace gfnprof::gfn
