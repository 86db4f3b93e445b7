#include "native/devices.h"

#include <ATen/Context.h>
#include <c10/core/impl/VirtualGuardImpl.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include "backends/machine.h"
#include "process/child.h"

namespace gfnprof::native {
namespace {

void* cudaDriver() {
    static void* const handle = ::dlopen("libcuda.so.1", RTLD_NOW);
    return handle;
}

/// Calls a function of the CUDA driver's C interface, which needs no toolkit. True if it succeeded.
template <typename... Arguments>
bool callDriver(const char* name, Arguments... arguments) {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(::dlsym(cudaDriver(), name));
    return function != nullptr && function(arguments...) == 0;
}

std::string gpuModel(int index) {
    int device = 0;
    std::array<char, 256> name{};
    if (callDriver("cuDeviceGet", &device, index))
        callDriver("cuDeviceGetName", name.data(), int{name.size() - 1}, device);
    return name.data();
}

/// libtorch_cuda is a gigabyte and takes long to load, so it is not linked. Returns why CUDA cannot be used, or
/// nothing.
std::string loadCuda() {
    if (cudaDriver() == nullptr) return "no NVIDIA driver was found";
    if (!callDriver("cuInit", 0U)) return "the NVIDIA driver sees no GPU";
    // cuBLAS reads this once, and repeats its results only with it.
    ::setenv("CUBLAS_WORKSPACE_CONFIG", ":4096:8", 0);
    Dl_info library{};
    ::dladdr(reinterpret_cast<void*>(&at::globalContext), &library);
    const auto path = std::filesystem::path(library.dli_fname).replace_filename("libtorch_cuda.so");
    if (::dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL) == nullptr)
        return std::string("LibTorch has no CUDA: ") + ::dlerror();
    return at::detail::getCUDAHooks().deviceCount() > 0 ? "" : "LibTorch sees no GPU; the driver may be too old for it";
}

std::vector<DeviceInfo> findDevices() {
    std::vector<DeviceInfo> found{{"cpu", cpuModel()}};
    if (std::string problem = loadCuda(); !problem.empty()) {
        found.push_back({"cuda", "", std::move(problem)});
    } else {
        for (int index = 0; index < at::detail::getCUDAHooks().deviceCount(); ++index) {
            found.push_back({"cuda:" + std::to_string(index), gpuModel(index)});
        }
    }
    found.push_back({"mps", "", at::hasMPS() ? "" : "MPS needs an Apple GPU and a LibTorch built for it"});
    return found;
}

struct GraphModule {
    fused::MakeGraphRecorder make = nullptr;
    std::string problem;
};

const GraphModule& graphModule() {
    static const GraphModule module = []() -> GraphModule {
        const auto path = process::programFolder() / "libgfnprof_cuda_graphs.so";
        void* handle = ::dlopen(path.c_str(), RTLD_NOW);
        void* entry = handle != nullptr ? ::dlsym(handle, fused::kMakeGraphRecorder) : nullptr;
        if (entry == nullptr) return {nullptr, ::dlerror()};
        return {reinterpret_cast<fused::MakeGraphRecorder>(entry), ""};
    }();
    return module;
}

}  // namespace

const std::vector<DeviceInfo>& devices() {
    static const std::vector<DeviceInfo> all = findDevices();
    return all;
}

std::string resolveDevice(const std::string& name) {
    for (const DeviceInfo& device : devices()) {
        const bool meant = name == "auto" ? device.name != "cpu" : name == "cuda" && device.name == "cuda:0";
        if (meant && device.problem.empty()) return device.name;
    }
    return name == "auto" ? "cpu" : name;
}

c10::Device requireDevice(const std::string& name) {
    std::string problem = "there is no GPU of that number";
    std::string usable;
    for (const DeviceInfo& device : devices()) {
        if (device.problem.empty() && device.name == name) return {name};
        if (device.problem.empty()) usable += (usable.empty() ? "" : ", ") + device.name;
        if (!device.problem.empty() && name.starts_with(device.name)) problem = device.problem;
    }
    throw std::runtime_error("--device: '" + name + "' is not available: " + problem + ". Available: " + usable + ".");
}

void synchronize(c10::Device device) {
    if (!device.is_cpu())
        c10::impl::VirtualGuardImpl(device.type()).synchronizeDevice(std::max<c10::DeviceIndex>(0, device.index()));
}

double totalMemory(c10::Device device) {
    int handle = 0;
    std::size_t bytes = 0;
    const bool known = device.is_cuda() && callDriver("cuDeviceGet", &handle, int{device.index()}) &&
                       callDriver("cuDeviceTotalMem_v2", &bytes, handle);
    return known ? static_cast<double>(bytes) : kNaN;
}

std::optional<std::string> whyNoGraphs() {
    if (graphModule().make != nullptr) return std::nullopt;
    return "this build has no CUDA graphs, which the compiled modes need on a GPU (" + graphModule().problem + ")";
}

std::unique_ptr<fused::Recorder> makeRecorder(c10::Device device) {
    return std::unique_ptr<fused::Recorder>(device.is_cuda() ? graphModule().make(device.index()) : nullptr);
}

}  // namespace gfnprof::native
