#pragma once

// Worker threads, and the queue through which they ask one serving thread. Nothing here knows of tensors.

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "base/text.h"

namespace gfnprof::workers {

using Clock = std::chrono::steady_clock;

struct Limits {
    std::size_t maxBatch = 1;
    Clock::duration maxWait{};  ///< Of a request, for others to join it.
    Clock::duration timeout{};  ///< Of one wait for the other side.
    std::int64_t retries = 0;   ///< Further waits after that.
};

struct QueueCounts {
    std::vector<std::int64_t> batchSizes;  ///< Entry i counts the batches of i + 1 requests.
    Clock::duration waited{};              ///< From asking until the batch began, over all requests.
    std::int64_t retries = 0;
};

/// Works in rounds. The first exception of a round, on either side, is thrown to all who wait or ask after it.
template <typename Request, typename Answer>
class Crew {
public:
    using Job = std::function<void(std::size_t worker)>;
    /// Gives an answer for each request.
    using Server = std::function<std::vector<Answer>(std::vector<Request>& batch)>;

    Crew(std::size_t size, Limits limits) : limits_(limits), seats_(size) {
        try {
            for (std::size_t worker = 0; worker < size; ++worker)
                threads_.emplace_back([this, worker] { work(worker); });
        } catch (const std::system_error&) {
            shutDown();
            throw;
        }
    }
    ~Crew() { shutDown(); }
    Crew(const Crew&) = delete;
    Crew& operator=(const Crew&) = delete;

    /// Runs the job on every worker and serves their requests on this thread. Returns, or throws, once all have left
    /// it.
    QueueCounts run(const Job& job, const Server& server) {
        std::unique_lock lock(mutex_);
        if (closed_) std::rethrow_exception(failure_);
        job_ = &job;
        working_ = seats_.size();
        failure_ = nullptr;
        counts_ = {};
        for (Seat& seat : seats_) {
            seat.hasJob = true;
            seat.wake.notify_one();
        }
        try {
            while (awaitBatch(lock)) serveBatch(lock, server);
        } catch (...) {
            if (!lock.owns_lock()) lock.lock();
            fail(std::current_exception());
        }
        // The job may refer to its caller's variables, so this wait cannot have a limit.
        serverWake_.wait(lock, [this] { return working_ == 0; });
        if (failure_) std::rethrow_exception(failure_);
        return counts_;
    }

    /// For a worker's job.
    Answer ask(std::size_t worker, Request request) {
        std::unique_lock lock(mutex_);
        if (failure_) std::rethrow_exception(failure_);
        Seat& seat = seats_[worker];
        seat.answer.reset();
        queue_.push_back({worker, std::move(request), Clock::now()});
        if (queue_.size() == 1 || isBatchFull()) serverWake_.notify_one();
        waitPatiently(lock, seat.wake, "a rollout worker", "the model proxy", [&] { return seat.answer || failure_; });
        if (failure_ || !seat.answer) std::rethrow_exception(failure_);
        return std::move(*seat.answer);
    }

    /// Wakes every waiter with an exception, and lets the threads end. Any thread may call it.
    void shutDown() {
        const std::scoped_lock lock(mutex_);
        closed_ = true;
        fail(std::make_exception_ptr(std::runtime_error("the rollout workers were shut down")));
    }

private:
    struct Seat {
        std::condition_variable wake;
        bool hasJob = false;
        std::optional<Answer> answer;
    };
    struct Entry {
        std::size_t worker = 0;
        Request request;
        Clock::time_point asked;
    };

    void work(std::size_t worker) {
        Seat& seat = seats_[worker];
        std::unique_lock lock(mutex_);
        while (true) {
            seat.wake.wait(lock, [&] { return seat.hasJob || closed_; });
            if (!std::exchange(seat.hasJob, false)) return;
            lock.unlock();
            try {
                (*job_)(worker);
                lock.lock();
            } catch (...) {
                lock.lock();
                fail(std::current_exception());
            }
            --working_;
            serverWake_.notify_one();
        }
    }

    // The rest is called with the lock.

    void fail(const std::exception_ptr& error) {
        if (!failure_) failure_ = error;
        queue_.clear();
        for (Seat& seat : seats_) seat.wake.notify_one();
        serverWake_.notify_one();
    }

    /// No more can come once every worker that is still at work has asked.
    bool isBatchFull() const { return queue_.size() >= std::min(limits_.maxBatch, working_); }

    template <typename Condition>
    void waitPatiently(std::unique_lock<std::mutex>& lock, std::condition_variable& wake, const char* who,
                       const char* whom, const Condition& isOver) {
        for (std::int64_t waits = 1; !wake.wait_for(lock, limits_.timeout, isOver); ++waits, ++counts_.retries) {
            if (waits <= limits_.retries) continue;
            const std::string limit = text::duration(std::chrono::duration<double>(limits_.timeout).count());
            fail(std::make_exception_ptr(std::runtime_error(std::string(who) + " gave up on " + whom + " after " +
                                                            text::counted(waits, "wait") + " of " + limit +
                                                            "; see --proxy-timeout and --proxy-retries")));
            return;
        }
    }

    /// False once the round is over.
    bool awaitBatch(std::unique_lock<std::mutex>& lock) {
        waitPatiently(lock, serverWake_, "the model proxy", "the rollout workers",
                      [this] { return !queue_.empty() || working_ == 0 || failure_; });
        if (queue_.empty()) return false;
        const Clock::time_point due = queue_.front().asked + limits_.maxWait;
        serverWake_.wait_until(lock, due, [this] { return isBatchFull() || failure_; });
        return !failure_;
    }

    void serveBatch(std::unique_lock<std::mutex>& lock, const Server& server) {
        std::vector<std::size_t> askers;
        std::vector<Request> batch;
        for (const auto now = Clock::now(); !queue_.empty() && batch.size() < limits_.maxBatch; queue_.pop_front()) {
            askers.push_back(queue_.front().worker);
            batch.push_back(std::move(queue_.front().request));
            counts_.waited += now - queue_.front().asked;
        }
        counts_.batchSizes.resize(std::max(counts_.batchSizes.size(), batch.size()));
        ++counts_.batchSizes[batch.size() - 1];

        lock.unlock();
        std::vector<Answer> answers = server(batch);
        lock.lock();
        for (std::size_t index = 0; index < askers.size(); ++index) {
            Seat& seat = seats_[askers[index]];
            seat.answer = std::move(answers.at(index));
            seat.wake.notify_one();
        }
    }

    Limits limits_;
    std::mutex mutex_;
    std::condition_variable serverWake_;
    std::vector<Seat> seats_;
    std::deque<Entry> queue_;
    const Job* job_ = nullptr;
    std::size_t working_ = 0;
    std::exception_ptr failure_;
    bool closed_ = false;
    QueueCounts counts_;
    std::vector<std::jthread> threads_;  ///< Last, so that they are joined first.
};

}  // namespace gfnprof::workers
