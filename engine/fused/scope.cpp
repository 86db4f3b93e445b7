#include "fused/scope.h"

#include <ATen/record_function.h>

#include <utility>

namespace gfnprof::fused {

Scope::Scope(const char* name) {
    if (auto callbacks = at::getStepCallbacksUnlessEmpty(at::RecordScope::FUNCTION)) {
        record_ = std::make_unique<at::RecordFunction>(std::move(*callbacks));
        record_->before(name);
    }
}

Scope::~Scope() = default;

}  // namespace gfnprof::fused
