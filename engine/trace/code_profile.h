#pragma once

// Where a program's time goes by its functions and lines, from samples of its stack or from a trace's frames.

#include <cstdint>
#include <string>
#include <vector>

#include "trace/call_tree.h"

namespace gfnprof::trace {

struct CodeFrame {
    std::string file;
    std::string function;
    std::int64_t firstLine = 0;
    std::int64_t line = 0;  ///< Is 0 if only the function is known.
    bool isOwn = false;     ///< Whether it is the user's code, and no library's.
};

struct CodeStack {
    std::vector<std::int64_t> frames;  ///< Indices into the profile's frames, the outermost first.
    double ms = 0;                     ///< Wall time an iteration.
};

struct SourceFile {
    std::string file;
    std::string text;
};

struct CodeProfile {
    std::int64_t iterations = 0;
    std::int64_t samples = 0;  ///< Is 0 if it was made from a trace.
    std::vector<CodeFrame> frames;
    std::vector<CodeStack> stacks;
    std::vector<SourceFile> sources;

    double totalMs() const;
    bool hasOwnCode() const { return std::ranges::any_of(frames, &CodeFrame::isOwn); }
    /// Gives no lines if the file's text was not kept.
    std::vector<std::string> linesOf(const std::string& file) const;
};

/// The time of a function or a line, in ms an iteration.
struct CodeCost {
    std::string file;
    std::int64_t line = 0;  ///< Of a function, its first.
    std::string function;
    double ms = 0;       ///< While it is the innermost of the code that counts.
    double totalMs = 0;  ///< While it is anywhere on the stack.
    std::string text;    ///< Of a line whose source was kept, without its indentation.
};

enum class CodeUnit : std::uint8_t { Line, Function };

/// With `ownOnly`, the user's code is given the time of the library calls below it. The largest comes first.
std::vector<CodeCost> codeCosts(const CodeProfile& profile, CodeUnit unit, bool ownOnly = true);

/// Its times are those of one iteration, and its calls are unknown.
std::vector<CallNode> callTree(const CodeProfile& profile, bool ownOnly);

/// Gives the functions of a trace that was recorded with stacks. Otherwise the result has no stacks.
CodeProfile codeOf(const Trace& trace, Range range = {});

}  // namespace gfnprof::trace
