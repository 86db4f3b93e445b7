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

    void apply(const std::string& runId, const Event& event);

    /// Says how far the cases that are under way have come, from 0 to 1.
    double fraction() const;
    /// "case 2 of 2", or "cases 1–2 of 6, repeat 3". After an end, it names the case that has ended.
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
        std::int64_t automaticRepeat = 0;  ///< Counts from 1, and is 0 if the repeats are not automatic.
    };

    Stage stageOf(const Started& started);
    /// Gives the case that is furthest behind.
    const Stage& slowest() const;

    std::size_t cases_;

    std::map<Status, int> outcomes_;
    std::map<std::string, Stage> active_;
    /// The numbers of the cases by their options, since automatic repeats are not among `cases_`.
    std::map<std::string, std::size_t> numbers_;
    Stage lastEnded_;
    bool hasJustEnded_ = false;
};

}  // namespace gfnprof
