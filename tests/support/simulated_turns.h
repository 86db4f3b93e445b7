#pragma once

// Seeded simulations of two cases that take turns on a restless machine, with a speed-up that is known.

#include <cmath>
#include <random>
#include <string>

#include "stats/paired.h"

namespace gfnprof::test {

struct SimulatedMachine {
    std::string name;
    double drift = 0;          ///< The standard deviation of the slow changes in its speed, which both cases see.
    double spikeShare = 0;     ///< Of the turns, which then have one iteration that takes up to 30 times as long.
    double processOffset = 0;  ///< The standard deviation of a process's own speed.
};

inline std::vector<SimulatedMachine> simulatedMachines() {
    return {{"calm", 0, 0, 0.002}, {"drift, spikes, 1% offsets", 0.2, 0.03, 0.01}};
}

struct SimulatedRates {
    double typicalCovered = 0;
    double totalCovered = 0;
    double calledDifferent = 0;
    double meanRepeats = 0;
};

class TurnSimulation {
public:
    static constexpr int kAutomatic = 0;

    TurnSimulation(SimulatedMachine machine, double speedup, unsigned seed)
        : machine_(std::move(machine)), speedup_(speedup), random_(seed) {}

    /// Automatic repeats end by the product's own rule at ±1%, or when 40 have used up the time.
    SimulatedRates ratesOver(int trials, int repeats) {
        SimulatedRates rates;
        const auto covers = [&](const stats::Estimate& found) {
            return found.low <= speedup_ && speedup_ <= found.high;
        };
        for (int trial = 0; trial < trials; ++trial) {
            std::vector<stats::Speedups> made;
            stats::Speedups found;
            constexpr double kPrecision = 0.01;
            stats::PrecisionGoal goal(kPrecision);
            while (repeats == kAutomatic ? !goal.isMet() && made.size() < 40 : std::ssize(made) < repeats) {
                made.push_back(stats::speedupsOfRepeat(oneRepeat()));
                found = stats::speedupsOfRepeats(made, repeats == kAutomatic ? kPrecision : 0);
                goal.noteRepeat(std::max(found.typical.reach(), found.total.reach()));
            }
            const stats::Verdict verdict = stats::verdictOf(found, 0.02);
            const double share = 1.0 / trials;
            rates.typicalCovered += covers(found.typical) ? share : 0;
            rates.totalCovered += covers(found.total) ? share : 0;
            rates.calledDifferent += verdict == stats::Verdict::Faster || verdict == stats::Verdict::Slower ? share : 0;
            rates.meanRepeats += share * static_cast<double>(made.size());
        }
        return rates;
    }

private:
    std::vector<stats::Round> oneRepeat() {
        const double baselineMs = 10 * std::exp(machine_.processOffset * normal_(random_));
        const double candidateMs = 10 / speedup_ * std::exp(machine_.processOffset * normal_(random_));
        std::vector<stats::Round> rounds(20);
        for (stats::Round& round : rounds) {
            const bool baselineIsFirst = uniform_(random_) < 0.5;
            (baselineIsFirst ? round.baseline : round.candidate) = turn(baselineIsFirst ? baselineMs : candidateMs);
            (baselineIsFirst ? round.candidate : round.baseline) = turn(baselineIsFirst ? candidateMs : baselineMs);
        }
        return rounds;
    }

    /// A turn has ten iterations.
    stats::TurnTime turn(double levelMs) {
        constexpr double kMemory = 0.99;
        wander_ = (kMemory * wander_) + (machine_.drift * std::sqrt(1 - (kMemory * kMemory)) * normal_(random_));
        const double ms = levelMs * std::exp(wander_ + (0.01 * normal_(random_)));
        const double spike = uniform_(random_) < machine_.spikeShare ? 29 * std::pow(uniform_(random_), 3) : 0;
        return {.medianMs = ms, .totalMs = ms * (10 + spike)};
    }

    SimulatedMachine machine_;
    double speedup_;
    std::mt19937 random_;
    std::normal_distribution<double> normal_;
    std::uniform_real_distribution<double> uniform_;
    double wander_ = 0;
};

}  // namespace gfnprof::test
