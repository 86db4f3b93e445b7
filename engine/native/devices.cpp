#include "native/devices.h"

#include <ATen/Context.h>
#include <ATen/ops/arange.h>
#include <c10/core/impl/VirtualGuardImpl.h>
#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <stdexcept>

#include "backends/machine.h"
#include "base/text.h"
#include "native/cuda_driver.h"
#include "process/child.h"

namespace gfnprof::native {
namespace {

/// A GPU whose trial takes longer than this counts as hung.
constexpr double kTrialSeconds = 300;

/// libtorch_cuda is a gigabyte and takes long to load, so it is not linked. Returns why it cannot be used, or nothing.
std::string loadCuda() {
    Dl_info library{};
    ::dladdr(reinterpret_cast<void*>(&at::globalContext), &library);
    const auto path = std::filesystem::path(library.dli_fname).replace_filename("libtorch_cuda.so");
    if (::dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL) == nullptr)
        return std::string("LibTorch has no CUDA: ") + ::dlerror();
    return at::detail::getCUDAHooks().deviceCount() > 0 ? "" : "LibTorch sees no GPU; the driver may be too old for it";
}

std::vector<DeviceInfo> findDevices() {
    std::vector<DeviceInfo> found{{"cpu", cpuModel()}};
    if (!driver::start()) {
        found.push_back(
            {"cuda", "", driver::isInstalled() ? "the NVIDIA driver sees no GPU" : "no NVIDIA driver was found", true});
    } else if (std::string problem = loadCuda(); !problem.empty()) {
        found.push_back({"cuda", driver::gpuModel(0), std::move(problem)});
    } else {
        for (int index = 0; index < at::detail::getCUDAHooks().deviceCount(); ++index)
            found.push_back({"cuda:" + std::to_string(index), driver::gpuModel(index)});
    }
    if (at::hasMPS()) found.push_back({"mps"});
    return found;
}

/// A context that this process kept would take memory from every case, and in exclusive mode the whole GPU.
std::string tryInChild(const std::string& name) {
    const process::Outcome outcome =
        process::run({.arguments = {process::programFolder() / "gfnprof-headless", "try-device", name},
                      .silenceSeconds = kTrialSeconds},
                     false);
    if (outcome.succeeded) return {};
    if (outcome.timedOut) return "a kernel did not end within " + text::duration(kTrialSeconds);
    return outcome.ending == "exited with status 1" ? outcome.lastLine()
                                                    : "the process that tried it " + outcome.ending;
}

/// Remembers the outcome of each device's trial.
class Trials {
public:
    std::string problemOf(const std::string& name) {
        const std::scoped_lock lock(mutex_);
        if (!problems_.contains(name)) problems_[name] = tryInChild(name);
        return problems_[name];
    }

private:
    std::mutex mutex_;
    std::map<std::string, std::string> problems_;
};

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

DeviceChoice resolveDevice(const std::string& name) {
    const auto isListed = [](const char* wanted) {
        return std::ranges::count(devices(), wanted, &DeviceInfo::name) > 0;
    };
    if (name != "auto") return {name == "cuda" && isListed("cuda:0") ? "cuda:0" : name};
    static Trials trials;
    std::vector<std::string> passedOver;
    for (const DeviceInfo& device : devices()) {
        if (device.name == "cpu" || device.isAbsent) continue;
        const std::string problem = device.problem.empty() ? trials.problemOf(device.name) : device.problem;
        if (problem.empty()) return {device.name, text::join(passedOver, "; ")};
        passedOver.push_back(device.name + ": " + problem);
    }
    return {"cpu", text::join(passedOver, "; ")};
}

c10::Device requireDevice(const std::string& name) {
    std::string problem =
        name == "mps" ? "MPS needs an Apple GPU and a LibTorch built for it" : "there is no GPU of that number";
    std::string usable;
    for (const DeviceInfo& device : devices()) {
        if (device.problem.empty() && device.name == name) return {name};
        if (device.problem.empty()) usable += (usable.empty() ? "" : ", ") + device.name;
        if (!device.problem.empty() && name.starts_with(device.name)) problem = device.problem;
    }
    throw std::runtime_error("--device: '" + name + "' is not available: " + problem + ". Available: " + usable + ".");
}

std::string tryKernels(c10::Device device) {
    try {
        // LibTorch's own kernels and cuBLAS each have code for only some GPUs. [[0, 1], [2, 3]]² is [[2, 3], [6, 11]].
        const at::Tensor matrix = at::arange(4, at::dtype(at::kFloat).device(device)).view({2, 2});
        const auto sum = matrix.mm(matrix).sum().item<double>();
        return sum == 22 ? "" : "a matrix product gave " + text::exact(sum) + " in place of 22";
    } catch (const std::exception& error) {
        return "it cannot run a kernel: " + text::split(error.what(), '\n').front();
    }
}

void synchronize(c10::Device device) {
    if (!device.is_cpu())
        c10::impl::VirtualGuardImpl(device.type()).synchronizeDevice(std::max<c10::DeviceIndex>(0, device.index()));
}

std::optional<std::string> whyNoGraphs() {
    if (graphModule().make != nullptr) return std::nullopt;
    return "this build has no CUDA graphs, which the compiled modes need on a GPU (" + graphModule().problem + ")";
}

std::unique_ptr<fused::Recorder> makeRecorder(c10::Device device) {
    return std::unique_ptr<fused::Recorder>(device.is_cuda() ? graphModule().make(device.index()) : nullptr);
}

}  // namespace gfnprof::native
