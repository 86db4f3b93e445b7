#include "fused/parallel.h"

#include <hwy/cache_control.h>
#include <omp.h>

#include <atomic>
#include <exception>
#include <thread>
#include <utility>

namespace gfnprof::fused {
namespace {

/// The least work, in nanoseconds, that is worth handing to a thread.
constexpr double kMinNanosPerThread = 2500;

template <typename Condition>
void spinUntil(const Condition& done) {
    for (int spins = 0; !done(); ++spins) {
        // With more threads than cores, the one that is waited for needs this core.
        if (spins > 2000) std::this_thread::yield();
        hwy::Pause();
    }
}

/// The leader posts a round of work, and every other member answers it.
class Team {
public:
    void lead(Index parts, const Task<Index>* task) {
        parts_ = parts;
        task_ = task;
        answers_.store(0, std::memory_order_relaxed);
        round_.fetch_add(1, std::memory_order_release);
        if (task == nullptr) return;
        (*task)(0);
        spinUntil([&] { return answers_.load(std::memory_order_acquire) == omp_get_num_threads() - 1; });
    }

    /// Until a round without a task.
    void serve(Index member) {
        for (Index round = 1;; ++round) {
            spinUntil([&] { return round_.load(std::memory_order_acquire) == round; });
            if (task_ == nullptr) return;
            if (member < parts_) (*task_)(member);
            answers_.fetch_add(1, std::memory_order_release);
        }
    }

private:
    alignas(64) std::atomic<Index> round_ = 0;
    Index parts_ = 0;
    const Task<Index>* task_ = nullptr;
    alignas(64) std::atomic<int> answers_ = 0;
};

/// The team that this thread leads, while it is free for work.
thread_local Team* idleTeam = nullptr;

}  // namespace

void runWithTeam(Task<> work) {
    if (omp_get_max_threads() == 1 || omp_in_parallel() != 0) {
        work();
        return;
    }
    Team team;
    std::exception_ptr failure;
#pragma omp parallel default(shared)
    if (omp_get_thread_num() > 0) {
        team.serve(omp_get_thread_num());
    } else {
        idleTeam = &team;
        try {
            work();
        } catch (...) {
            failure = std::current_exception();
        }
        idleTeam = nullptr;
        team.lead(0, nullptr);
    }
    if (failure) std::rethrow_exception(failure);
}

Index usefulParts(double nanos) {
    if (idleTeam == nullptr) return 1;
    return std::clamp<Index>(static_cast<Index>(nanos / kMinNanosPerThread), 1, omp_get_num_threads());
}

void runParts(Index parts, Task<Index> part) {
    Team* team = std::exchange(idleTeam, nullptr);
    team->lead(parts, &part);
    idleTeam = team;
}

}  // namespace gfnprof::fused
