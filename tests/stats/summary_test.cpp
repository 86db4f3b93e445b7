#include "stats/summary.h"

#include <cmath>

#include "support/cases.h"
#include "support/suite.h"

namespace gfnprof::test {

class SummaryTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void equalsValuesWorkedOutByHand() {
        // Sorted: 1 2 4 9. The 95th percentile lies at position 2.85, and the squared deviations add up to 38.
        const Summary summary = runOf("a", "", {9, 1, 4, 2}).summary;
        QCOMPARE(summary.medianMs, 3.0);
        QCOMPARE(summary.meanMs, 4.0);
        QCOMPARE(summary.p95Ms, 8.25);
        QCOMPARE(summary.stdMs, std::sqrt(38.0 / 3));
        QCOMPARE(summary.elapsedS, 0.016);
        QCOMPARE(summary.transitionsPerS, 25'000.0);
    }

    void warmUpStaysOut() {
        Run run;
        run.apply(Iteration{true, 1000});
        run.apply(Iteration{false, 2});
        run.summarize();
        QCOMPARE(run.summary.meanMs, 2.0);
    }

    void deviationSurvivesALargeOffset() {
        QCOMPARE(stats::standardDeviation(std::vector{1e9 + 1, 1e9 + 2, 1e9 + 3}), 1.0);
    }

    void whatCannotBeKnownIsNaN() {
        QVERIFY(std::isnan(stats::quantile({}, 0.5)));
        QVERIFY(std::isnan(stats::quantile(std::vector{1.0, kNaN, 2.0}, 0.5)));
        QVERIFY(std::isnan(stats::standardDeviation(std::vector{1.0})));
    }

    void compilingPaysOffOnlyIfItIsFaster() {
        QCOMPARE(stats::payoffIterations(1, 10, 7), 334.0);
        QVERIFY(std::isinf(stats::payoffIterations(1, 10, 10)));
    }
};

GFNPROF_SUITE(Summary);

}  // namespace gfnprof::test

#include "summary_test.moc"
