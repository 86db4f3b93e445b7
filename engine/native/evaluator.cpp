#include "native/evaluator.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "backends/session.h"
#include "gfn/sampler.h"
#include "native/target.h"

namespace gfnprof::native {
namespace {

/// A stopped run still gets its last evaluation if that takes no longer than this.
constexpr std::chrono::milliseconds kQuickEvaluation(150);

using StopCheck = std::function<void()>;

void drawBatches(gfn::Model& model, std::int64_t iteration, std::int64_t count, const StopCheck& mayGoOn,
                 const std::function<void(const gfn::Trajectories&)>& take) {
    const gfn::Draws draws(model.objective().seed, gfn::Stream::Evaluation, iteration);
    const std::int64_t most = samplesAtOnce(model);
    for (std::int64_t first = 0; first < count; first += most) {
        mayGoOn();
        take(sampleTrajectories(model, {std::min(most, count - first), draws.forBatch(first), false}));
    }
}

std::vector<Rollout> drawRollouts(gfn::Model& model, std::int64_t iteration, std::int64_t count,
                                  const StopCheck& mayGoOn) {
    std::vector<Rollout> rollouts;
    drawBatches(model, iteration, count, mayGoOn, [&](const gfn::Trajectories& batch) {
        const at::Tensor states = batch.padded(batch.states);
        const at::Tensor actions = batch.padded(batch.actions);
        const at::Tensor logRewards = model.workload().logReward(batch.terminalStates);
        for (std::int64_t b = 0; b < batch.batchSize; ++b) {
            const auto length = batch.lengths[b].item<std::int64_t>();
            const at::Tensor moves = actions[b].narrow(0, 0, length - 1);
            rollouts.push_back(
                {logRewards[b].item<double>(), gfn::toVector(moves), gfn::toVector(batch.terminalStates[b]),
                 gfn::toVector(model.workload().pictures().trace(states[b].narrow(0, 0, length), moves))});
        }
    });
    return rollouts;
}

/// The three tensors have an entry per terminal state, or are undefined.
Distribution chartDistribution(gfn::Model& model, std::int64_t iteration, const at::Tensor& chartCell,
                               const at::Tensor& learned, const at::Tensor& target, const StopCheck& mayGoOn) {
    const gfn::Pictures pictures = model.workload().pictures();
    const gfn::Chart& chart = pictures.chart;
    Distribution result{chart.kind, chart.xLabel, chart.yLabel, chart.x, chart.names};
    const std::int64_t cells = std::ssize(chart.x) * (chart.kind == "heatmap" ? std::ssize(chart.x) : 1);
    if (chartCell.defined()) {
        result.learned = gfn::toVector(chartCell.bincount(learned, cells));
        result.target = gfn::toVector(chartCell.bincount(target.cpu(), cells));
        return result;
    }

    result.draws = kDistributionDraws;
    if (!model.objective().clipsRewards() && pictures.target) result.target = pictures.target();
    std::vector<at::Tensor> parts;
    drawBatches(model, iteration, result.draws, mayGoOn,
                [&](const gfn::Trajectories& batch) { parts.push_back(pictures.project(batch.terminalStates).cpu()); });
    const at::Tensor projected = at::cat(parts);
    result.learned =
        gfn::toVector(chart.kind == "scatter"
                          ? projected
                          : projected.masked_select(projected >= 0).bincount({}, cells).to(at::kDouble) / result.draws);
    return result;
}

}  // namespace

std::int64_t samplesAtOnce(const gfn::Model& model) {
    // As many as keep the trajectories to a million numbers, and the activations of a step to 16 million.
    const gfn::Shape shape = model.workload().shape();
    const std::int64_t most = std::min(1'000'000 / (shape.maxSteps * shape.stateSize),
                                       static_cast<std::int64_t>(16e6 / model.activationsPerRow()));
    return std::max(model.objective().batchSize, most);
}

Evaluator::Target Evaluator::targetOf(const gfn::Model& model, const StopCheck& mayGoOn) const {
    const gfn::TargetTable table = exactTarget(case_, sink_, mayGoOn);
    const at::Tensor logReward = table.logReward.to(at::kDouble).clamp_min(model.objective().logRewardMin);
    const bool onDevice = case_.settings[opt::datasetOnDevice];
    return {logReward.softmax(0).to(onDevice ? model.device() : at::kCPU), table.chartCell,
            logReward.logsumexp(0).item<double>()};
}

void Evaluator::evaluate(gfn::Model& model, std::int64_t done, double seconds, bool withSamples) {
    const StopCheck mayGoOn = [this, start = std::chrono::steady_clock::now()] {
        if (*stop_ && std::chrono::steady_clock::now() - start > kQuickEvaluation)
            throw SessionEnded({Status::Stopped});
    };
    Evaluation evaluation{done, seconds, gfn::learnedLogZ(model)};
    // Clipping changes the target, so the closed forms no longer hold.
    if (!model.objective().clipsRewards()) evaluation.logZTrue = model.workload().logZ();
    if (!target_ && gfn::enumerableStates(model.workload())) target_ = targetOf(model, mayGoOn);
    const Target target = target_.value_or(Target());
    at::Tensor learned;
    if (target_) {
        learned = gfn::terminalProbabilities(model, case_.settings[opt::evalBatchSize], mayGoOn);
        evaluation.l1 = (learned.to(target.probability.device()) - target.probability).abs().sum().item<double>();
        if (std::isnan(evaluation.logZTrue)) evaluation.logZTrue = target.logZ;
    }
    sink_(evaluation);

    if (withSamples) {
        const gfn::Drawing drawing = model.workload().pictures().drawing;
        sink_(Samples{done, drawing.kind, drawing.xLabel, drawing.yLabel, drawing.size,
                      drawRollouts(model, done, case_.settings[opt::numRolloutSamples], mayGoOn),
                      chartDistribution(model, done, target.chartCell, learned, target.probability, mayGoOn)});
    }
}

}  // namespace gfnprof::native
