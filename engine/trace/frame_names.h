#pragma once

#include <string>
#include <string_view>

#include "trace/code_profile.h"

namespace gfnprof::trace {

/// Takes "train.py(12): main" apart. torch cuts a path down to what is imported, so only its first part can say whether
/// it is a library's.
CodeFrame frameNamed(std::string_view name);

/// "main (train.py:12)".
std::string titleOf(const CodeFrame& frame);

}  // namespace gfnprof::trace
