#pragma once

#include <functional>
#include <utility>

#include "backends/backend.h"

namespace gfnprof::test {

/// Trains nothing: a function of the test's makes the events.
class FakeBackend : public Backend {
public:
    using Script = std::function<Finished(const config::Case&, const std::atomic<bool>& stop, const EventSink&)>;

    explicit FakeBackend(Script script) : script_(std::move(script)) {}

    std::vector<DeviceInfo> devices() const override { return {{"cpu", "Test CPU"}, {"cuda", "", "no driver"}}; }
    Values resolve(Values config) const override { return config; }
    Values machine(const Values& /*config*/) const override { return {{"cpu", "Test CPU"}}; }
    Finished run(const config::Case& toRun, const std::atomic<bool>& stop, const EventSink& sink) override {
        return script_(toRun, stop, sink);
    }

private:
    Script script_;
};

}  // namespace gfnprof::test
