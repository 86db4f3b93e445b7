#include "backends/backend.h"

#include <dlfcn.h>

#include <deque>
#include <map>
#include <stdexcept>
#include <utility>

#include "backends/child_session.h"
#include "backends/machine.h"
#include "backends/python.h"
#include "backends/script_session.h"
#include "base/log.h"
#include "base/system.h"
#include "config/backends.h"

namespace gfnprof {
namespace {

bool isInPython(const Values& config) {
    const config::BackendEntry* backend = config::backendOf(config);
    return backend != nullptr && !backend->bridge.empty();
}

/// A process keeps a GPU's context and its memory for good, and after a profile also CUPTI, which slows every launch.
bool staysInProcess(const config::Case& toRun) {
    return !isInPython(toRun.config) && !toRun.settings[opt::isolate] && toRun.group.empty() &&
           !toRun.config[opt::device].starts_with("cuda");
}

process::Command commandOf(const config::Case& toRun) {
    if (!isInPython(toRun.config)) return {.arguments = {process::programFolder() / "gfnprof-headless", "serve-case"}};
    const config::BackendEntry& backend = *config::backendOf(toRun.config);
    return {.arguments = {backend.python ? python::require(*backend.python, toRun.settings)
                                         : python::requireForScript(toRun.settings),
                          python::resource(backend.bridge)},
            // torch.compile keeps its caches in the temporary folder.
            .privateTemp = toRun.config.get(opt::compileCache) == false};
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
    // What a script will take is not known.
    double memoryShare(const Values& config) const override {
        if (!config::runsScript(config)) return nativeBackend().memoryShare(config);
        return config::scriptBackend().processBytes(config) / sharedMemory();
    }

    // Loading torch takes about as long as all the iterations of a case.
    void startAhead(const std::vector<config::Case>& cases, const std::atomic<bool>& stop) override {
        ahead_.clear();
        if (cases.size() < 2) return;
        const auto cores = static_cast<std::size_t>(describeMachine()[IntegerKey("cores")]);
        std::deque<process::Child*> loading;
        const auto waitUntilOnly = [&](std::size_t left) {
            // A child that gives no answer fails its case when that is opened.
            for (; loading.size() > left; loading.pop_front()) awaitLoading(*loading.front(), stop);
        };
        for (const config::Case& toRun : cases) {
            // A script must import torch itself, after the variables that it sets.
            if (config::runsScript(toRun.config)) continue;
            waitUntilOnly(cores - 1);
            if (stop) return;
            try {
                auto child = startChild(commandOf(toRun), toRun);
                beginLoading(*child, toRun);
                loading.push_back((ahead_[toRun.id] = std::move(child)).get());
            } catch (const std::runtime_error& error) {
                log::debug(error.what());  // Opening the case tries again, and fails it with the cause.
            }
        }
        waitUntilOnly(0);
    }

    std::unique_ptr<Session> open(const config::Case& toRun, const std::atomic<bool>& stop, EventSink sink) override {
        if (staysInProcess(toRun)) return nativeBackend().open(toRun, stop, std::move(sink));
        if (config::runsScript(toRun.config)) return openScript(commandOf(toRun), toRun, stop, std::move(sink));
        auto started = ahead_.extract(toRun.id);
        return openInChild(started ? std::move(started.mapped()) : startChild(commandOf(toRun), toRun), toRun, stop,
                           std::move(sink));
    }

private:
    std::map<std::string, std::unique_ptr<process::Child>> ahead_;  ///< By the id of the run.
};

}  // namespace

InProcessBackend& nativeBackend() {
    static InProcessBackend* const backend = [] {
        void* module = ::dlopen((process::programFolder() / "libgfnprof_native.so").c_str(), RTLD_LAZY | RTLD_GLOBAL);
        void* entry = module != nullptr ? ::dlsym(module, "gfnprofMakeNativeBackend") : nullptr;
        if (entry == nullptr) throw std::runtime_error(std::string("Cannot load the native backend: ") + ::dlerror());
        return reinterpret_cast<InProcessBackend* (*)()>(entry)();
    }();
    return *backend;
}

std::unique_ptr<Backend> makeBackend() {
    return std::make_unique<AnyBackend>();
}

}  // namespace gfnprof
