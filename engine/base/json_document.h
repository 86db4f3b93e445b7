#pragma once

// From bytes, as people's editors save them, to JSON; and from a fault back to its line.

#include <filesystem>
#include <functional>

#include "base/json.h"

namespace gfnprof::json {

inline constexpr std::size_t kMaxDocumentBytes = 4'000'000'000;

/// Parses UTF-8. Throws FormatError.
Json parse(std::string_view text);

using Visitor = std::function<void(const Reader& top)>;

/// Parses bytes that may begin with a byte-order mark. A FormatError, the visitor's too, is given its line.
void visit(std::string bytes, const Visitor& visitor);
/// Throws FileError with the file, the line and the cause.
void visitFile(const std::filesystem::path& path, const Visitor& visitor, std::size_t maxBytes = kMaxDocumentBytes);

/// Gives the top-level members in a file's first 64 kB, which say what kind of file it is. Their keys and texts are in
/// lower case, and their other values are empty texts. Throws FileError.
Json leadingMembers(const std::filesystem::path& path);

}  // namespace gfnprof::json
