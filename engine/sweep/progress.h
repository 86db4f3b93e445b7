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

    void apply(const Event& event);

    /// Of the current case, from 0 to 1.
    double fraction() const;
    /// For the current case's iterations, at their recent pace. NaN before the first.
    double secondsLeft() const;
    /// "case 2 of 2"
    std::string caseText() const;
    /// "140/200, 3 s left"
    std::string stageText() const;
    /// "2 completed, 1 stopped, 3 not started"
    std::string outcomeText() const;

private:
    std::size_t cases_;
    std::size_t begun_ = 0;
    std::map<Status, int> outcomes_;
    std::int64_t warmup_ = 0;
    std::int64_t timed_ = 0;
    std::int64_t done_ = 0;
    bool compiles_ = false;
    bool profiles_ = false;
    double recentMs_ = kNaN;
};

}  // namespace gfnprof
