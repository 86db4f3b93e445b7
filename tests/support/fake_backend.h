#pragma once

#include "backends/backend.h"

namespace gfnprof::test {

/// Trains nothing: a function of the test's makes each iteration.
class FakeBackend : public Backend {
public:
    using Script = std::function<Iteration(const config::Case&, std::int64_t index)>;

    explicit FakeBackend(Script script) : script_(std::move(script)) {}

    std::vector<DeviceInfo> devices() const override { return {{"cpu", "Test CPU"}, {"cuda", "", "no driver"}}; }
    Values resolve(Values config) const override { return config; }
    Values machine(const Values& /*config*/) const override { return {{"cpu", "Test CPU"}}; }
    double memoryShare(const Values& /*config*/) const override { return shareOfMemory; }
    std::unique_ptr<Session> open(const config::Case& toRun, const std::atomic<bool>& /*stop*/,
                                  EventSink sink) override {
        sink(Prepared{});
        return std::make_unique<FakeSession>(*this, toRun, std::move(sink));
    }

    /// What its sessions were told, such as "warm 0+2", "train 2+8" or "evaluate 10 sampling".
    std::vector<std::string> calls;
    double shareOfMemory = 0;

private:
    class FakeSession : public Session {
    public:
        FakeSession(FakeBackend& backend, config::Case toRun, EventSink sink)
            : backend_(&backend), case_(std::move(toRun)), sink_(std::move(sink)) {}

        void advance(std::int64_t first, std::int64_t count, bool isWarmup) override {
            note((isWarmup ? "warm " : "train ") + std::to_string(first) + "+" + std::to_string(count));
            for (std::int64_t index = first; index < first + count; ++index) sink_(backend_->script_(case_, index));
        }
        void evaluate(std::int64_t done, double /*seconds*/, bool withSamples) override {
            note("evaluate " + std::to_string(done) + (withSamples ? " sampling" : ""));
        }
        TensorFile save() override {
            note("save");
            return {};
        }
        void restore(const std::function<TensorFile()>& read) override { note("restore " + read().text("iteration")); }
        void profile(std::int64_t /*done*/) override { note("profile"); }
        double peakMemoryMb() const override { return kNaN; }
        bool evaluatesSlowly() const override { return false; }
        bool primesTurns() const override { return true; }

    private:
        void note(std::string call) const { backend_->calls.push_back(std::move(call)); }

        FakeBackend* backend_;
        config::Case case_;
        EventSink sink_;
    };

    Script script_;
};

}  // namespace gfnprof::test
