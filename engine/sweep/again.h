#pragma once

// Cases for runs that exist. Both throw std::runtime_error. `python` is the interpreter to give them, if any.

#include <span>

#include "config/request.h"
#include "library/library.h"

namespace gfnprof {

/// New runs of the same cases, interleaved.
std::vector<config::Case> casesToRepeat(std::span<const Run* const> runs, int repeats,
                                        const std::optional<std::string>& python);

/// Those that ended early, under their own ids.
std::vector<config::Case> casesToResume(std::span<const Run* const> runs, const Library& library,
                                        const std::optional<std::string>& python);

}  // namespace gfnprof
