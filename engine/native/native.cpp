#include <ATen/Parallel.h>
#include <torch/version.h>

#include "backends/backend.h"
#include "backends/machine.h"
#include "fused/simd/kernels.h"
#include "native/devices.h"
#include "native/session.h"

namespace gfnprof::native {
namespace {

class NativeBackend : public Backend {
public:
    std::vector<DeviceInfo> devices() const override { return native::devices(); }

    Values resolve(Values config) const override {
        config.set(opt::device, resolveDevice(config[opt::device]));
        if (config[opt::threads] == 0) config.set(opt::threads, defaultThreads_);
        return config;
    }

    Values machine(const Values& config) const override {
        Values facts = describeMachine();
        facts.set("torch", TORCH_VERSION);
        facts.set("simd", fused::kernels().instructionSet);
        for (const DeviceInfo& device : native::devices()) {
            if (device.name == config[opt::device] && device.name != "cpu" && !device.model.empty())
                facts.set("gpu", device.model);
        }
        return facts;
    }

    std::unique_ptr<Session> open(const config::Case& toRun, const std::atomic<bool>& stop, EventSink sink) override {
        return openSession(toRun, stop, std::move(sink));
    }

private:
    std::int64_t defaultThreads_ = at::get_num_threads();
};

}  // namespace
}  // namespace gfnprof::native

std::unique_ptr<gfnprof::Backend> gfnprof::makeNativeBackend() {
    native::devices();
    return std::make_unique<native::NativeBackend>();
}
