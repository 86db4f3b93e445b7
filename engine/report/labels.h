#pragma once

// Names for a set of runs, which say only what tells them apart.

#include <span>
#include <string>
#include <vector>

#include "record/run.h"

namespace gfnprof {

/// One distinct label per run, naming the options in which the runs differ.
std::vector<std::string> distinguishingLabels(std::span<const Run* const> runs);

/// The main and the unusual options that all the runs share: "HyperGrid · TB · CPU · batch 32 · 1 thread".
std::string sharedLabel(std::span<const Run* const> runs);

/// For each group, what its runs share and those of all groups do not. Empty if there is only one.
std::vector<std::string> groupLabels(const std::vector<std::vector<const Run*>>& groups);

/// Whether each word of the query is somewhere in the run's id, labels, options, status, tags or note, in any case.
bool matchesSearch(const std::string& searchText, const std::string& query);
std::string searchText(const Run& run);

/// The main options and the unusual ones of a run by itself.
std::string fullLabel(const Run& run);

/// "HyperGrid · TB · step", after the backend unless that is the native one, or the run's or the script's name.
std::string shortLabel(const Run& run);

/// "#tag #other", and then its unusual options.
std::string tagsAndOptions(const Run& run);

/// The options of a run that are not at their defaults, other than those of `shortLabel` and the device.
std::string unusualOptions(const Run& run);

}  // namespace gfnprof
