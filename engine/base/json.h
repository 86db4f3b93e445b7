#pragma once

// Typed access to JSON. Only headers named json* include this, since the library is slow to parse.

#include <array>
#include <memory>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/json_object.h"

namespace gfnprof::json {

using Json = nlohmann::basic_json<IndexedMap>;

/// Text that is not JSON, or JSON with the wrong content.
class FormatError : public std::runtime_error {
public:
    explicit FormatError(const std::string& message, const std::string& path = {})
        : std::runtime_error(message), path_(std::make_shared<std::string>(path)) {}

    /// Names the value at fault, such as `runs[0].status`. It is empty if the whole document is.
    const std::string& path() const { return *path_; }

private:
    std::shared_ptr<const std::string> path_;
};

/// Typed access to an object. An absent or null key gives an empty value; a wrong type throws FormatError, which names
/// the key by its path. Keys may be in any letter case, and numbers and flags in quotes.
class Reader {
public:
    Reader(const Json& object, std::string path);

    bool has(const std::string& key) const;
    bool flag(const std::string& key) const;
    double number(const std::string& key) const;
    std::int64_t integer(const std::string& key) const;
    std::string text(const std::string& key) const;
    std::vector<double> numbers(const std::string& key) const;
    std::vector<std::string> texts(const std::string& key) const;
    /// A scalar or an array of them, as they would be typed.
    std::vector<std::string> words(const std::string& key) const;
    Reader object(const std::string& key) const;
    std::vector<Reader> objects(const std::string& key) const;
    std::vector<std::string> keys() const;
    /// The value as it is. It is null if the key is absent.
    const Json& member(const std::string& key) const;

    /// Checks the keys "format" and "version".
    void requireFormat(const std::string& format, int newestVersion) const;

    [[noreturn]] void fail(const std::string& key, const std::string& problem) const;
    std::string pathOf(const std::string& key) const;

private:
    const Json& array(const std::string& key) const;

    const Json* object_;
    std::string path_;
};

/// Python's `json.dumps` writes these words for numbers that JSON lacks. They are read as texts, and as unknown
/// numbers.
inline constexpr std::array<std::string_view, 3> kNonFiniteWords{"NaN", "Infinity", "-Infinity"};

/// Writes one line. Numbers that are not finite become null.
std::string dump(const Json& value);

/// Makes a whole number an integer.
Json count(double value);
Json textOrNull(const std::string& text);

}  // namespace gfnprof::json
