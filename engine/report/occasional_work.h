#pragma once

#include <string>
#include <vector>

#include "record/run.h"

namespace gfnprof::report {

/// Code that makes some iterations of a script slow.
struct OccasionalWork {
    std::string where;        ///< Such as "in validate() at train.py:40".
    std::int64_t period = 0;  ///< Is 0 if it is not periodic.
    std::int64_t count = 0;   ///< Of the timed iterations that it slows.
    double extraMs = 0;       ///< What each of those takes beyond the median.
    double share = 0;         ///< Of all timed iterations added up.
};

/// The largest comes first.
std::vector<OccasionalWork> occasionalWork(const Run& run);
/// "Every 100th iteration takes 2.10 s more, in validate() at train.py:40. That is 45% of the time."
std::vector<std::string> describeOccasionalWork(const Run& run);

}  // namespace gfnprof::report
