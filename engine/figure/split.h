#pragma once

#include "compare/reasons.h"
#include "figure/figure.h"

namespace gfnprof::figure {

/// The difference between a case and its baseline, in parts of one kind.
struct Split {
    compare::Reasons reasons;
    const char* part = "";  ///< What one is called.
    const char* quantity = "";
};

Split splitOf(const compare::Row& row, const compare::Options& options, Parts parts);

}  // namespace gfnprof::figure
