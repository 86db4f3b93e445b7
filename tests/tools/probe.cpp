// probe FOLDER ITERATIONS 'KEY=VALUE ...'
//
// Trains a case, and writes what torchgfn needs to repeat each iteration and what it should then get.

#include <ATen/ATen.h>
#include <ATen/Parallel.h>

#include <fstream>
#include <iostream>

#include "fused/trainers.h"
#include "gfn/discrete.h"
#include "gfn/enumerate.h"
#include "gfn/scores.h"
#include "record/event_json.h"
#include "support/cases.h"

namespace gfnprof::test {
namespace {

/// Each tensor is a line with its name and shape, and then its numbers as float32.
class TensorFile {
public:
    explicit TensorFile(const std::string& path) : stream_(path, std::ios::binary) {
        stream_.exceptions(std::ios::failbit | std::ios::badbit);
    }

    void write(const std::string& name, const at::Tensor& tensor) {
        if (!tensor.defined()) return;
        const at::Tensor numbers = tensor.detach().to(at::kFloat).contiguous();
        stream_ << name;
        for (const std::int64_t size : numbers.sizes()) stream_ << ' ' << size;
        stream_ << '\n';
        stream_.write(static_cast<const char*>(numbers.const_data_ptr()),
                      static_cast<std::streamsize>(numbers.nbytes()));
    }

private:
    std::ofstream stream_;
};

void writeScores(TensorFile& file, gfn::Model& model, std::int64_t iteration, const at::Tensor& actions) {
    const gfn::Objective& objective = model.objective();
    const gfn::Trajectories batch = sampleTrajectories(
        model, {objective.trainedSize(), gfn::Draws(objective.seed, gfn::Stream::Training, iteration), true, actions});
    const gfn::Scores scores = score(model, batch);
    file.write("actions", actions);
    file.write("lengths", batch.lengths);
    file.write("log_reward", model.workload().logReward(batch.terminalStates));
    file.write("log_pf", scores.logPf);
    file.write("log_pb", scores.logPb);
    if (const auto* discrete = dynamic_cast<const gfn::DiscreteWorkload*>(&model.workload())) {
        file.write("forward_mask", batch.padded(discrete->forwardMask(batch.states)));
        file.write("backward_mask", batch.padded(discrete->backwardMask(batch.states)));
    }
}

void probe(const std::string& folder, std::int64_t iterations, const Values& config) {
    at::set_num_threads(1);
    std::ofstream(folder + "/case.json") << encodeEvent(Started{.id = "probe", .config = config});
    gfn::Model model(config, at::kCPU);
    const auto trainer = fused::makeTrainer(model);
    for (std::int64_t iteration = 0; iteration < iterations; ++iteration) {
        TensorFile file(folder + "/" + std::to_string(iteration));
        trainer->publishWeights();
        for (const gfn::Parameter& parameter : model.parameters().all())
            file.write("weight:" + parameter.name, parameter.value);
        trainer->sample(iteration);
        trainer->replay(iteration, true);
        trainer->computeLoss();
        trainer->backward();
        file.write("loss", at::scalar_tensor(trainer->result().loss));
        model.batchLogZ = trainer->result().batchLogZ;
        file.write("log_z", at::scalar_tensor(gfn::learnedLogZ(model)));
        for (const auto& [name, gradient] : trainer->gradients()) file.write("gradient:" + name, gradient);
        writeScores(file, model, iteration, trainer->actions());
        trainer->update();
    }
}

}  // namespace
}  // namespace gfnprof::test

int main(int argc, char** argv) try {
    const std::span arguments(argv, static_cast<std::size_t>(argc));
    if (argc != 4) throw std::invalid_argument("usage: probe FOLDER ITERATIONS 'KEY=VALUE ...'");
    gfnprof::test::probe(arguments[1], std::stoll(arguments[2]), gfnprof::test::configOf(arguments[3]));
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
