#pragma once

// Names for a set of runs, which say only what tells them apart.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "record/run.h"

namespace gfnprof {

/// One distinct label per run, naming the options in which the runs differ. Equal runs are told apart by their sweeps,
/// if `namesSweeps`, and then by a number.
std::vector<std::string> distinguishingLabels(std::span<const Run* const> runs, bool namesSweeps = true);

/// Splits a label into the words that name one option each.
std::vector<std::string> partsOfLabel(const std::string& label);

/// New names that a user has given to labels, or to their parts.
struct Names {
    std::map<std::string, std::string> byOld;

    std::string operator()(const std::string& label) const;
    bool operator==(const Names&) const = default;
};

/// The main and the unusual options that all the runs share: "HyperGrid · TB · CPU · batch 32 · 1 thread".
std::string sharedLabel(std::span<const Run* const> runs);

/// For each group, what its runs share and those of all groups do not. Empty if there is only one.
std::vector<std::string> groupLabels(const std::vector<std::vector<const Run*>>& groups);

/// The main options and the unusual ones of a run by itself.
std::string fullLabel(const Run& run);

/// "HyperGrid · TB · step", after the backend unless that is the native one, or the run's or the script's name.
std::string shortLabel(const Run& run);

/// "#tag #other", and then its unusual options.
std::string tagsAndOptions(const Run& run);

/// The options of a run that are not at their defaults, other than those of `shortLabel` and the device.
std::string unusualOptions(const Run& run);

}  // namespace gfnprof
