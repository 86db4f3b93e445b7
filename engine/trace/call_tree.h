#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "trace/device_work.h"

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

/// Deeper calls are counted with their callers, since a view of the tree recurses.
inline constexpr std::size_t kMaxCallDepth = 300;

/// Whether the tree is of samples of the stack, which give wall time and cannot count calls.
inline bool isSampled(const std::vector<CallNode>& tree) {
    return tree.size() > 1 && tree[1].calls == 0;
}

/// Node 0 is the root, which has no name and the total of its children.
std::vector<CallNode> callTree(const Trace& trace, Part part = {});

/// The same for a trace with stacks: its functions, with the operators below them. With `ownOnly` there are only the
/// user's functions, whose self time then includes the library calls.
std::vector<CallNode> callTreeWithFrames(const Trace& trace, bool ownOnly, Part part = {});

/// Which calls a tree has.
enum class Calls : std::uint8_t { Operators, AllCode, OwnCode };

/// The paths that led to the work, with the kernels as leaves. All its times are the GPU's, and its calls are kernels.
std::vector<CallNode> kernelTree(const Trace& trace, const std::vector<DeviceWork>& work, Calls calls);

class CallTreeBuilder {
public:
    /// Adds the node if it is new. `key` stands for the name.
    std::uint32_t childOf(std::uint32_t parent, TextId key, const std::string& name);
    /// Whether the node is too deep to have children.
    bool isAtLimit(std::uint32_t node) const { return depths_[node] >= kMaxCallDepth; }
    CallNode& operator[](std::size_t node) { return nodes_[node]; }
    std::vector<CallNode> finish() &&;

private:
    std::vector<CallNode> nodes_ = std::vector<CallNode>(1);
    std::vector<std::size_t> depths_{0};
    std::unordered_map<std::uint64_t, std::uint32_t> childByName_;
};

}  // namespace gfnprof::trace
