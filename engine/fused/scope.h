#pragma once

#include <memory>

namespace at {
struct RecordFunction;
}

namespace gfnprof::fused {

/// Shows a kernel under its name in LibTorch's profiler. While no profiler runs, it does nothing and allocates nothing.
class Scope {
public:
    explicit Scope(const char* name);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

private:
    std::unique_ptr<at::RecordFunction> record_;
};

}  // namespace gfnprof::fused
