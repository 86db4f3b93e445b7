#pragma once

// Cases for runs that exist. Both throw std::runtime_error. `python` is the interpreter to give them, if any.

#include <span>

#include "config/request.h"
#include "library/library.h"

namespace gfnprof {

/// Makes new runs of the same cases, interleaved.
std::vector<config::Case> casesToRepeat(std::span<const Run* const> runs, int repeats,
                                        const std::optional<std::string>& python);

/// Takes the runs that ended early, under their own ids.
std::vector<config::Case> casesToResume(std::span<const Run* const> runs, const Library& library,
                                        const std::optional<std::string>& python);

}  // namespace gfnprof
