#pragma once

// When two sets of options are the same case. An option that one of gfnprof's own cases lacks has its default, so a new
// option does not part old runs from new ones. The options of a script's run have no defaults.

#include <optional>
#include <string>

#include "config/values.h"

namespace gfnprof::config {

/// An option's value or default as text, or "unset".
std::string effectiveText(const Values& config, std::string_view key);
/// The backend, and the options that are not at their defaults. Cases are the same if these are equal.
Values caseIdentity(const Values& config);
/// The first option in which a case that was made differs from one that is asked for, as "--seed 1, not 2". A value
/// that is left open, such as device `auto`, equals any.
std::optional<std::string> firstDifference(const Values& made, const Values& asked);

}  // namespace gfnprof::config
