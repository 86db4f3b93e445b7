#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "trace/repairs.h"

namespace gfnprof::trace {

/// The text that was meant by what stands between a string's quotes, as valid UTF-8. Notes each kind of damage once.
std::string decodeString(std::string_view written, std::vector<Damage>& damage);

}  // namespace gfnprof::trace
