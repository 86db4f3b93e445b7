#include "gfn/scope.h"

#include <ATen/EmptyTensor.h>
#include <ATen/core/Tensor.h>
#include <ATen/record_function.h>

#include <string>
#include <utility>

#include "trace/own_frames.h"

namespace gfnprof {
namespace {

thread_local ScopeDetail scopeDetail;

/// Null while no profiler runs.
std::unique_ptr<at::RecordFunction> makeRecord(at::RecordScope kind) {
    auto callbacks = at::getStepCallbacksUnlessEmpty(kind);
    return callbacks ? std::make_unique<at::RecordFunction>(std::move(*callbacks)) : nullptr;
}

std::unique_ptr<at::RecordFunction> annotate(std::string_view prefix, std::string_view name) {
    auto record = makeRecord(at::RecordScope::USER_SCOPE);
    if (record) record->before(std::string(prefix).append(name));
    return record;
}

/// As Python's profiler writes a frame: "engine/gfn/sampler.cpp(81): decide".
std::string describePlace(const std::source_location& place) {
    std::string_view file = place.file_name();
    if (const std::size_t start = file.rfind("engine/"); start != std::string_view::npos) file.remove_prefix(start);
    std::string_view function = place.function_name();
    function = function.substr(0, function.find('('));
    function.remove_prefix(function.rfind(' ') + 1);
    for (const std::string_view outer : {"gfnprof::", "gfn::", "fused::", "native::", "{anonymous}::"}) {
        if (function.starts_with(outer)) function.remove_prefix(outer.size());
    }
    return std::string(file) + "(" + std::to_string(place.line()) + "): " + std::string(function);
}

}  // namespace

void setScopeDetail(ScopeDetail detail) {
    scopeDetail = detail;
}

ScopeDetail currentScopeDetail() {
    return scopeDetail;
}

Frame::Frame(std::source_location place) {
    if (scopeDetail.stacks) frame_ = annotate(trace::kOwnFrame, describePlace(place));
}

Frame::~Frame() = default;

Scope::Scope(const char* name, std::source_location place) : Frame(place) {
    inner_ = makeRecord(at::RecordScope::FUNCTION);
    if (inner_) inner_->before(name);
}

Scope::Scope(const char* name, std::array<std::int64_t, 3> rowsDepthColumns, std::source_location place)
    : Frame(place) {
    inner_ = makeRecord(at::RecordScope::FUNCTION);
    if (!inner_) return;
    std::vector<c10::IValue> inputs;
    for (std::size_t first = 0; first < 2 && inner_->needsInputs(); ++first) {
        const c10::IntArrayRef shape(&rowsDepthColumns.at(first), 2);
        inputs.emplace_back(at::Tensor(at::detail::empty_meta(shape, at::kFloat)));
    }
    inner_->before(name, &inputs);
}

NamedScope::NamedScope(std::string_view name, std::source_location place) : Frame(place) {
    inner_ = annotate("", name);
}

ModuleScope::ModuleScope(std::string_view path, std::source_location place) : Frame(place) {
    if (scopeDetail.modules) inner_ = annotate(trace::kOwnModule, path);
}

}  // namespace gfnprof
