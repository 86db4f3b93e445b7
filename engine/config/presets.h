#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "config/option.h"

namespace gfnprof::config {

/// Option keys and their values, as they would be typed.
using Words = std::map<std::string, std::vector<std::string>, std::less<>>;

/// Values for the cases in which an option has one of some values. That option must be declared before the others.
struct Tie {
    Condition condition;
    Words values;
};

struct Preset {
    Choice choice;
    Words values;
    /// These replace `values` for their cases.
    std::vector<Tie> ties;
    /// Says in the form what the ties do, since its fields show only `values`.
    std::string note;
};

const std::vector<Preset>& presets();
const Preset* findPreset(std::string_view name);

}  // namespace gfnprof::config
