#pragma once

// Which combinations of valid options can be trained. The window disables the others and a sweep skips them. An option
// that `config` lacks is no obstacle.

#include <optional>
#include <string>

#include "config/keys.h"

namespace gfnprof::config {

/// Why the loss is not defined on the environment, or the backend refuses the pair, if that is so.
std::optional<std::string> whyInvalid(const Values& config);
/// Why the backend lacks the compile mode for the device, the networks or the workers, if it does.
std::optional<std::string> whyUnavailable(const Values& config);
/// Either of the above, or an option that the backend lacks.
std::optional<std::string> whySkipped(const Values& config);

}  // namespace gfnprof::config
