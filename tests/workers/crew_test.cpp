#include "workers/crew.h"

#include <atomic>
#include <future>
#include <latch>

#include "support/suite.h"

namespace gfnprof::test {

using namespace std::chrono_literals;

/// Built with ThreadSanitizer.
class CrewTest : public QObject {
    Q_OBJECT

    using Crew = workers::Crew<int, int>;

    static std::vector<int> doubled(std::vector<int>& batch) {
        for (int& request : batch) request *= 2;
        return batch;
    }

    /// Asks until that throws, and counts the workers to whom it threw `message`.
    static Crew::Job askingUntil(Crew& crew, const QString& message, std::atomic<int>& told) {
        return [&crew, message, &told](std::size_t worker) {
            const QString error = errorOf([&] {
                while (true) crew.ask(worker, 1);
            });
            if (error.contains(message)) ++told;
        };
    }

private Q_SLOTS:
    void everyWorkerGetsItsOwnAnswersInBatchesNoLargerThanAllowed() {
        for (const std::size_t most : {1, 3, 8}) {
            Crew crew(8, {most, 50us, 60s, 0});
            // Neither is atomic, so a round that did not order them would be a race.
            std::vector<int> sums(8);
            int offset = 0;
            for (; offset < 20; ++offset) {
                const auto job = [&](std::size_t worker) {
                    sums[worker] = 0;
                    for (std::size_t step = 0; step < 5 * worker; ++step)
                        sums[worker] += crew.ask(worker, static_cast<int>(worker) + offset);
                };
                const workers::QueueCounts counts = crew.run(job, doubled);
                for (int worker = 0; const int sum : sums) {
                    QCOMPARE(sum, 5 * worker * 2 * (worker + offset));
                    ++worker;
                }
                QVERIFY(counts.batchSizes.size() <= most);
                std::int64_t requests = 0;
                for (std::int64_t size = 1; const std::int64_t count : counts.batchSizes) requests += size++ * count;
                QCOMPARE(requests, 5 * 28);
            }
        }
    }

    void aBatchWaitsForAllWhoMayStillAsk() {
        Crew crew(3, {8, 1h, 1h, 0});
        const auto job = [&](std::size_t worker) {
            for (std::size_t step = 0; step <= worker; ++step) crew.ask(worker, 1);
        };
        QCOMPARE(crew.run(job, doubled).batchSizes, (std::vector<std::int64_t>{1, 1, 1}));
    }

    void aBatchWaitsNoLongerThanAllowed() {
        Crew crew(2, {2, 20ms, 1h, 0});
        std::latch answered(1);
        const auto job = [&](std::size_t worker) {
            if (worker == 1) answered.wait();
            crew.ask(worker, 1);
            if (worker == 0) answered.count_down();
        };
        const workers::QueueCounts counts = crew.run(job, doubled);
        QCOMPARE(counts.batchSizes, std::vector<std::int64_t>{2});
        QVERIFY(counts.waited >= 20ms);
    }

    void theServersExceptionReachesEveryWorker() {
        Crew crew(4, {2, 0us, 1h, 0});
        std::atomic<int> told = 0;
        const auto broken = [](std::vector<int>& /*batch*/) -> std::vector<int> {
            throw std::runtime_error("no model");
        };
        QCOMPARE(errorOf([&] { crew.run(askingUntil(crew, "no model", told), broken); }), "no model");
        QCOMPARE(told, 4);
    }

    void aWorkersExceptionReachesTheServerAndTheOthersAndEndsOnlyItsRound() {
        Crew crew(4, {4, 1h, 1h, 0});
        std::atomic<int> told = 0;
        const auto job = [&](std::size_t worker) {
            if (worker == 2) throw std::runtime_error("bad step");
            askingUntil(crew, "bad step", told)(worker);
        };
        QCOMPARE(errorOf([&] { crew.run(job, doubled); }), "bad step");
        QCOMPARE(told, 3);
        QCOMPARE(crew.run([&](std::size_t worker) { crew.ask(worker, 1); }, doubled).batchSizes.size(), 4);
    }

    void aWorkerGivesUpOnASilentServerAfterItsRetries() {
        Crew crew(1, {1, 0us, 100ms, 2});
        std::latch gaveUp(1);
        const auto job = [&](std::size_t worker) {
            errorOf([&] { crew.ask(worker, 1); });
            gaveUp.count_down();
        };
        const auto stuck = [&](std::vector<int>& batch) {
            gaveUp.wait();
            return batch;
        };
        GFNPROF_VERIFY_CONTAINS(errorOf([&] { crew.run(job, stuck); }),
                                "a rollout worker gave up on the model proxy after 3 waits of 100 ms");
    }

    void theServerWaitsAgainForASlowWorkerButNotForever() {
        const auto slow = [](std::size_t /*worker*/) { std::this_thread::sleep_for(300ms); };
        QVERIFY(Crew(1, {1, 0us, 10ms, 100'000}).run(slow, doubled).retries > 0);
        GFNPROF_VERIFY_CONTAINS(errorOf([&] { Crew(1, {1, 0us, 1ms, 1}).run(slow, doubled); }),
                                "the model proxy gave up on the rollout workers after 2 waits");
    }

    void shuttingDownWakesEveryWaiter() {
        // The fourth worker never asks, so the server and three workers wait for a batch that will not fill.
        Crew crew(4, {4, 1h, 1h, 0});
        std::atomic<int> told = 0;
        std::latch begun(4);
        std::latch released(1);
        const auto job = [&](std::size_t worker) {
            begun.count_down();
            if (worker == 3) released.wait();
            askingUntil(crew, "shut down", told)(worker);
        };
        auto server = std::async(std::launch::async, [&] { return errorOf([&] { crew.run(job, doubled); }); });
        begun.wait();
        std::this_thread::sleep_for(50ms);
        crew.shutDown();
        while (told < 3) std::this_thread::yield();
        released.count_down();
        QCOMPARE(server.get(), "the rollout workers were shut down");
        QCOMPARE(errorOf([&] { crew.run(job, doubled); }), "the rollout workers were shut down");
    }
};

GFNPROF_SUITE(Crew);

}  // namespace gfnprof::test

#include "crew_test.moc"
