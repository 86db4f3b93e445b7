#pragma once

// The user's functions and lines in a form that two runs can be compared by.

#include "record/run.h"
#include "report/table.h"
#include "trace/diff.h"

namespace gfnprof::compare {

/// Gives each part its share of the samples times `meanMs`. Profiling passes do not take turns, so their shares can be
/// compared, but not their times. An edit moves lines, so a row's name is a function or a line's text, and its group
/// the file.
trace::StepTable codeShares(const trace::CodeProfile& code, trace::CodeUnit unit, double meanMs);

/// Puts the file and the line before the name of each difference, as they are in `other`, or else in `base`.
void addPlaces(std::vector<trace::Difference>& differences, const trace::CodeProfile& base,
               const trace::CodeProfile& other, trace::CodeUnit unit);

struct TimedCode {
    const trace::CodeProfile* code = nullptr;
    double meanMs = kNaN;
};

struct CodeDiff {
    std::vector<trace::Difference> rows;
    report::Table table;
};

/// Compares two single profiles.
CodeDiff diffCode(const TimedCode& base, const TimedCode& other, trace::CodeUnit unit);

}  // namespace gfnprof::compare
