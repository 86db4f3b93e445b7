#include "stats/interval.h"

#include <cmath>
#include <numbers>
#include <random>

#include "support/suite.h"

namespace gfnprof::test {

class IntervalTest : public QObject {
    Q_OBJECT

    struct Rates {
        double different = 0;
        double faster = 0;
        double covered = 0;
    };

    /// Interleaved repeats with 3% noise between them, on a machine that drifts. Within a repeat the iterations are
    /// autocorrelated, drift and have spikes, and now and then a whole repeat is disturbed.
    static Rates simulate(int repeats, double speedup, double drift, double disturbedShare) {
        constexpr int kTrials = 2000;
        std::mt19937 random(repeats);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
        std::normal_distribution<double> normal;
        std::uniform_real_distribution<double> uniform;
        const auto medianOf = [&](double level) {
            level *= std::exp(0.03 * normal(random)) * (uniform(random) < disturbedShare ? 1.5 : 1);
            std::vector<double> ms(60);
            double wander = 0;
            for (int index = 0; double& each : ms) {
                wander = (0.8 * wander) + (0.02 * normal(random));
                each = level * std::exp(wander + (0.001 * index++)) * (uniform(random) < 0.03 ? 5 : 1);
            }
            return stats::quantile(ms, 0.5);
        };
        Rates rates;
        for (int trial = 0; trial < kTrials; ++trial) {
            std::vector<double> baseline;
            std::vector<double> candidate;
            for (int repeat = 0; repeat < repeats; ++repeat) {
                baseline.push_back(medianOf(10 * (1 + (drift * repeat / repeats))));
                candidate.push_back(medianOf(10 / speedup * (1 + (drift * (repeat + 0.5) / repeats))));
            }
            const stats::Estimate found = stats::speedupOverRepeats(baseline, candidate);
            const stats::Verdict verdict = stats::verdictOf(found, 0.02);
            rates.faster += verdict == stats::Verdict::Faster ? 1.0 / kTrials : 0;
            rates.different +=
                verdict == stats::Verdict::Faster || verdict == stats::Verdict::Slower ? 1.0 / kTrials : 0;
            rates.covered += found.low <= speedup && speedup <= found.high ? 1.0 / kTrials : 0;
        }
        qInfo("%d repeats, speed-up %.2f, drift %.2f, disturbed %.2f: different %.3f, faster %.3f, covered %.3f",
              repeats, speedup, drift, disturbedShare, rates.different, rates.faster, rates.covered);
        return rates;
    }

private Q_SLOTS:
    void intervalsEqualSciPys() {
        // exp of ttest_ind(log a, log b, equal_var=False, trim=0.2).confidence_interval()
        const auto matches = [](const stats::Estimate& found, double low, double high) {
            return std::abs(found.low - low) < 1e-6 && std::abs(found.high - high) < 1e-6 &&
                   std::abs(found.value - std::sqrt(low * high)) < 1e-6;
        };
        QVERIFY(matches(stats::speedupOverRepeats(std::vector{10.0, 10.4, 9.9}, std::vector{8.0, 8.8}), 0.78270159,
                        1.85044770));
        QVERIFY(matches(stats::speedupOverRepeats(std::vector{10.0, 10.4, 9.9, 15.0, 10.1, 10.2},
                                                  std::vector{8.0, 8.8, 8.1, 8.3, 7.9}),
                        1.18691176, 1.31863200));
    }

    void onlyAnIntervalThatCouldHaveEndedTheRepeatsIsMadeFor97Percent() {
        // The factors are SciPy's t.ppf(0.975, 2) and t.ppf(0.985, 2).
        const auto halfAt = [](double error) {
            const double step = std::exp(error * std::numbers::sqrt3);
            return std::log(stats::typicalTime(std::vector{1 / step, 1.0, step}, {.precision = 0.01}).high);
        };
        QVERIFY(std::abs(halfAt(0.001) - 0.005642778) < 1e-8);
        QVERIFY(std::abs(halfAt(0.01) - 0.04302653) < 1e-8);
        // At 95% this one would reach 0.86% and end the repeats, which at 97% it does not.
        QVERIFY(halfAt(0.002) > std::log(1.01) && halfAt(0.002) < 0.002 * 5.642778);
    }

    void oneRepeatGivesNoIntervalAndNoVerdict() {
        const stats::Estimate found = stats::speedupOverRepeats(std::vector{10.0}, std::vector{2.0, 2.0});
        QCOMPARE(found.value, 5.0);
        QVERIFY(std::isnan(found.low) && std::isnan(found.high));
        QCOMPARE(stats::verdictOf(found, 0.02), stats::Verdict::Inconclusive);
    }

    void theVerdictFollowsTheWholeInterval() {
        using enum stats::Verdict;
        QCOMPARE(stats::verdictOf(stats::Estimate{1.1, 1.03, 1.2}, 0.02), Faster);
        QCOMPARE(stats::verdictOf(stats::Estimate{1.1, 1.01, 1.2}, 0.02), Inconclusive);
        QCOMPARE(stats::verdictOf(stats::Estimate{0.9, 0.8, 0.97}, 0.02), Slower);
        QCOMPARE(stats::verdictOf(stats::Estimate{1.01, 1.005, 1.015}, 0.02), Same);
        QCOMPARE(stats::verdictOf(stats::Estimate{1.1, 1.03, 1.2}, 0.25), Same);
    }

    void equalCasesAreRarelyCalledDifferentAndIntervalsCover() {
        for (const int repeats : {2, 3, 5, 10}) {
            for (const auto& [drift, disturbed] : {std::pair{0.0, 0.0}, {0.05, 0.05}}) {
                const Rates rates = simulate(repeats, 1, drift, disturbed);
                QVERIFY(rates.different <= 0.05);
                QVERIFY(rates.covered >= 0.93);
            }
        }
    }

    void aTenthIsFoundInTenRepeats() {
        for (const auto& [drift, disturbed] : {std::pair{0.0, 0.0}, {0.05, 0.02}}) {
            const Rates rates = simulate(10, 1.1, drift, disturbed);
            QVERIFY(rates.faster >= 0.9);
            QVERIFY(rates.covered >= 0.93);
        }
    }
};

GFNPROF_SUITE(Interval);

}  // namespace gfnprof::test

#include "interval_test.moc"
