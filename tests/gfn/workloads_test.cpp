#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <c10/core/GradMode.h>

#include <cmath>
#include <numbers>

#include "gfn/discrete.h"
#include "gfn/eager_trainer.h"
#include "gfn/enumerate.h"
#include "gfn/envs/constants.h"
#include "gfn/gaussian.h"
#include "support/random_sizes.h"
#include "support/suite.h"

namespace gfnprof::test {

class WorkloadsTest : public QObject {
    Q_OBJECT

    static gfn::Trajectories sampleFrom(gfn::Model& model, std::int64_t count, bool training) {
        return sampleTrajectories(model, {count, gfn::Draws(7, gfn::Stream::Training, 0), training});
    }

    /// A row for each environment at several random sizes.
    static void addRandomEnvironments(const std::string& environments) {
        QTest::addColumn<QString>("options");
        for (const config::Case& each : requestOf("env=" + environments).cases()) {
            for (unsigned seed = 0; seed < 8; ++seed) {
                const std::string env = each.config[opt::env];
                QTest::addRow("%s %u", env.c_str(), seed) << QString::fromStdString("env=" + env + randomSizes(seed));
            }
        }
    }
    static gfn::Model fetchModel() {
        QFETCH(const QString, options);
        return {configOf(options.toStdString()), at::kCPU};
    }

    static constexpr const char* kDiscrete =
        "hypergrid,discrete_ebm,bitseq_mlp,bitseq_recurrent,graph_ring,bitseq_transformer,ising,bitseq_any_order";

private Q_SLOTS:
    static void initTestCase() { at::set_num_threads(1); }

    void parameterCountsAreTheReferences() {
        const std::vector<std::tuple<std::string, std::int64_t, std::int64_t>> table{
            {"env=hypergrid", 149'510, 297'990},
            {"env=hypergrid preset=tuning", 166'150, 248'838},
            {"env=discrete_ebm preset=tuning", 141'594, 209'434},
            {"env=line", 17'285, 25'861},
            {"env=bitseq_mlp", 35'730, 35'858},
            {"env=bitseq_recurrent", 233'226, 233'225 + 129},
            {"env=diffusion", 21'123, 29'763},
            {"env=diffusion preset=tuning", 21'123, 88'195},
            {"env=graph_ring", 270'355, 339'731}};
        for (const auto& [options, withLogZ, withLogF] : table) {
            for (const auto& [loss, expected] :
                 {std::pair{"tb", withLogZ}, {"modified_db", withLogZ - 1}, {"db", withLogF}, {"subtb", withLogF}}) {
                QCOMPARE(gfn::Model::outline(configOf(options + " loss=" + loss)).parameters().count(), expected);
            }
        }
    }

    void partitionFunctionsAreTheReferences() {
        const std::vector<std::pair<std::string, double>> table{
            {"env=hypergrid", 5.711751},
            {"env=discrete_ebm", 36.693147},
            {"env=ising ising_size=3", 16.541696},
            {"env=ising ising_size=4", 28.868068},
            {"env=ising ising_size=4 ising_coupling=-0.44", 28.868068},
            {"env=ising ising_size=5 ising_coupling=0", 25 * std::numbers::ln2},
            {"env=ising ising_size=32 ising_coupling=100", (200 * 2048) + std::numbers::ln2},
            {"env=line", std::numbers::ln2},
            {"env=graph_ring", 6.396936},
            {"env=diffusion diffusion_target=many_well diffusion_dim=2", 10.293480}};
        for (const auto& [options, logZ] : table)
            QVERIFY2(std::abs(gfn::makeWorkload(configOf(options), at::kCPU)->logZ() - logZ) < 1e-6, options.c_str());
    }

    void bitSequencesHaveTheReferenceModes() {
        std::string bits;
        for (const float bit : gfn::bitSequenceModes(configOf("env=bitseq_mlp"))) bits += bit > 0 ? '1' : '0';
        QCOMPARE(bits, "011011111110010000010110011110101011011001011");
        const gfn::Model model(configOf("env=bitseq_mlp"), at::kCPU);
        QCOMPARE(gfn::toVector(gfn::enumerateTarget(model.workload(), 100, 3).chartCell.bincount()),
                 (std::vector<double>{5, 43, 138, 189, 112, 24, 1}));
    }

    void gmm2HasTheReferenceComponents() {
        const std::vector<std::vector<double>> expected{
            {0.4588415, -4.7677574, -4.030177, 7.2462435, 4.844605, 7.674853},
            {0.5411585, 6.284515, -8.161681, 6.5480957, -1.4171909, 1.9993575}};
        const auto mixture = gfn::diffusionMixture(configOf("env=diffusion"));
        QCOMPARE(mixture.size(), 2);
        for (std::size_t i = 0; i < 2; ++i) {
            const auto& l = mixture[i].cholesky;
            const std::vector actual{mixture[i].weight, mixture[i].mean[0], mixture[i].mean[1],
                                     l[0] * l[0],       l[0] * l[2],        (l[2] * l[2]) + (l[3] * l[3])};
            QVERIFY(at::allclose(at::tensor(actual), at::tensor(expected[i]), 1e-6));
        }
    }

    void sampledActionsAreLegalAndBackwardUndoesThem_data() { addRandomEnvironments("all"); }
    void sampledActionsAreLegalAndBackwardUndoesThem() {
        gfn::Model model = fetchModel();
        const gfn::Workload& workload = model.workload();
        const gfn::Trajectories batch = sampleFrom(model, 200, true);
        QVERIFY(workload.isLegal(batch.states, batch.actions).all().item<bool>());
        QCOMPARE(workload.isExit(batch.states, batch.actions).sum().item<std::int64_t>(), 200);
        const at::Tensor children = batch.children(batch.states);
        QVERIFY(at::allclose(workload.undo(children, batch.incomingActions()),
                             batch.states.index_select(0, batch.parents), 0, 1e-5));
        if (const auto* discrete = dynamic_cast<const gfn::DiscreteWorkload*>(&workload)) {
            QVERIFY(
                discrete->backwardMask(children).gather(1, batch.incomingActions().unsqueeze(1)).all().item<bool>());
        }
    }

    void terminalProbabilitiesSumToOneAndMatchSampling_data() { addRandomEnvironments(kDiscrete); }
    void terminalProbabilitiesSumToOneAndMatchSampling() {
        gfn::Model model = fetchModel();
        const at::Tensor probability = gfn::terminalProbabilities(model, 7);
        QVERIFY(std::abs(probability.sum().item<double>() - 1) < 1e-5);
        constexpr std::int64_t draws = 4000;
        const at::Tensor exact = gfn::enumerateTarget(model.workload(), 5, 2).chartCell.bincount(probability);
        const at::Tensor seen = model.workload()
                                    .pictures()
                                    .project(sampleFrom(model, draws, false).terminalStates)
                                    .bincount({}, exact.size(0));
        QVERIFY(((seen - draws * exact).abs() < 5 * (draws * exact).sqrt() + 2).all().item<bool>());
    }

    void closedFormsEqualEnumeration_data() { addRandomEnvironments("hypergrid,discrete_ebm,graph_ring"); }
    void closedFormsEqualEnumeration() {
        const gfn::Model model = fetchModel();
        gfn::TargetTable terminals = gfn::enumerateTarget(model.workload(), 2048, 1);
        terminals.logReward = terminals.logReward.to(at::kDouble);
        QVERIFY(std::abs(terminals.logReward.logsumexp(0).item<double>() - model.workload().logZ()) < 1e-5);
        const at::Tensor target = at::tensor(model.workload().pictures().target());
        QVERIFY(at::allclose(terminals.chartCell.bincount(terminals.logReward.softmax(0), target.size(0)), target, 0,
                             1e-6));
    }

    /// Kaufman's formula changes its form at the critical coupling, which is 0.2203.
    void isingsClosedFormsEqualASumOverAllLattices() {
        for (const std::int64_t size : {3, 4}) {
            const std::int64_t spins = size * size;
            const at::Tensor lattices =
                (at::arange(std::exp2(spins)).unsqueeze(1) / at::arange(spins).exp2()).floor().remainder(2);
            for (const char* coupling : {"1e-7", "0.1", "0.2203", "0.44", "3", "-0.3"}) {
                const std::string options =
                    "env=ising ising_size=" + std::to_string(size) + " ising_coupling=" + coupling;
                const auto ising = gfn::makeWorkload(configOf(options), at::kCPU);
                const at::Tensor logReward = ising->logReward(lattices).to(at::kDouble);
                const at::Tensor mass = lattices.sum(1).to(at::kLong).bincount(logReward.softmax(0));
                QVERIFY2(at::allclose(at::tensor(ising->pictures().target()), mass, 0, 1e-6), options.c_str());
                const bool isFrustrated = size == 3 && coupling[0] == '-';
                QVERIFY2(isFrustrated ? std::isnan(ising->logZ())
                                      : std::abs(logReward.logsumexp(0).item<double>() - ising->logZ()) < 1e-5,
                         options.c_str());
            }
        }
    }

    /// E over P_F of R·P_B/P_F is Z only if both policies' densities integrate to 1 and describe the moves made.
    void continuousPoliciesAreNormalised() {
        for (const std::string options :
             {"env=line line_n_steps=2 line_std_min=2 line_std_max=2.5",
              "env=diffusion diffusion_num_steps=4 diffusion_sigma=8 diffusion_target=gmm25_prior"}) {
            gfn::Model model(configOf(options), at::kCPU);
            const c10::NoGradGuard noGrad;
            const gfn::Scores scores = score(model, sampleFrom(model, 400'000, false));
            const at::Tensor ratio =
                (scores.logReward + (scores.logPb - scores.logPf).sum(1) - model.workload().logZ()).exp();
            const double standardError = ratio.std().item<double>() / std::sqrt(4e5);
            QVERIFY2(standardError < 0.03, (options + " " + text::exact(standardError)).c_str());
            QVERIFY2(std::abs(ratio.mean().item<double>() - 1) < 4 * standardError, options.c_str());
        }
    }

    void explorationMixesInUniformActions() {
        // With ε = 1 each of HyperGrid's three actions is as likely, and the ring first picks between two types.
        for (const auto& [env, share] : {std::pair{"hypergrid", 1.0 / 3}, {"graph_ring ring_embedding_dim=4", 0.5}}) {
            gfn::Model model(configOf(std::string("epsilon=1 hidden_dim=4 env=") + env), at::kCPU);
            const auto exitsAtOnce =
                (sampleFrom(model, 20'000, true).lengths == 1).to(at::kDouble).mean().item<double>();
            QVERIFY(std::abs(exitsAtOnce - share) < 0.015);
        }
    }

    /// torchgfn has neither a log F for the LSTM nor dropout that can be repeated.
    void recurrentGradientsEqualFiniteDifferences() {
        gfn::Model model(
            configOf("env=bitseq_recurrent loss=subtb bitseq_dropout=0.4 bitseq_hidden_size=6 bitseq_embedding_dim=4"),
            at::kCPU);
        gfn::EagerTrainer trainer(model);
        trainer.sample(0);
        trainer.computeLoss();
        trainer.backward();
        const at::Tensor actions = trainer.actions();
        for (const auto& [name, gradient] : trainer.gradients()) {
            const at::Tensor weight = model.parameters().named(name).detach();
            const auto norm = gradient.norm().item<double>();
            const auto lossAfter = [&, direction = gradient / norm](double step) {
                weight.add_(direction, step);
                trainer.follow(0, actions);
                trainer.computeLoss();
                weight.sub_(direction, step);
                return trainer.result().loss;
            };
            QVERIFY2(std::abs(((lossAfter(0.02) - lossAfter(-0.02)) / 0.04) - norm) < (0.005 * norm) + 2e-5,
                     name.c_str());
        }
    }
};

GFNPROF_SUITE(Workloads);

}  // namespace gfnprof::test

#include "workloads_test.moc"
