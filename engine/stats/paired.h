#pragma once

// Speed-ups of cases that took turns. In a round, both made the same iterations within moments of each other.

#include <span>
#include <vector>

#include "stats/interval.h"

namespace gfnprof::stats {

/// The standard deviation of the ratio of two equal processes, which no number of rounds removes.
inline constexpr double kProcessAllowance = 0.014;
/// Unlike cases respond differently to the state of the machine. Their ratio varies by about this share of its
/// logarithm, and one repeat may see only one state.
inline constexpr double kUnlikeAllowance = 0.03;

/// What one case took in one round.
struct TurnTime {
    double medianMs = kNaN;
    double totalMs = kNaN;
};

struct Round {
    TurnTime baseline;
    TurnTime candidate;
};

/// The speed-ups of one repeat. Their intervals come from its rounds, widened by the allowances above.
Speedups speedupsOfRepeat(std::span<const Round> rounds);

/// Joins those of several repeats. With two, an interval spans both of theirs, and from three on it is Student's.
/// `precision` is that of Method.
Speedups speedupsOfRepeats(std::span<const Speedups> repeats, double precision);

/// Says when automatic repeats have made an interval narrow enough. It never sees where the interval lies.
class PrecisionGoal {
public:
    /// `precision` is the share of the value that the interval may reach on each side.
    explicit PrecisionGoal(double precision) : precision_(precision) {}

    /// Takes the reach of the interval over all repeats so far.
    void noteRepeat(double reach);
    bool isMet() const;

private:
    double precision_;
    int repeats_ = 0;
    int preciseLooks_ = 0;
};

}  // namespace gfnprof::stats
