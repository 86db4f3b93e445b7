#pragma once

// Which combinations of valid options can be trained. The window disables the others and a sweep skips them.

#include <optional>
#include <string>
#include <string_view>

#include "config/values.h"

namespace gfnprof::config {

/// Why the loss is not defined on the environment, or the backend refuses the pair, if that is so.
std::optional<std::string> whyInvalid(std::string_view backend, std::string_view env, std::string_view loss);

/// Why the backend lacks the compile mode on the device, if it does.
std::optional<std::string> whyUnavailable(std::string_view backend, std::string_view compile, std::string_view device);

/// Either of the above, for a case.
std::optional<std::string> whySkipped(const Values& config);

}  // namespace gfnprof::config
