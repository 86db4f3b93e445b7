#pragma once

// The user's own code in words and tables.

#include "record/run.h"
#include "report/table.h"

namespace gfnprof::report {

/// "train.py:12".
std::string placeOf(const std::string& file, std::int64_t line);
/// "validate()", or "the top level" for what Python calls `<module>`.
std::string functionName(const std::string& function);

/// The records are those of `costs`, and `totalMs` is the whole iteration.
Table codeTable(std::vector<trace::CodeCost> costs, trace::CodeUnit unit, double totalMs);
/// Has a record for each line of a file whose text was kept, with its time and what torch.compile has said of it.
Table sourceTable(const trace::CodeProfile& code, const std::string& file, const std::vector<CompilePlace>& places);
/// Says how the times were found.
std::string describeCode(const trace::CodeProfile& code);
/// Names the user's hottest lines, the occasional work of the run if one is given, and the hottest functions.
std::vector<std::string> codeFindings(const trace::CodeProfile& code, const Run* run = nullptr);

}  // namespace gfnprof::report
