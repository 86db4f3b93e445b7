#pragma once

// Scopes for LibTorch's profiler. While none runs, they do nothing and allocate nothing.

#include <array>
#include <cstdint>
#include <memory>
#include <source_location>
#include <string_view>

namespace at {
struct RecordFunction;
}

namespace gfnprof {

/// LibTorch finds stacks and modules only in Python and TorchScript, so our scopes record them, if asked to.
struct ScopeDetail {
    bool stacks = false;
    bool modules = false;
};
/// For this thread.
void setScopeDetail(ScopeDetail detail);
ScopeDetail currentScopeDetail();

/// A function in the stacks of the operators that it calls.
class Frame {
public:
    explicit Frame(std::source_location place = std::source_location::current());
    ~Frame();
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;

protected:
    std::unique_ptr<at::RecordFunction> frame_;
    std::unique_ptr<at::RecordFunction> inner_;
};

/// A kernel, which shows as an operator.
class Scope : public Frame {
public:
    explicit Scope(const char* name, std::source_location place = std::source_location::current());
    /// For the product of a rows × depth and a depth × columns matrix.
    Scope(const char* name, std::array<std::int64_t, 3> rowsDepthColumns,
          std::source_location place = std::source_location::current());
};

/// A part of the iteration, which shows as an annotation.
class NamedScope : public Frame {
public:
    explicit NamedScope(std::string_view name, std::source_location place = std::source_location::current());
};

/// A network or a layer, by its whole path.
class ModuleScope : public Frame {
public:
    explicit ModuleScope(std::string_view path, std::source_location place = std::source_location::current());
};

}  // namespace gfnprof
