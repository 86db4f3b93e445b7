#pragma once

// What an event is, by the categories and names that the profiler's versions give.

#include <optional>

#include "trace/events.h"
#include "trace/trace.h"

namespace gfnprof::trace {

inline constexpr std::string_view kPythonModule = "nn.Module: ";

/// Is empty for what torch.profiler leaves out of its tables, and for the whole run's span.
std::optional<Kind> kindOf(const RawEvent& event);
Work workOf(const RawEvent& kernel);

/// Whether only a thread of the program can have recorded it.
bool isSurelyOfThread(const RawEvent& event);
/// Whether the category is of a device whose work is not analysed, or of the profiler itself.
bool isOfOtherDevice(std::string_view category);
/// Whether a process's name or label says that it stands for an accelerator.
bool namesDevice(std::string_view name);

}  // namespace gfnprof::trace
