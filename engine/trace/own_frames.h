#pragma once

#include <string_view>

namespace gfnprof::trace {

/// gfnprof's engine has no Python frames, so it records scopes with these before their names.
inline constexpr std::string_view kOwnFrame = "gfnprof::frame ";
inline constexpr std::string_view kOwnModule = "gfnprof::module ";

}  // namespace gfnprof::trace
