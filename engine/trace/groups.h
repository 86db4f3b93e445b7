#pragma once

#include <vector>

#include "trace/trace.h"

namespace gfnprof::trace {

enum class Grouping : std::uint8_t { Name, Shape, Module, Stack, Phase };

/// The group of every call on a thread.
struct Groups {
    Texts names;
    std::vector<std::vector<TextId>> byTrack;  ///< Empty for tracks that are no threads. 0 is no group.
};

/// A stack is the five innermost functions, and a phase the outermost annotation. An operator of the backward pass has
/// the module and the stack of the forward one that it differentiates.
Groups findGroups(const Trace& trace, Grouping grouping);

}  // namespace gfnprof::trace
