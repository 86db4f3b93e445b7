#include "workers/rollout_workers.h"

#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <ATen/ThreadLocalState.h>
#include <omp.h>
#include <pthread.h>

#include <bit>

#include "gfn/busy_work.h"
#include "gfn/debug_error.h"

namespace gfnprof::workers {
namespace {

Limits limitsOf(const Values& config, const Values& settings) {
    const auto seconds = [](double count) {
        return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(count));
    };
    return {static_cast<std::size_t>(config[opt::proxyMaxBatch]), seconds(config[opt::proxyMaxWaitUs] / 1e6),
            seconds(settings[opt::proxyTimeout]), settings[opt::proxyRetries]};
}

std::size_t workerCount(const gfn::Model& model) {
    return static_cast<std::size_t>(model.config()[opt::rolloutWorkers]);
}

void setUpThread(std::size_t worker) {
    ::pthread_setname_np(::pthread_self(), ("worker " + std::to_string(worker + 1)).c_str());
    // LibTorch gives each thread a team of --threads on its first operator, and a worker is to be one thread.
    at::internal::lazy_init_num_threads();
    omp_set_num_threads(1);
}

}  // namespace

/// What a worker has in place of the model.
class RolloutWorkers::Placeholder : public gfn::Policy {
public:
    Placeholder(const gfn::Model& model, Crew<Request, Answer>& crew, std::size_t worker)
        : objective_(model.objective()),
          workload_(gfn::makeWorkload(model.config(), at::kCPU)),
          dropoutDraws_(model.dropoutDraws()),
          crew_(&crew),
          worker_(worker) {}

    const gfn::Objective& objective() const override { return objective_; }
    const gfn::Workload& workload() const override { return *workload_; }
    std::int64_t dropoutDraws() const override { return dropoutDraws_; }
    bool isDifferentiable() const override { return false; }

    gfn::Outputs forward(const gfn::Inputs& inputs, bool /*withLogF*/) override {
        return ask({{inputs.states, inputs.carry, inputs.noise, inputs.trajectories + first_}}).outputs;
    }

    gfn::Trajectories sample(const gfn::Sampling& share) {
        first_ = share.first;
        if (!objective_.debug) return gfn::sampleTrajectories(*this, share);
        const auto logZBits = [this] { return std::bit_cast<std::uint64_t>(ask({}).logZ); };
        const std::uint64_t before = logZBits();
        gfn::Trajectories trajectories = gfn::sampleTrajectories(*this, share);
        if (logZBits() != before) throw gfn::DebugError("log Z changed while a batch was sampled");
        return trajectories;
    }

private:
    Answer ask(Request request) const {
        const NamedScope scope("wait for the proxy");
        return crew_->ask(worker_, std::move(request));
    }

    gfn::Objective objective_;
    std::unique_ptr<gfn::Workload> workload_;
    std::int64_t dropoutDraws_;
    Crew<Request, Answer>* crew_;
    std::size_t worker_;
    std::int64_t first_ = 0;
};

RolloutWorkers::RolloutWorkers(gfn::Model& model, const Values& settings)
    : model_(&model), proxy_(model), crew_(workerCount(model), limitsOf(model.config(), settings)) {
    for (std::size_t worker = 0; worker < workerCount(model); ++worker)
        placeholders_.push_back(std::make_unique<Placeholder>(model, crew_, worker));
    crew_.run(setUpThread, {});
}

RolloutWorkers::~RolloutWorkers() = default;

gfn::Trajectories RolloutWorkers::sample(const gfn::Sampling& sampling) {
    const std::int64_t count = std::min(std::ssize(placeholders_), sampling.batchSize);
    std::vector<gfn::Trajectories> shares(static_cast<std::size_t>(count));
    std::vector<double> busyUs(shares.size());
    // The profiler follows a thread that is given this state.
    const at::ThreadLocalState state;
    const ScopeDetail detail = currentScopeDetail();
    const auto job = [&](std::size_t worker) {
        if (worker >= shares.size()) return;
        const double start = gfn::threadMicroseconds();
        const at::ThreadLocalStateGuard guard(state);
        setScopeDetail(detail);
        const NamedScope scope("rollout worker");
        gfn::Sampling share = sampling;
        share.first = sampling.batchSize * static_cast<std::int64_t>(worker) / count;
        share.batchSize = (sampling.batchSize * static_cast<std::int64_t>(worker + 1) / count) - share.first;
        shares[worker] = placeholders_[worker]->sample(share);
        busyUs[worker] = gfn::threadMicroseconds() - start;
    };

    const auto start = Clock::now();
    activity_ = {crew_.run(job, [this](const std::vector<Request>& batch) { return proxy_.serve(batch); })};
    activity_.availableMs = std::chrono::duration<double, std::milli>(Clock::now() - start).count() *
                            static_cast<double>(placeholders_.size());
    for (const double each : busyUs) activity_.busyMs += each / 1000;
    for (const gfn::Trajectories& share : shares) activity_.rows += share.states.size(0);
    return gfn::joinShares(*model_, sampling, shares);
}

}  // namespace gfnprof::workers
