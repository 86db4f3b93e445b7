#pragma once

// From bytes, as people's editors save them, to JSON; and from a fault back to its line.

#include <filesystem>
#include <functional>

#include "base/json.h"

namespace gfnprof::json {

inline constexpr std::size_t kMaxDocumentBytes = 4'000'000'000;

/// Of UTF-8. Throws FormatError.
Json parse(std::string_view text);

using Visitor = std::function<void(const Reader& top)>;

/// Of any Unicode encoding. A FormatError, the visitor's too, is given its line.
void visit(std::string bytes, const Visitor& visitor);
/// Throws FileError with the file, the line and the cause.
void visitFile(const std::filesystem::path& path, const Visitor& visitor, std::size_t maxBytes = kMaxDocumentBytes);

/// The first bytes of a file in any encoding, as lower-case ASCII without spaces, to recognise it by. Throws FileError.
std::string glimpse(const std::filesystem::path& path);

}  // namespace gfnprof::json
