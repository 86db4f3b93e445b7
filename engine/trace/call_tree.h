#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace gfnprof::trace {

/// One call on a CPU thread.
struct Span {
    std::string name;
    std::uint64_t thread = 0;
    std::int64_t startNs = 0;
    std::int64_t durationNs = 0;
    std::int64_t deviceNs = 0;  ///< Time of the device kernels that this call itself launched.

    std::int64_t endNs() const { return startNs + durationNs; }
};

struct Call {
    Span span;
    std::vector<std::size_t> children;  ///< Indices into the tree, all greater than this call's own.
};

/// Nests spans by their intervals on each thread. The spans may come in any order.
std::vector<Call> buildCallTree(std::vector<Span> spans);

}  // namespace gfnprof::trace
