#include "sweep/sweep.h"

#include <QTemporaryDir>

#include "support/cases.h"
#include "support/fake_backend.h"
#include "support/suite.h"
#include "sweep/progress.h"

namespace gfnprof::test {

class SweepTest : public QObject {
    Q_OBJECT

    std::atomic<bool> stop_ = false;

    /// Each run's status, reason and number of iterations, as the library has them afterwards.
    QStringList outcomes(const std::string& options, FakeBackend::Script script) {
        const QTemporaryDir folder;
        const Library library(folder.path().toStdString());
        FakeBackend backend(std::move(script));
        stop_ = false;
        runSweep(requestOf(options).cases(), backend, library, stop_, {[](const Event&) {}});
        QStringList result;
        for (const Run& run : library.list().runs) {
            result << QString::fromStdString(toText(run.status) + " " + std::to_string(run.summary.iterations) + " " +
                                             run.reason.substr(0, 11))
                          .trimmed();
        }
        return result;
    }

private Q_SLOTS:
    void theQueueGoesOnPastFailedAndSkippedCases() {
        const auto script = [](const config::Case& each, const std::atomic<bool>& /*stop*/, const EventSink& sink) {
            sink(Iteration{false, 1});
            if (each.config[opt::loss] == "tb") throw std::runtime_error("broken");
            return Finished{};
        };
        QCOMPARE(outcomes("env=line loss=tb,modified_db,db", script),
                 (QStringList{"failed 1 broken", "skipped 0 modified_db", "completed 1"}));
    }

    void stoppedRunKeepsItsIterationsAndEndsTheQueue() {
        const auto script = [this](const config::Case& /*each*/, const std::atomic<bool>& /*stop*/,
                                   const EventSink& sink) {
            sink(Iteration{false, 1});
            stop_ = true;
            return Finished{Status::Stopped};
        };
        QCOMPARE(outcomes("loss=tb,db", script), QStringList{"stopped 1"});
    }

    void progressCountsWarmUpAndEstimatesTheRest() {
        Progress progress(2);
        progress.apply(Started{.config = configOf("warmup_iters=2 n_iterations=8")});
        for (int i = 0; i < 5; ++i) progress.apply(Iteration{i < 2, 600});
        QCOMPARE(progress.caseText(), "case 1 of 2");
        QCOMPARE(progress.fraction(), 0.5);
        QCOMPARE(progress.stageText(), "3/8, 3 s left");
        progress.apply(Finished{Status::Stopped});
        QCOMPARE(progress.outcomeText(), "1 stopped, 1 not started");
    }
};

GFNPROF_SUITE(Sweep);

}  // namespace gfnprof::test

#include "sweep_test.moc"
