#include "trace/event_kinds.h"

#include <array>

#include "trace/own_frames.h"

namespace gfnprof::trace {
namespace {

/// torch marks a process group's work and a remote call as asynchronous, but its files do not say so.
bool isAsynchronous(std::string_view name) {
    constexpr std::array<std::string_view, 8> prefixes{
        "gloo:", "nccl:", "xccl:", "mpi:", "ucc:", "rpc_async#", "rpc_sync#", "rpc_remote#"};
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) {
        return name.starts_with(prefix) && !name.substr(prefix.size()).starts_with(':');
    });
}

}  // namespace

bool isOfOtherDevice(std::string_view category) {
    return category == "overhead" || category.ends_with("_profiler_range") || category == "hpu_op" ||
           category == "collective_comm" || category == "xpu_scope_profiler" ||
           (category.starts_with("mtia_") && category != "mtia_runtime");
}

std::optional<Kind> kindOf(const RawEvent& event) {
    const std::string_view category = event.category;
    const std::string_view name = event.name;
    if (category != "cpu_op") {
        if (category == "Trace") return std::nullopt;
        if (category == "python_function") return name.starts_with(kPythonModule) ? Kind::Module : Kind::Frame;
        if (category == "Runtime" || category.ends_with("_runtime") || category.ends_with("_driver"))
            return Kind::Runtime;
        if (category == "gpu_user_annotation" || category.ends_with("_sync") || category == "cuda_event" ||
            isOfOtherDevice(category))
            return Kind::Note;
        if (category == "kernel" || category == "Kernel" || category == "Memcpy" || category == "Memset" ||
            category.starts_with("gpu_") || event.pid == "CUDA functions")
            return Kind::Kernel;
    }
    if (name.starts_with("aten::")) {
        const bool bookkeeping = name == "aten::is_leaf" || name == "aten::output_nr" || name == "aten::_version";
        return bookkeeping ? std::nullopt : std::optional(Kind::Operator);
    }
    if (name.starts_with("profiler::_record_function_")) return std::nullopt;
    if (name.starts_with(kOwnFrame)) return Kind::Frame;
    if (name.starts_with(kOwnModule)) return Kind::Module;
    if (name.starts_with("ProfilerStep#")) return Kind::Step;
    if (isAsynchronous(name)) return Kind::Async;
    // Before there was a category for them, torch's own annotations were known by a #.
    return category == "user_annotation" || name.find('#') != std::string_view::npos ? Kind::Annotation
                                                                                     : Kind::Operator;
}

Work workOf(const RawEvent& kernel) {
    if (kernel.category == "gpu_memcpy" || kernel.category == "Memcpy") return Work::Copy;
    const auto has = [&](std::string_view part) { return kernel.name.find(part) != std::string_view::npos; };
    return has("nccl") || has("rccl") ? Work::Communication : Work::Compute;
}

bool isSurelyOfThread(const RawEvent& event) {
    const std::string_view category = event.category;
    return category == "cpu_op" || category == "user_annotation" || category == "python_function" ||
           category == "Operator" || category == "Runtime" || category == "cuda_runtime" || category == "cuda_driver" ||
           event.pid == "CPU functions";
}

bool namesDevice(std::string_view name) {
    constexpr std::array<std::string_view, 10> starts{"GPU", "NPU",  "XPU",    "HPU",  "TPU",
                                                      "MLU", "MTIA", "Ascend", "CANN", "Overlap Analysis"};
    const bool isOfXla = name.find("/device:") != std::string_view::npos && name.find(":CPU") == std::string_view::npos;
    return isOfXla || std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

}  // namespace gfnprof::trace
