#pragma once

#include <string>
#include <vector>

#include "trace/trace.h"

namespace gfnprof::trace {

/// All calls of one name that were reached by the same path, on any thread.
struct CallNode {
    std::string name;
    std::size_t parent = 0;
    std::vector<std::size_t> children;  ///< The greatest total first.
    std::int64_t calls = 0;
    double selfUs = 0;
    double totalUs = 0;
    double deviceUs = 0;  ///< With that of its children.
};

/// Node 0 is the root, which has no name and the total of its children.
std::vector<CallNode> callTree(const Trace& trace, Range range = {});

}  // namespace gfnprof::trace
