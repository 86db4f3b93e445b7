#include <ATen/Parallel.h>
#include <omp.h>

#include <QTemporaryDir>

#include "fused/check.h"
#include "fused/simd/kernels.h"
#include "gfn/float64.h"
#include "support/allocations.h"
#include "support/random_sizes.h"
#include "support/suite.h"
#include "support/training.h"
#include "sweep/sweep.h"

namespace gfnprof::test {

class ModesTest : public QObject {
    Q_OBJECT

    static std::vector<double> losses(const std::string& options, int threads) {
        at::set_num_threads(threads);
        gfn::Model model(configOf(options), at::kCPU);
        const auto trainer = fused::makeTrainer(model);
        std::vector<double> result(3);
        for (std::int64_t iteration = 0; double& loss : result) loss = iterate(*trainer, iteration++).loss;
        return result;
    }

    /// Of all gradients together.
    static double relativeError(const gfn::Trainer& trainer, const gfn::LossAndGradients& exact) {
        double whole = 0;
        double error = 0;
        for (const auto& [name, gradient] : trainer.gradients()) {
            whole = std::hypot(whole, gradient.norm().item<double>());
            error = std::hypot(error, exact.gradients.at(name).sub(gradient).norm().item<double>());
        }
        return error == 0 ? 0 : error / whole;
    }

    static std::vector<Run> runsOf(const std::string& options) {
        const QTemporaryDir folder;
        const Library library(folder.path().toStdString());
        const std::atomic<bool> stop = false;
        runSweep(requestOf(options + " turns=off").cases(), *makeNativeBackend(), library, stop);
        return library.list().runs;
    }

private Q_SLOTS:
    static void init() {
        at::set_num_threads(1);
        fused::useKernels(*fused::supportedKernels().front());
    }

    void everyPairHasEagersGradientsAtRandomSizes() {
        unsigned seed = 0;
        for (const fused::Kernels* table : fused::supportedKernels()) {
            fused::useKernels(*table);
            for (const std::string& pair : validPairs()) {
                for (const char* mode : {"loss", "estimators", "both", "step", "step", "step"}) {
                    const std::string options = pair + " compile=" + mode + randomSizes(++seed);
                    const fused::CheckResult difference = fused::differenceFromEager(
                        configOf(options), at::kCPU, [](gfn::Model& model) { return fused::makeTrainer(model); });
                    QVERIFY2(difference.relativeError <= 1e-4,
                             (difference.where + " " + text::exact(difference.relativeError) + ": " + options).c_str());
                }
            }
        }
    }

    void stepHasEagersGradientsOverSeveralBlocksOfRows() {
        for (const config::Case& each : runnableCases("env=all compile=step")) {
            const std::string options =
                "compile=step loss=db batch_size=1100 diffusion_num_steps=4 hypergrid_ndim=8 hypergrid_height=3 "
                "hidden_dim=72 ebm_ndim=7 bitseq_seq_size=12 bitseq_hidden_size=24 ring_embedding_dim=24 "
                "ring_n_nodes=5 env=" +
                each.config[opt::env];
            gfn::Model model(configOf(options), at::kCPU);
            QVERIFY2(iterate(*fused::makeTrainer(model), 0).rows > 1024, options.c_str());
            const fused::CheckResult difference = fused::differenceFromEager(
                configOf(options), at::kCPU, [](gfn::Model& checked) { return fused::makeTrainer(checked); });
            QVERIFY2(difference.relativeError <= 1e-4, (difference.where + ": " + options).c_str());
        }
    }

    void stepPassesItsCheckWhereThousandsOfTrajectoriesShareAState() {
        for (const char* options :
             {"loss=db batch_size=1024 seed=1", "env=bitseq_recurrent loss=subtb batch_size=1024"})
            QCOMPARE(runsOf(options + std::string(" compile=step warmup_iters=0 n_iterations=1")).at(0).reason, "");
    }

    void float64AgreesWithEagerForEveryPair() {
        unsigned seed = 500;
        for (const std::string& pair : validPairs()) {
            const std::string options = pair + randomSizes(++seed);
            gfn::Model model(configOf(options), at::kCPU);
            const auto eager = fused::makeTrainer(model);
            eager->sample(0);
            eager->replay(0, true);
            eager->computeLoss();
            eager->backward();
            const gfn::LossAndGradients exact = gfn::inFloat64(model, 0, eager->actions());
            QVERIFY2(std::abs(exact.loss - eager->result().loss) <= 1e-4 * exact.loss, options.c_str());
            for (const auto& [name, gradient] : exact.gradients) QCOMPARE(gradient.scalar_type(), at::kDouble);
            QVERIFY2(relativeError(*eager, exact) <= 1e-4, options.c_str());
        }
    }

    void stepHasTheGradientsOfFloat64OnceTrainingIsUnderWay() {
        static int factoredLayers = 0;
        static fused::Kernels watched = *fused::supportedKernels().front();
        watched.keepExceptions = [](auto... arguments) {
            ++factoredLayers;
            fused::supportedKernels().front()->keepExceptions(arguments...);
        };
        fused::useKernels(watched);
        for (const char* options : {"loss=tb", "loss=db", "env=discrete_ebm ebm_ndim=14", "env=ising ising_size=4"}) {
            gfn::Model model(configOf(options + std::string(" compile=step hidden_dim=128")), at::kCPU);
            const auto trainer = fused::makeTrainer(model);
            std::vector<double> errors;
            for (std::int64_t iteration = 0; iteration < 85; ++iteration) {
                if (iteration == 80) factoredLayers = 0;
                trainer->sample(iteration);
                trainer->computeLoss();
                trainer->backward();
                if (iteration >= 80) {
                    trainer->publishWeights();
                    errors.push_back(relativeError(*trainer, gfn::inFloat64(model, iteration, trainer->actions())));
                }
                trainer->update();
            }
            QVERIFY2(factoredLayers > 0, options);
            // A ReLU whose input is zero to within rounding may spoil single iterations.
            std::ranges::sort(errors);
            QVERIFY2(errors.at(2) <= 1e-4, (text::exact(errors.at(2)) + ": " + options).c_str());
        }
    }

    void roundingOnALongTrajectoryPassesAndAFaultThereDoesNot() {
        const std::string options = "env=line line_n_steps=200 compile=step seed=2 warmup_iters=0 n_iterations=1";
        QCOMPARE(runsOf(options).at(0).reason, "");
        static fused::Kernels corrupt = *fused::supportedKernels().front();
        corrupt.addColumnSums = [](fused::Matrix x, float* sums) {
            fused::supportedKernels().front()->addColumnSums(x, sums);
            sums[0] *= 1.01F;
        };
        fused::useKernels(corrupt);
        GFNPROF_VERIFY_CONTAINS(QString::fromStdString(runsOf(options).at(0).reason),
                                "Against float64, step is off by");
    }

    void gradientsThatOverflowInEagerAreNotBlamedOnTheKernels() {
        const Run run = runsOf("env=line line_n_steps=400 compile=step seed=18 warmup_iters=0 n_iterations=1").at(0);
        GFNPROF_VERIFY_CONTAINS(QString::fromStdString(run.reason), "in eager mode too");
    }

    void everyModeSamplesEagersTrajectories() {
        unsigned seed = 1000;
        for (const std::string& pair : validPairs()) {
            for (const char* mode : {"loss", "estimators", "both", "step", "step"}) {
                const std::string options = pair + " compile=" + mode + randomSizes(++seed);
                QVERIFY2(followsEager(configOf(options)), options.c_str());
            }
        }
    }

    void aLossThatIsNotANumberDoesNotFollowEager() {
        static fused::Kernels corrupt = *fused::supportedKernels().front();
        corrupt.adam = [](const fused::AdamTables& tables, const fused::AdamStep& step) {
            fused::supportedKernels().front()->adam(tables, step);
            // Only log Z has this shape, and sampling does not depend on it.
            if (tables.value.rows * tables.value.cols == 1) tables.value[0][0] = std::nanf("");
        };
        QVERIFY(followsEager(configOf("env=line compile=step")));
        fused::useKernels(corrupt);
        QVERIFY(!followsEager(configOf("env=line compile=step")));
    }

    void stepGivesTheSameBitsOnAnyNumberOfThreads() {
        static std::atomic<int> callsOnOtherThreads = 0;
        static fused::Kernels watched = *fused::supportedKernels().front();
        watched.multiply = [](const fused::Product& product) {
            if (omp_get_thread_num() > 0) ++callsOnOtherThreads;
            return fused::supportedKernels().front()->multiply(product);
        };
        fused::useKernels(watched);
        for (const config::Case& each : runnableCases("env=all compile=step")) {
            // Large enough for every environment to share its work.
            const std::string options =
                "compile=step loss=subtb batch_size=400 diffusion_num_steps=6 hypergrid_ndim=12 ebm_ndim=8 "
                "bitseq_seq_size=15 env=" +
                each.config[opt::env];
            const std::vector<double> serial = losses(options, 1);
            QCOMPARE(callsOnOtherThreads.exchange(0), 0);
            QVERIFY2(serial == losses(options, 3), options.c_str());
            QVERIFY2(callsOnOtherThreads.exchange(0) > 0, options.c_str());
        }
    }

    void theNumberOfThreadsFollowsFromSizesAndIsRecorded() {
        const std::string twoThreads = " compile=step threads=2 warmup_iters=0 n_iterations=1";
        for (const auto& [options, threads] : {std::pair{"batch_size=32", 1.0},
                                               {"batch_size=1024", 2.0},
                                               {"batch_size=1024 env=bitseq_mlp", 1.0},
                                               {"batch_size=1 hidden_dim=2048", 2.0}}) {
            QCOMPARE(runsOf(options + twoThreads).at(0).prepared.value_or(Prepared()).compiled.kernelThreads, threads);
        }
    }

    void stepAllocatesNothing() {
        for (const std::string& pair : validPairs()) {
            gfn::Model model(configOf(pair + " compile=step" + randomSizes(3)), at::kCPU);
            const auto trainer = fused::makeTrainer(model);
            iterate(*trainer, 0);
            const std::int64_t before = allocationCount();
            for (std::int64_t iteration = 1; iteration < 10; ++iteration) iterate(*trainer, iteration);
            QCOMPARE(allocationCount(), before);
            trainer->actions();
            QVERIFY(allocationCount() > before);
        }
    }

    void stepEvaluatesEachStateOnce() {
        // Every trajectory of two one-bit words passes through 3 of the 7 states, and P_F has a choice in 3 of those.
        const std::string options = "env=bitseq_mlp bitseq_word_size=1 bitseq_seq_size=2 batch_size=100 compile=";
        for (const auto& [mode, rows] : {std::pair{"step", 3}, {"step loss=db", 7}, {"eager", 600}}) {
            gfn::Model model(configOf(options + mode), at::kCPU);
            const gfn::IterationResult result = iterate(*fused::makeTrainer(model), 0);
            QCOMPARE(result.transitions, 300);
            QCOMPARE(result.rows, rows);
        }
    }

    void aCorruptKernelFailsTheCase() {
        static fused::Kernels corrupt = *fused::supportedKernels().front();
        corrupt.addColumnSums = [](fused::Matrix x, float* sums) {
            fused::supportedKernels().front()->addColumnSums(x, sums);
            sums[0] *= 1.01F;
        };
        fused::useKernels(corrupt);
        const std::vector<Run> runs = runsOf("compile=eager,estimators,step warmup_iters=0 n_iterations=1");
        QCOMPARE(runs.size(), 3);
        QCOMPARE(runs[0].status, Status::Completed);
        for (const Run& run : {runs[1], runs[2]}) {
            QCOMPARE(run.status, Status::Failed);
            QCOMPARE(run.summary.iterations, 0);
            GFNPROF_VERIFY_CONTAINS(QString::fromStdString(run.reason), "disagrees with eager: the gradient of pf.");
        }
    }

    void aKernelThatIsWrongOnlyOnOtherThreadsFailsTheCase() {
        static fused::Kernels corrupt = *fused::supportedKernels().front();
        corrupt.multiply = [](const fused::Product& product) {
            const fused::Index work = fused::supportedKernels().front()->multiply(product);
            if (omp_get_thread_num() > 0) product.c[0][0] += 1;
            return work;
        };
        fused::useKernels(corrupt);
        const std::vector<Run> runs =
            runsOf("env=line compile=step batch_size=1024 threads=1,2 warmup_iters=0 n_iterations=1");
        QCOMPARE(runs.at(0).status, Status::Completed);
        GFNPROF_VERIFY_CONTAINS(QString::fromStdString(runs.at(1).reason), "disagrees with eager");
    }

    void aWrongUpdateFailsTheCase_data() {
        QTest::addColumn<int>("fault");
        QTest::addColumn<QString>("reason");
        QTest::newRow("a step that is 1% too long") << 0 << "the update of log_z";
        QTest::newRow("no clipping") << 1 << "the update of adam.exp_avg.";
        QTest::newRow("a forgotten mean") << 2 << "the update of adam.exp_avg.";
    }
    void aWrongUpdateFailsTheCase() {
        static int chosen = 0;
        QFETCH(const int, fault);
        QFETCH(const QString, reason);
        chosen = fault;
        static fused::Kernels corrupt = *fused::supportedKernels().front();
        corrupt.adam = [](const fused::AdamTables& tables, const fused::AdamStep& right) {
            fused::AdamStep step = right;
            if (chosen == 0) step.stepSize *= 1.01F;
            if (chosen == 1) step.gradientScale = 1;
            if (chosen == 2) tables.mean[0][0] = 0;
            fused::supportedKernels().front()->adam(tables, step);
        };
        fused::useKernels(corrupt);
        const Run run = runsOf("compile=step warmup_iters=0 n_iterations=1").at(0);
        GFNPROF_VERIFY_CONTAINS(QString::fromStdString(run.reason), "disagrees with eager: " + reason);
    }
};

GFNPROF_SUITE(Modes);

}  // namespace gfnprof::test

#include "modes_test.moc"
