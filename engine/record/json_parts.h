#pragma once

// The JSON form of the parts that events and result files share.

#include "base/json.h"
#include "record/run.h"

namespace gfnprof::json {

Json write(const Value& value);
Json write(const Values& values);
Json write(const Notes& notes);
Json write(const Prepared& prepared);
Json write(const Compilation& compilation);
Json write(const WorkerTotals& totals);
Json write(const std::vector<trace::Operator>& operators);
Json write(const Samples& samples);
Json write(const Profile& profile);

/// Reads the scalar members of an object. Known options get their declared type.
Values readValues(const Reader& reader);
Status readStatus(const Reader& reader);
Notes readNotes(const Reader& reader);
Prepared readPrepared(const Reader& reader);
Compilation readCompilation(const Reader& reader);
WorkerTotals readWorkerTotals(const Reader& reader);
Samples readSamples(const Reader& reader);
Profile readProfile(const Reader& reader);

}  // namespace gfnprof::json
