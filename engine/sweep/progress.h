#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "record/events.h"

namespace gfnprof {

/// How far a sweep has come, from its events.
class Progress {
public:
    explicit Progress(std::size_t cases = 0) : cases_(cases) {}

    /// The current case is the one that the latest event came from.
    void apply(const std::string& runId, const Event& event);

    /// Says how far the current case is, from 0 to 1.
    double fraction() const;
    /// "case 2 of 2"
    std::string caseText() const;
    /// "140/200, 3 s left"
    std::string stageText() const;
    /// "2 completed, 1 stopped, 3 not started"
    std::string outcomeText() const;

private:
    struct Stage {
        std::size_t caseNumber = 1;
        std::int64_t warmup = 0;
        std::int64_t timed = 0;
        bool compiles = false;
        bool profiles = false;
        std::int64_t done = 0;
        double recentMs = kNaN;
    };

    std::size_t cases_;
    std::size_t begun_ = 0;
    std::map<Status, int> outcomes_;
    std::map<std::string, Stage> active_;
    Stage current_;
};

}  // namespace gfnprof
