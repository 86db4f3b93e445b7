#include "backends/backend.h"

#include <dlfcn.h>

#include <stdexcept>
#include <utility>

#include "backends/child_session.h"
#include "backends/machine.h"
#include "backends/python.h"
#include "config/backends.h"

namespace gfnprof {
namespace {

bool isInPython(const Values& config) {
    const config::BackendEntry* backend = config::backendOf(config);
    return backend != nullptr && !backend->bridge.empty();
}

class AnyBackend : public Backend {
public:
    std::vector<DeviceInfo> devices() const override { return nativeBackend().devices(); }

    // Only the child knows which devices its torch has. It tells that, and its versions, in a `Described` event.
    Values resolve(Values config) const override {
        return isInPython(config) ? config : nativeBackend().resolve(std::move(config));
    }
    Values machine(const Values& config) const override {
        if (!isInPython(config)) return nativeBackend().machine(config);
        Values facts = describeMachine();
        for (const char* key : {"compiler", "build_type"}) facts.erase(key);
        return facts;
    }

    // The native estimate of the tensors also stands for the other backends, whose networks have the same shapes.
    double memoryShare(const Values& config) const override { return nativeBackend().memoryShare(config); }

    std::unique_ptr<Session> open(const config::Case& toRun, const std::atomic<bool>& stop, EventSink sink) override {
        if (!isInPython(toRun.config) && !toRun.settings[opt::isolate] && toRun.group.empty())
            return nativeBackend().open(toRun, stop, std::move(sink));
        process::Command command{.arguments = {process::programFolder() / "gfnprof-headless", "serve-case"}};
        if (isInPython(toRun.config)) {
            command.arguments = {python::require(toRun.settings),
                                 python::resource(config::backendOf(toRun.config)->bridge)};
            // torch.compile keeps its caches in the temporary folder.
            command.privateTemp = toRun.config.get(opt::compileCache) == false;
        }
        return openInChild(std::move(command), toRun, stop, std::move(sink));
    }
};

}  // namespace

Backend& nativeBackend() {
    static Backend* const backend = [] {
        void* module = ::dlopen((process::programFolder() / "libgfnprof_native.so").c_str(), RTLD_LAZY | RTLD_GLOBAL);
        void* entry = module != nullptr ? ::dlsym(module, "gfnprofMakeNativeBackend") : nullptr;
        if (entry == nullptr) throw std::runtime_error(std::string("Cannot load the native backend: ") + ::dlerror());
        return reinterpret_cast<Backend* (*)()>(entry)();
    }();
    return *backend;
}

std::unique_ptr<Backend> makeBackend() {
    return std::make_unique<AnyBackend>();
}

}  // namespace gfnprof
