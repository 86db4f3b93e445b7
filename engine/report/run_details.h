#pragma once

// All that is known of a run, a case or a sweep, apart from its numbers.

#include <span>
#include <string>
#include <vector>

#include "record/run.h"

namespace gfnprof::report {

struct Section {
    std::string title;
    std::vector<std::string> lines;
};

/// Gives the notes, the command, the options and the machine. Where the runs differ, it lists their values.
std::vector<Section> detailsOf(std::span<const Run* const> runs);

/// Gives the `gfnprof run` line that makes these cases again. It is empty if they are of several sweeps, or if no
/// single line makes just these.
std::string commandFor(std::span<const Run* const> runs);

}  // namespace gfnprof::report
