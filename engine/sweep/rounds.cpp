#include "sweep/rounds.h"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>
#include <utility>

namespace gfnprof {
namespace {

/// The slowest case trains for about this long at a time. A sweep can be paused in between.
constexpr double kTurnSeconds = 0.05;
/// A case that cannot prime its caches trains for at least this long, so that its cold start counts for little.
constexpr double kUnprimedTurnSeconds = 0.1;
/// The machine's speed changes within tens of milliseconds, so a run is cut into this many rounds if the above allow.
constexpr double kWantedRounds = 100;
/// A short run has this many even if they do not.
constexpr double kLeastRounds = 8;

/// Even a primed turn starts about 0.1 ms late, which must be spread over more iterations the shorter they are.
double leastIterations(double secondsEach) {
    if (secondsEach < 0.002) return 4;
    return secondsEach < 0.04 ? 2 : 1;
}

/// Chooses the number of iterations in a round from the times of the round before.
class Pace {
public:
    explicit Pace(const std::vector<ActiveCase*>& cases)
        : takesTurns_(cases.size() > 1), timed_(static_cast<double>(cases.front()->toRun().config[opt::nIterations])) {}

    std::int64_t count() const { return std::llround(count_); }

    /// `secondsEach` has the priming and the handing over in it, and `timedEach` only the training.
    void noteTurn(const ActiveCase& active, double secondsEach, double timedEach) {
        slowestSeconds_ = std::max(slowestSeconds_, secondsEach);
        least_ = std::max(least_, leastIterations(timedEach));
        if (!active.primesTurns()) least_ = std::max(least_, kUnprimedTurnSeconds / secondsEach);
    }

    void endRound() {
        // Once there are rounds enough, longer ones keep the record small.
        const double lengthening = takesTurns_ ? std::clamp(++rounds_ / 200, 1.0, 5.0) : 1;
        double wanted = lengthening * kTurnSeconds / std::exchange(slowestSeconds_, 0);
        if (takesTurns_) {
            wanted = std::max(std::min(wanted, timed_ / kWantedRounds), std::exchange(least_, 1));
            wanted = std::min(wanted, std::floor(timed_ / kLeastRounds));
        }
        count_ = std::clamp(wanted, 1.0, 8 * count_);
    }

private:
    bool takesTurns_;
    double timed_;
    double count_ = 1;
    double least_ = 1;
    double rounds_ = 0;
    double slowestSeconds_ = 0;
};

}  // namespace

void playRounds(const std::vector<ActiveCase*>& cases, std::uint32_t seed, const std::function<bool()>& mayGoOn) {
    if (cases.empty()) return;
    const Values& config = cases.front()->toRun().config;
    const std::int64_t warmup = config[opt::warmupIters];
    const std::int64_t planned = warmup + config[opt::nIterations];
    std::mt19937 random(seed);
    Pace pace(cases);
    for (bool sharesCore = false;;) {
        std::vector<ActiveCase*> players = cases;
        std::erase_if(players, std::not_fn(&ActiveCase::canAdvance));
        if (players.empty()) return;
        const std::int64_t first = std::ranges::min(players, {}, &ActiveCase::done)->done();
        std::int64_t end = std::min(first + pace.count(), first < warmup ? warmup : planned);
        for (const ActiveCase* player : players) end = player->done() > first ? std::min(end, player->done()) : end;

        // The first iterations may compile, which can use every core. The core that the system has given this thread is
        // one that others leave free.
        if (cases.size() > 1 && first >= std::max<std::int64_t>(warmup, 1) && !std::exchange(sharesCore, true)) {
            const int core = ::sched_getcpu();
            for (ActiveCase* player : players) player->keepToCore(core);
        }
        std::erase_if(players, [&](const ActiveCase* player) { return player->done() > first; });
        std::ranges::shuffle(players, random);
        for (ActiveCase* player : players) {
            const auto start = std::chrono::steady_clock::now();
            const double trained = player->trainingSeconds();
            player->advance(end - first);
            const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
            const auto count = static_cast<double>(end - first);
            pace.noteTurn(*player, taken.count() / count, (player->trainingSeconds() - trained) / count);
        }
        pace.endRound();
        if (!mayGoOn()) return;
    }
}

}  // namespace gfnprof
