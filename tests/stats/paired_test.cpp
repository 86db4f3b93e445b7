#include "stats/paired.h"

#include "support/simulated_turns.h"
#include "support/suite.h"

namespace gfnprof::test {

class PairedTest : public QObject {
    Q_OBJECT

    /// Twenty rounds of ten iterations, on a machine that slows to half its speed.
    static std::vector<stats::Round> driftingRounds(double baselineMs, double candidateMs) {
        std::vector<stats::Round> rounds(20);
        for (double slowness = 1; stats::Round& round : rounds) {
            round = {{slowness * baselineMs, 10 * slowness * baselineMs},
                     {slowness * candidateMs, 10 * slowness * candidateMs}};
            slowness += 0.05;
        }
        return rounds;
    }

private Q_SLOTS:
    static void driftThatBothCasesSeeCancels() {
        const stats::Speedups found = stats::speedupsOfRepeat(driftingRounds(11, 10));
        QCOMPARE(found.typical.value, 1.1);
        QCOMPARE(found.total.value, 1.1);
        QCOMPARE(stats::verdictOf(found, 0.02), stats::Verdict::Faster);
        // All that is left of the interval is the allowance for two processes, which differ by about 1% each.
        QVERIFY(found.typical.reach() > 0.027 && found.typical.reach() < 0.03);
    }

    static void aLoneSpikeWidensTheIntervalAndDecidesNothing() {
        for (const double spikeMs : {300.0, 3000.0, 300'000.0}) {
            std::vector<stats::Round> rounds = driftingRounds(10, 10);
            const stats::Speedups calm = stats::speedupsOfRepeat(rounds);
            rounds[7].candidate.totalMs += spikeMs;
            const stats::Speedups spiked = stats::speedupsOfRepeat(rounds);
            QVERIFY(spiked.total.value < 0.91 && spiked.total.high > 1);
            QCOMPARE(stats::verdictOf(spiked, 0.02), stats::Verdict::Inconclusive);
            const std::vector repeats{calm, calm, spiked, calm, calm};
            QCOMPARE(stats::verdictOf(stats::speedupsOfRepeats(repeats, 0), 0.02), stats::Verdict::Inconclusive);
        }
    }

    static void workThatComesInEveryRoundDecidesThroughTheTotal() {
        std::vector<stats::Round> rounds = driftingRounds(20, 20);
        for (stats::Round& round : rounds) round.candidate.totalMs *= 4;
        const stats::Speedups found = stats::speedupsOfRepeat(rounds);
        QCOMPARE(found.typical.value, 1.0);
        QCOMPARE(found.total.value, 0.25);
        QCOMPARE(stats::verdictOf(found, 0.02), stats::Verdict::Slower);
    }

    static void intervalsCoverAndEqualCasesAreRarelyCalledDifferent() {
        unsigned seed = 0;
        for (const SimulatedMachine& machine : simulatedMachines()) {
            for (const int repeats : {1, 2, 3, 5, 10, TurnSimulation::kAutomatic}) {
                for (const double speedup : {1.0, 1.05}) {
                    const SimulatedRates rates = TurnSimulation(machine, speedup, ++seed).ratesOver(2000, repeats);
                    qInfo("%s, %.1f repeats, speed-up %.2f: covered %.3f and %.3f, different %.3f",
                          machine.name.c_str(), rates.meanRepeats, speedup, rates.typicalCovered, rates.totalCovered,
                          rates.calledDifferent);
                    QVERIFY(rates.typicalCovered >= 0.93);
                    QVERIFY(rates.totalCovered >= 0.93);
                    QVERIFY(speedup != 1 || rates.calledDifferent <= 0.05);
                }
            }
        }
    }
};

GFNPROF_SUITE(Paired);

}  // namespace gfnprof::test

#include "paired_test.moc"
