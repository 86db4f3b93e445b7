#include <QTemporaryDir>
#include <set>
#include <thread>

#include "compare/comparison.h"
#include "record/result_file.h"
#include "support/cases.h"
#include "support/fake_backend.h"
#include "support/suite.h"
#include "sweep/sweep.h"

namespace gfnprof::test {

class TurnsTest : public QObject {
    Q_OBJECT

    std::atomic<bool> stop_ = false;
    double shareOfMemory_ = 0;

    std::vector<Run> runsOf(const std::string& options, FakeBackend::Script script, SweepHooks hooks = {}) {
        const QTemporaryDir folder;
        FakeBackend backend(std::move(script));
        backend.shareOfMemory = shareOfMemory_;
        std::vector<Run> runs;
        hooks.onRunEnded = [&](Run run, std::size_t /*position*/) { runs.push_back(std::move(run)); };
        runSweep(requestOf(options).cases(), backend, Library(folder.path().toStdString()), stop_, hooks);
        return runs;
    }

    static std::string outcomesOf(const std::vector<Run>& runs) {
        std::vector<std::string> outcomes(runs.size());
        std::ranges::transform(runs, outcomes.begin(),
                               [](const Run& run) { return run.config[opt::compile] + " " + toText(run.status); });
        return text::join(outcomes, ", ");
    }

    static Iteration steady(const config::Case& /*toRun*/, std::int64_t /*index*/) { return {false, 1, 0}; }

private Q_SLOTS:
    void init() {
        stop_ = false;
        shareOfMemory_ = 0;
    }

    void aRoundGivesEachCaseTheSameIterationsInASeededOrder() {
        const auto orderOf = [&](const std::string& options) {
            std::string order;
            runsOf("compile=eager,step warmup_iters=0 n_iterations=15 " + options,
                   [&](const config::Case& toRun, std::int64_t /*index*/) {
                       order += toRun.config[opt::compile].front();
                       return Iteration{false, 1, 0};
                   });
            return order;
        };
        const std::string order = orderOf("");
        std::set<std::string> rounds;
        for (std::size_t first = 0; first < order.size(); first += 2) rounds.insert(order.substr(first, 2));
        QCOMPARE(order.size(), 30);
        QVERIFY(rounds == (std::set<std::string>{"es", "se"}));
        QCOMPARE(orderOf(""), order);
        QVERIFY(orderOf("seed=1") != order);
        QCOMPARE(orderOf("turns=off"), std::string(15, 'e') + std::string(15, 's'));
    }

    void turnsFindAFewPercentOnAMachineThatSlowsDown() {
        const auto rowOf = [&](const std::string& options) {
            double slowness = 1;
            const std::vector<Run> runs =
                runsOf("compile=eager,step warmup_iters=0 n_iterations=100 repeats=3 " + options,
                       [&](const config::Case& toRun, std::int64_t /*index*/) {
                           slowness *= 1.001;
                           return Iteration{false, slowness * (toRun.config[opt::compile] == "step" ? 1 : 1.05), 0};
                       });
            const compare::Row row = compare::compareRuns(pointersTo(runs)).rows.back();
            return std::pair(row.speedup.typical.value, row.verdict);
        };
        const auto [speedup, verdict] = rowOf("");
        QVERIFY(std::abs(speedup - 1.05) < 0.006);
        QCOMPARE(verdict, stats::Verdict::Faster);
        QVERIFY(rowOf("turns=off").first < 1);
    }

    void oneFailureLeavesTheOthersPaired() {
        const std::vector<Run> runs = runsOf("compile=eager,loss,step warmup_iters=2 n_iterations=40 repeats=auto",
                                             [](const config::Case& toRun, std::int64_t index) {
                                                 if (toRun.config[opt::compile] == "loss" && index == 9)
                                                     throw std::runtime_error("broken");
                                                 return Iteration{false, 1, 0};
                                             });
        QCOMPARE(runs.front().reason, "broken");
        QCOMPARE(std::ranges::count(runs, Status::Completed, &Run::status), std::ssize(runs) - 1);
        const compare::Row row = compare::compareRuns(pointersTo(runs)).rows.back();
        QCOMPARE(2 * row.speedup.pairs.size(), runs.size() - 1);
        QCOMPARE(row.verdict, stats::Verdict::Same);
    }

    void automaticRepeatsEndByTheWidthAndNotByTheVerdict() {
        const auto repeatsWith = [&](double speedup, double offset, const std::string& options) {
            return runsOf("compile=eager,step warmup_iters=0 n_iterations=20 repeats=auto " + options,
                          [=](const config::Case& toRun, std::int64_t /*index*/) {
                              const double own =
                                  toRun.settings.get(opt::repeat).value_or(0) % 2 == 0 ? 1 + offset : 1 / (1 + offset);
                              return Iteration{false, toRun.config[opt::compile] == "step" ? own / speedup : 1, 0};
                          })
                       .size() /
                   2;
        };
        QCOMPARE(repeatsWith(1, 0, ""), 4);
        const std::size_t noisy = repeatsWith(1, 0.02, "");
        QVERIFY(noisy > 15);
        QCOMPARE(repeatsWith(10, 0.02, ""), noisy);
        QVERIFY(repeatsWith(1, 0.02, "precision=5") < noisy / 2);
    }

    void aGroupThatDoesNotFitRunsInPartsThatEachHaveTheBaseline() {
        const std::string options = "compile=eager,loss,both,step warmup_iters=0 n_iterations=20";
        const auto pairedRows = [](const std::vector<Run>& runs) {
            return std::ranges::count_if(compare::compareRuns(pointersTo(runs)).rows,
                                         [](const compare::Row& row) { return !row.speedup.pairs.empty(); });
        };
        shareOfMemory_ = 0.3;
        const std::vector<Run> inParts = runsOf(options, steady);
        QCOMPARE(outcomesOf(inParts),
                 "eager completed, loss completed, both completed, eager completed, step completed");
        QCOMPARE(pairedRows(inParts), 3);
        shareOfMemory_ = 0.6;
        const std::vector<Run> apart = runsOf(options, steady);
        QCOMPARE(apart.size(), 4);
        QCOMPARE(pairedRows(apart), 0);
    }

    void skippingEndsOneGroupAndStoppingEndsAll() {
        const std::string options = "env=line,hypergrid compile=eager,step warmup_iters=0 n_iterations=20";
        const auto stopsInLine = [this](const config::Case& toRun, std::int64_t index) {
            if (toRun.config[opt::env] == "line" && index == 5) stop_ = true;
            return Iteration{false, 1, 0};
        };
        QCOMPARE(outcomesOf(runsOf(options, stopsInLine)), "eager stopped, step stopped");
        stop_ = false;
        const auto goOn = [this](bool isNewCase) { stop_ = stop_ && !isNewCase; };
        QCOMPARE(outcomesOf(runsOf(options, stopsInLine, {.waitWhilePaused = goOn})),
                 "eager stopped, step stopped, eager completed, step completed");
    }

    void aTimeLimitCutsTheCasesOfAGroupAtTheSameIteration() {
        const std::vector<Run> runs =
            runsOf("compile=eager,step warmup_iters=0 n_iterations=1000000 repeats=3 max_seconds=1",
                   [](const config::Case& /*toRun*/, std::int64_t /*index*/) {
                       std::this_thread::sleep_for(std::chrono::milliseconds(1));
                       return Iteration{false, 1, 0};
                   });
        QCOMPARE(outcomesOf(runs), "eager completed, step completed");
        for (const Run& run : runs) {
            QCOMPARE(run.summary.iterations, runs.front().summary.iterations);
            QCOMPARE(run.config[opt::nIterations], run.summary.iterations);
            QVERIFY(run.reason.starts_with("the time that --max-seconds gives was up"));
        }
    }
};

GFNPROF_SUITE(Turns);

}  // namespace gfnprof::test

#include "turns_test.moc"
