#include "sweep/again.h"

#include <stdexcept>

#include "record/sweep_file.h"
#include "sweep/naming.h"

namespace gfnprof {
namespace {

config::Case caseFor(const Run& run, const std::optional<std::string>& python) {
    config::Case same = requestFor(run).cases().front();
    if (python) same.settings.set(opt::python, *python);
    return same;
}

}  // namespace

std::vector<config::Case> casesToRepeat(std::span<const Run* const> runs, int repeats,
                                        const std::optional<std::string>& python) {
    std::vector<config::Case> cases;
    for (std::int64_t repeat = 0; repeat < repeats; ++repeat) {
        for (const Run* run : runs) cases.emplace_back(caseFor(*run, python)).settings.set(opt::repeat, repeat);
    }
    return cases;
}

std::vector<config::Case> casesToResume(std::span<const Run* const> runs, const Library& library,
                                        const std::optional<std::string>& python) {
    std::vector<config::Case> cases;
    for (const Run* run : runs) {
        if (isDone(run->status) || run->status == Status::Running) continue;
        library.require(run->id);
        config::Case& toRun = cases.emplace_back(caseFor(*run, python));
        toRun.id = run->id;
        // Runs of one sweep and repeat take turns again.
        for (const auto key : Keys{opt::runId, opt::sweep, opt::repeat}) {
            if (const Value* value = run->settings.find(key)) toRun.settings.set(key, *value);
        }
    }
    if (cases.empty())
        throw std::runtime_error("Only a run that was stopped or interrupted, or has failed, can be resumed.");
    return cases;
}

}  // namespace gfnprof
