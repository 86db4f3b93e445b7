#pragma once

#include <vector>

#include "trace/trace.h"

namespace gfnprof::trace {

enum class Grouping : std::uint8_t { Name, Shape, Module, Stack, Phase };

/// The group of every call on a thread.
struct Groups {
    Texts names;
    std::vector<std::vector<TextId>> byTrack;  ///< Empty for tracks without groups. 0 is no group.
};

/// A stack is the five innermost functions, and a phase the outermost annotation. An operator of the backward pass has
/// the module and the stack of the forward one that it differentiates.
Groups findGroups(const Trace& trace, Grouping grouping);

/// The phase that a call opens unless it is in one already. Is empty for most calls.
std::string_view phaseOf(const Trace& trace, const Span& span);
/// The functions of a thread, or null if it was recorded without stacks.
const Track* framesBeside(const Trace& trace, const Track& thread);

}  // namespace gfnprof::trace
