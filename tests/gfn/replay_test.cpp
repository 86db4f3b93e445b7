#include <ATen/Parallel.h>

#include <deque>

#include "support/cases.h"
#include "support/suite.h"
#include "support/training.h"

namespace gfnprof::test {

class ReplayTest : public QObject {
    Q_OBJECT

    /// No two trajectories of this case are alike.
    static constexpr const char* kDistinct = "env=ising ising_size=4 hidden_dim=8 n_hidden=1 ";

    static std::unique_ptr<gfn::Trainer> fetchTrainer(gfn::Model& model) {
        QFETCH_GLOBAL(const bool, recorded);
        return fused::makeTrainer(model, recorded ? std::make_unique<Rerunner>() : nullptr);
    }
    static gfn::Model fetchModel(const std::string& options) {
        QFETCH_GLOBAL(const QString, mode);
        return {configOf(options + " compile=" + mode.toStdString()), at::kCPU};
    }

private Q_SLOTS:
    static void initTestCase_data() {
        QTest::addColumn<QString>("mode");
        QTest::addColumn<bool>("recorded");
        for (const char* mode : {"eager", "both", "step"}) QTest::newRow(mode) << mode << false;
        QTest::newRow("recorded step") << "step" << true;
    }
    static void initTestCase() { at::set_num_threads(1); }

    void drawsAreUniformOverTheNewestTrajectories() {
        constexpr std::int64_t batchSize = 4;
        constexpr std::int64_t draws = 600;
        for (const std::int64_t capacity : {3, 10}) {
            gfn::Model model =
                fetchModel(std::string(kDistinct) +
                           "batch_size=4 replay_batch_size=600 replay_capacity=" + std::to_string(capacity));
            const auto trainer = fetchTrainer(model);
            std::deque<at::Tensor> newest;
            for (std::int64_t iteration = 0; iteration < 5; ++iteration) {
                QCOMPARE(iterate(*trainer, iteration).transitions, (batchSize + draws) * 17);
                const at::Tensor actions = trainer->actions();
                for (std::int64_t b = 0; b < batchSize; ++b) newest.push_back(actions[b]);
                while (std::ssize(newest) > capacity) newest.pop_front();
                const at::Tensor kept = at::stack(std::vector(newest.begin(), newest.end()));
                const at::Tensor counts = (actions.slice(0, batchSize).unsqueeze(1) == kept).all(2).sum(0);
                QCOMPARE(counts.sum().item<std::int64_t>(), draws);
                const double expected = static_cast<double>(draws) / static_cast<double>(newest.size());
                QVERIFY((counts - expected).abs().max().item<double>() < 4 * std::sqrt(expected));
            }
        }
    }

    void aRestoredTrainerGoesOnBitForBit() {
        for (const std::string workload :
             {"env=hypergrid hypergrid_height=5 loss=fm", "env=hypergrid loss=subtb", "env=line",
              "env=diffusion diffusion_num_steps=4 loss=db", "env=graph_ring ring_embedding_dim=8",
              "env=bitseq_recurrent bitseq_dropout=0.3 loss=log_variance"}) {
            const std::string options = workload + " hidden_dim=16 batch_size=5 replay_capacity=17 replay_batch_size=9";
            gfn::Model model = fetchModel(options);
            gfn::Model otherModel = fetchModel(options);
            const auto whole = fetchTrainer(model);
            const auto resumed = fetchTrainer(otherModel);
            for (std::int64_t iteration = 0; iteration < 3; ++iteration) iterate(*whole, iteration);
            resumed->restore(whole->state());
            for (std::int64_t iteration = 3; iteration < 8; ++iteration)
                QVERIFY2(iterate(*whole, iteration).loss - iterate(*resumed, iteration).loss == 0, options.c_str());
        }
    }

    void aBatchThatIsNotAddedLeavesNoTrace() {
        gfn::Model model = fetchModel(std::string(kDistinct) + "replay_capacity=40");
        const auto trainer = fetchTrainer(model);
        if (!trainer->hasPhases()) QSKIP("An iteration that is one piece is never primed.");
        for (std::int64_t iteration = 0; iteration < 3; ++iteration) iterate(*trainer, iteration);
        const at::Tensor before = trainer->state().at(gfn::kReplayActions).clone();
        for (const bool addsBatch : {false, true}) {
            trainer->sample(1);
            trainer->replay(1, addsBatch);
            QCOMPARE(at::equal(trainer->state().at(gfn::kReplayActions), before), !addsBatch);
        }
    }
};

GFNPROF_SUITE(Replay);

}  // namespace gfnprof::test

#include "replay_test.moc"
