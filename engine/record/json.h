#pragma once

// The JSON form of the parts that gfnprof's files share. Only sources include this, never headers.

#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "record/run.h"

namespace gfnprof::json {

using Json = nlohmann::ordered_json;

/// Well-formed JSON with the wrong content.
class FormatError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Typed access to an object. An absent or null key gives an empty value; a wrong type throws FormatError, which names
/// the key by its path.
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
    Reader object(const std::string& key) const;
    std::vector<Reader> objects(const std::string& key) const;
    std::vector<std::string> keys() const;
    /// The object's scalar members. Known options get their declared type.
    Values values() const;
    Status status(const std::string& key) const;
    /// Checks the keys "format" and "version".
    void requireFormat(const std::string& format, int newestVersion) const;

    [[noreturn]] void fail(const std::string& key, const std::string& problem) const;

private:
    std::string pathOf(const std::string& key) const;
    const Json& member(const std::string& key) const;
    const Json& array(const std::string& key) const;

    const Json* object_;
    std::string path_;
};

/// Throws FormatError with the line and column.
Json parse(std::string_view text);
/// On one line. Numbers that are not finite become null.
std::string dump(const Json& value);

/// As an integer where it is one.
Json count(double value);
Json textOrNull(const std::string& text);
Json write(const Value& value);
Json write(const Values& values);
Json write(const Notes& notes);
Json write(const Prepared& prepared);
Json write(const Compilation& compilation);
Json write(const WorkerTotals& totals);
Json write(const std::vector<trace::Operator>& operators);
Json write(const Samples& samples);
Json write(const Profile& profile);

Notes readNotes(const Reader& reader);
Prepared readPrepared(const Reader& reader);
Compilation readCompilation(const Reader& reader);
WorkerTotals readWorkerTotals(const Reader& reader);
Samples readSamples(const Reader& reader);
Profile readProfile(const Reader& reader);

}  // namespace gfnprof::json
