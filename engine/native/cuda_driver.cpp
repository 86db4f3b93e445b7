#include "native/cuda_driver.h"

#include <dlfcn.h>

#include <array>
#include <cmath>

namespace gfnprof::native::driver {
namespace {

void* library() {
    static void* const handle = ::dlopen("libcuda.so.1", RTLD_NOW);
    return handle;
}

/// Says whether the call succeeded.
template <typename... Arguments>
bool call(const char* name, Arguments... arguments) {
    if (library() == nullptr) return false;
    const auto function = reinterpret_cast<int (*)(Arguments...)>(::dlsym(library(), name));
    return function != nullptr && function(arguments...) == 0;
}

}  // namespace

bool isInstalled() {
    return library() != nullptr;
}

bool start() {
    return call("cuInit", 0U);
}

std::string cudaVersion() {
    int version = 0;
    if (!call("cuDriverGetVersion", &version)) return {};
    return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

std::string gpuModel(int index) {
    int device = 0;
    std::array<char, 256> name{};
    if (call("cuDeviceGet", &device, index)) call("cuDeviceGetName", name.data(), int{name.size() - 1}, device);
    return name.data();
}

double freeMemory(int index) {
    int device = 0;
    void* context = nullptr;
    if (!call("cuDeviceGet", &device, index) || !call("cuDevicePrimaryCtxRetain", &context, device))
        return std::nan("");
    std::size_t freeBytes = 0;
    std::size_t totalBytes = 0;
    bool isKnown = false;
    if (call("cuCtxPushCurrent_v2", context)) {
        isKnown = call("cuMemGetInfo_v2", &freeBytes, &totalBytes);
        call("cuCtxPopCurrent_v2", &context);
    }
    call("cuDevicePrimaryCtxRelease_v2", device);
    return isKnown ? static_cast<double>(freeBytes) : std::nan("");
}

}  // namespace gfnprof::native::driver
