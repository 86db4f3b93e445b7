#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <string>

#include "compare/comparison.h"

namespace gfnprof::app {

/// Empty if the flag was not given. Throws UsageError, which names the flag.
std::optional<double> numberFlag(const std::string& key, const std::optional<std::string>& word, double least,
                                 double most);

/// The flags that `compare` and `export` share.
struct ComparisonFlags {
    std::vector<std::string> runs;
    std::string baseline;
    std::optional<std::string> noise;
    std::optional<std::string> targetL1;
    std::optional<std::string> targetLoss;
    bool sweepsApart = false;

    void addTo(CLI::App& command);
    compare::Options options() const;
};

}  // namespace gfnprof::app
