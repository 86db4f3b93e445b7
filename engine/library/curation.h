#pragma once

// Changes that people make to a library. All throw FileError.

#include "library/library.h"

namespace gfnprof {

Notes readNotes(const Library& library, const std::string& id);
void writeNotes(const Library& library, const std::string& id, const Notes& notes);

/// Moves the run to the library's bin, which keeps it for 30 days. A running one is refused.
void deleteRun(const Library& library, const std::string& id);
bool isDeleted(const Library& library, const std::string& id);
void restoreRun(const Library& library, const std::string& id);

}  // namespace gfnprof
