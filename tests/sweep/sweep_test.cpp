#include <deque>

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
        runSweep(requestOf(options).cases(), backend, library, stop_);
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
        const auto script = [](const config::Case& toRun, std::int64_t index) {
            if (toRun.config[opt::loss] == "tb" && index == 1) throw std::runtime_error("broken");
            return Iteration{false, 1, 0};
        };
        QCOMPARE(outcomes("env=line loss=tb,modified_db,db warmup_iters=0 n_iterations=2", script),
                 (QStringList{"failed 1 broken", "skipped 0 modified_db", "completed 2"}));
    }

    void stoppedRunKeepsItsIterationsAndEndsTheQueue() {
        const auto script = [this](const config::Case& /*toRun*/, std::int64_t /*index*/) {
            stop_ = true;
            return Iteration{false, 1, 0};
        };
        QCOMPARE(outcomes("loss=tb,db warmup_iters=0 turns=off", script), QStringList{"stopped 1 stopped aft"});
    }

    void theSweepSaysWhenToEvaluateSaveAndProfile() {
        const QTemporaryDir folder;
        const Library library(folder.path().toStdString());
        FakeBackend backend(
            [](const config::Case& /*toRun*/, std::int64_t /*index*/) { return Iteration{false, 1, 0}; });
        config::Case toRun =
            requestOf(
                "warmup_iters=2 n_iterations=8 eval_period=4 rollout_sample_period=6 checkpoint_period=5 profile=on")
                .cases()
                .front();
        toRun.id = "a";
        stop_ = false;
        const auto callsFor = [&](std::int64_t iterations) {
            ActiveCase active(toRun, library.find("a"), backend, library, stop_);
            active.advance(iterations);
            const Run run = active.close();
            return text::join(std::exchange(backend.calls, {}), ", ") + ": " + toText(run.status);
        };
        QCOMPARE(callsFor(7),
                 "evaluate 0 sampling, warm 0+2, train 2+2, evaluate 4, train 4+1, save, train 5+1, "
                 "evaluate 6 sampling, train 6+1, save, evaluate 7 sampling: stopped");
        QCOMPARE(callsFor(100),
                 "restore 7, warm 7+1, warm 8+1, restore 7, train 7+1, evaluate 8, train 8+2, evaluate 10 sampling, "
                 "profile: completed");
        QCOMPARE(library.load("a").timed.size(), 8);
    }

    void aNativeAndATorchgfnCaseTakeTurnsAndKeepTheirLosses() {
        const QTemporaryDir folder;
        const Library library(folder.path().toStdString());
        const auto backend = makeBackend();
        config::Request request = requestOf("backend=native,torchgfn env=line turns=off warmup_iters=3 n_iterations=9");
        request.set(opt::python, {GFNPROF_TEST_PYTHON});
        std::vector<config::Case> cases = request.cases();
        // Two more native cases join them: another in this process, and one in a child.
        for (const char* options : {"env=line compile=step threads=2", "env=bitseq_mlp isolate=on"})
            cases.push_back(
                requestOf(options + std::string(" turns=off warmup_iters=3 n_iterations=9")).cases().front());
        stop_ = false;
        std::vector<Run> alone;
        runSweep(cases, *backend, library, stop_,
                 {.onRunEnded = [&](Run run, std::size_t /*position*/) { alone.push_back(std::move(run)); }});

        std::string order;
        const auto noteIteration = [&](const std::string& id, const Event& event) {
            if (std::holds_alternative<Iteration>(event)) order += id;
        };
        std::deque<ActiveCase> group;
        for (config::Case& toRun : cases) {
            toRun.id = std::to_string(group.size());
            group.emplace_back(toRun, std::nullopt, *backend, library, stop_, noteIteration);
        }
        for (int round = 0; round < 3; ++round) {
            for (ActiveCase& active : group) active.advance(4);
        }
        QCOMPARE(order, "000011112222333300001111222233330000111122223333");
        QCOMPARE(alone.at(1).config[opt::backend], "torchgfn");
        for (std::size_t index = 0; index < group.size(); ++index) {
            const Run run = library.load(group[index].close().id);
            QCOMPARE(run.status, Status::Completed);
            QCOMPARE(run.timed.size(), 9);
            QVERIFY(run.warmup.loss == alone.at(index).warmup.loss);
            QVERIFY(run.timed.loss == alone.at(index).timed.loss);
        }
    }

    void progressKeepsInterleavedRunsApart() {
        Progress progress(2);
        progress.apply("a", Started{.config = configOf("warmup_iters=0 n_iterations=4")});
        progress.apply("b", Started{.config = configOf("warmup_iters=0 n_iterations=8")});
        for (const char* id : {"b", "b", "a"}) progress.apply(id, Iteration{false, 1000});
        QCOMPARE(progress.caseText() + ": " + progress.stageText(), "cases 1–2 of 2: 1/4, 9 s left");
    }

    void progressCountsWarmUpAndEstimatesTheRest() {
        Progress progress(2);
        progress.apply("a", Started{.config = configOf("warmup_iters=2 n_iterations=8")});
        for (int i = 0; i < 5; ++i) progress.apply("a", Iteration{i < 2, 600});
        QCOMPARE(progress.caseText(), "case 1 of 2");
        QCOMPARE(progress.fraction(), 0.5);
        QCOMPARE(progress.stageText(), "3/8, 3 s left");
        progress.apply("a", Finished{Status::Stopped});
        QCOMPARE(progress.outcomeText(), "1 stopped, 1 not started");
    }
};

GFNPROF_SUITE(Sweep);

}  // namespace gfnprof::test

#include "sweep_test.moc"
