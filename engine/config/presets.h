#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "config/option.h"

namespace gfnprof::config {

/// Option keys and their values, as they would be typed.
using Words = std::map<std::string, std::vector<std::string>, std::less<>>;

struct Preset {
    Choice choice;
    Words values;
    /// Replace `values` for the cases of one environment.
    std::map<std::string, Words, std::less<>> byEnvironment;
};

const std::vector<Preset>& presets();
const Preset* findPreset(std::string_view name);

}  // namespace gfnprof::config
