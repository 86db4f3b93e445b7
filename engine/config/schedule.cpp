#include "config/schedule.h"

#include <vector>

#include "base/text.h"

namespace gfnprof::config {

Schedule Schedule::of(const Values& settings) {
    return {settings[opt::profileSkipFirstSteps], settings[opt::profileWaitSteps],
            settings[opt::profileWarmupSteps],    settings[opt::profileActiveSteps],
            settings[opt::profileRepeatSteps],    settings[opt::profileFrom] == "seed"};
}

std::string Schedule::describe() const {
    const auto span = [&](std::int64_t cycle) { return text::span(firstRecorded(cycle), active); };
    std::vector spans{span(0)};
    if (repeat > 2) spans.push_back(span(1));
    if (repeat > 3) spans.emplace_back("…");
    if (repeat > 1) spans.push_back(span(repeat - 1));
    return (active * repeat == 1 ? "Records step " : "Records steps ") + text::join(spans, ", ") + " of " +
           describePass(startsFromSeed) + ", counting from 0.";
}

std::string describePass(bool startsFromSeed) {
    return startsFromSeed ? "a separate pass from the same seed" : "a pass that goes on from the timed state";
}

}  // namespace gfnprof::config
