#pragma once

#include <string>

#include "base/text.h"
#include "config/backends.h"
#include "config/request.h"
#include "record/run.h"

namespace gfnprof::test {

/// Options on the CPU, written as "env=line loss=tb,db".
inline config::Request requestOf(const std::string& options) {
    config::Request request;
    for (const std::string& option : text::split("device=cpu " + options, ' ')) {
        const std::vector<std::string> parts = text::split(option, '=');
        if (!option.empty()) request.set(parts.front(), text::split(parts.back(), ','));
    }
    return request;
}

/// Without those that would be skipped.
inline std::vector<config::Case> runnableCases(const std::string& options) {
    std::vector<config::Case> cases = requestOf(options).cases();
    std::erase_if(cases, [](const config::Case& each) { return config::whySkipped(each.config).has_value(); });
    return cases;
}

inline Values configOf(const std::string& options) {
    return requestOf(options).cases().front().config;
}

/// A completed run with the given timed iterations, each of 100 transitions.
inline Run runOf(const std::string& id, const std::string& options, const std::vector<double>& ms) {
    Run run;
    run.apply(Started{id,
                      "2026-01-01T00:00:00.000000Z",
                      configOf(options + " warmup_iters=0 n_iterations=" + std::to_string(ms.size())),
                      {},
                      {{"cpu", "Test CPU"}}});
    run.apply(Prepared{10, 0.5, {.step = true, .seconds = 0.1}});
    for (const double each : ms)
        run.apply(Iteration{false, each, 1 / each, 100, 50, {{"sample", each / 4}, {"backward", 3 * each / 4}}});
    run.apply(Finished{Status::Completed, "", 12});
    return run;
}

}  // namespace gfnprof::test
