#include <ATen/ATen.h>

#include <cmath>

#include "fused/discrete_rollout.h"
#include "fused/step_trainer.h"
#include "fused/trainers.h"
#include "gfn/eager_trainer.h"
#include "support/cases.h"
#include "support/suite.h"
#include "support/training.h"

namespace gfnprof::test {

class DebugTest : public QObject {
    Q_OBJECT

    /// Always takes action 0, which is legal only twice.
    class Stubborn : public fused::DiscreteRules {
    public:
        Stubborn() : DiscreteRules({.actions = 3}) {}
        void forwardMask(const float* state, bool* allowed) const override { std::fill_n(allowed, 3, state[0] < 2); }
        void step(float* state, fused::Index action) const override { ++state[action]; }
        double logReward(const float* /*state*/) const override { return 0; }
        void forwardPolicy(const float* /*output*/, const bool* /*allowed*/, float /*epsilon*/, float* q,
                           Policy& /*policy*/) const override {
            std::ranges::copy(std::array{1.0F, 0.0F, 0.0F}, q);
        }
    };

    static double firstLoss(gfn::Model& model, bool recorded) {
        const auto trainer = fused::makeTrainer(model, recorded ? std::make_unique<Rerunner>() : nullptr);
        trainer->sample(0);
        trainer->computeLoss();
        return trainer->result().loss;
    }

private Q_SLOTS:
    void anIllegalActionIsCaughtWithItsPlace() {
        gfn::Model model(configOf("debug=on batch_size=3 hypergrid_height=3"), at::kCPU);
        // The last trajectory walks off the edge with its third action.
        const at::Tensor actions = at::tensor({2, 0, 0, 0, 1, 2, 0, 0, 0, 0, 0, 2}, at::kLong).view({3, 4});
        gfn::EagerTrainer trainer(model);
        QCOMPARE(errorOf([&] { trainer.follow(0, actions); }), "debug check: illegal action at step 2 of trajectory 2");
    }

    void anIllegalActionIsCaughtInTheFusedStep() {
        const gfn::Model model(configOf("debug=on"), at::kCPU);
        const fused::RolloutPlan plan = fused::planRollout(model);
        fused::Step step(plan, fused::makeRollout(std::make_unique<Stubborn>(), plan), model.specs());
        QCOMPARE(errorOf([&] { step.sample(0); }), "debug check: illegal action at step 2 of trajectory 0");
    }

    void aNaNIsCaughtWithItsPlace_data() {
        QTest::addColumn<QString>("mode");
        QTest::addColumn<bool>("recorded");
        for (const char* mode : {"eager", "loss", "estimators", "both", "step"})
            QTest::addRow("%s", mode) << mode << false;
        for (const char* mode : {"both", "step"}) QTest::addRow("%s recorded", mode) << mode << true;
    }
    void aNaNIsCaughtWithItsPlace() {
        QFETCH(const QString, mode);
        QFETCH(const bool, recorded);
        const std::string options = "env=bitseq_recurrent loss=db compile=" + mode.toStdString();
        gfn::Model clean(configOf("env=bitseq_recurrent"), at::kCPU);
        gfn::EagerTrainer reference(clean);
        reference.sample(0);
        const at::Tensor firstWords = reference.actions().select(1, 0);
        const auto word = firstWords[5].item<std::int64_t>();
        const auto first = (firstWords == word).nonzero()[0].item<std::int64_t>();

        // Only trajectories that have chosen the word see the NaN.
        gfn::Model model(configOf(options + " debug=on"), at::kCPU);
        model.parameters().named("pf.embedding").detach()[word].fill_(kNaN);
        QCOMPARE(errorOf([&] { firstLoss(model, recorded); }),
                 QString("debug check: P_F's output is not finite at step 1 of trajectory %1").arg(first));

        gfn::Model flow(configOf(options + " debug=on"), at::kCPU);
        flow.parameters().named("pf.flow.bias").detach().fill_(kNaN);
        QCOMPARE(errorOf([&] { firstLoss(flow, recorded); }),
                 "debug check: log F is not finite at step 0 of trajectory 0");
    }

    void withoutDebugANaNReachesTheLoss() {
        for (const config::Case& each : runnableCases("env=all compile=eager,both,step batch_size=4")) {
            gfn::Model model(each.config, at::kCPU);
            model.parameters().all().front().value.detach().fill_(kNaN);
            QVERIFY2(std::isnan(firstLoss(model, false)),
                     (each.config[opt::env] + " " + each.config[opt::compile]).c_str());
        }
    }
};

GFNPROF_SUITE(Debug);

}  // namespace gfnprof::test

#include "debug_test.moc"
