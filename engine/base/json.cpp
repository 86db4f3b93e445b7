#include "base/json.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "base/text.h"

namespace gfnprof::json {
namespace {

bool isWhole(double value) {
    return std::abs(value) < 9e15 && value == std::floor(value);
}

std::optional<double> numberIn(const Json& value) {
    if (value.is_string()) {
        const auto& word = value.get_ref<const std::string&>();
        constexpr std::array<std::string_view, 5> kUnknown{"nan", "inf", "-inf", "infinity", "-infinity"};
        return std::ranges::count(kUnknown, text::lower(word)) > 0 ? std::optional(std::nan(""))
                                                                   : text::parseReal(word);
    }
    if (value.is_number()) return value.get<double>();
    return value.is_null() ? std::optional(std::nan("")) : std::nullopt;
}

}  // namespace

Reader::Reader(const Json& object, std::string path) : object_(&object), path_(std::move(path)) {
    if (!object.is_object() && !object.is_null()) {
        throw FormatError((path_.empty() ? "the top level" : path_) + " should be an object", path_);
    }
}

std::string Reader::pathOf(const std::string& key) const {
    return path_.empty() ? key : path_ + "." + key;
}

void Reader::fail(const std::string& key, const std::string& problem) const {
    throw FormatError(pathOf(key) + " " + problem, pathOf(key));
}

const Json& Reader::member(const std::string& key) const {
    static const Json absent;
    if (const auto found = object_->find(key); found != object_->end()) return *found;
    for (auto entry = object_->begin(); entry != object_->end(); ++entry) {
        if (entry.key().size() == key.size() && text::lower(entry.key()) == key) return *entry;
    }
    return absent;
}

const Json& Reader::array(const std::string& key) const {
    if (has(key) && !member(key).is_array()) fail(key, "should be an array");
    return member(key);
}

bool Reader::has(const std::string& key) const {
    return !member(key).is_null();
}

bool Reader::flag(const std::string& key) const {
    const Json& value = member(key);
    if (value.is_null() || value.is_boolean()) return value == true;
    const std::string word = value.is_string() ? text::lower(text(key)) : "";
    if (word != "true" && word != "false")
        fail(key, "should be true or false." + text::suggestion(word, {"true", "false"}));
    return word == "true";
}

double Reader::number(const std::string& key) const {
    const std::optional<double> value = numberIn(member(key));
    if (!value) fail(key, "should be a number");
    return *value;
}

std::int64_t Reader::integer(const std::string& key) const {
    if (!has(key)) return 0;
    if (!isWhole(number(key))) fail(key, "should be a whole number");
    return static_cast<std::int64_t>(number(key));
}

std::string Reader::text(const std::string& key) const {
    if (has(key) && !member(key).is_string()) fail(key, "should be a string");
    return has(key) ? member(key).get<std::string>() : std::string();
}

std::vector<double> Reader::numbers(const std::string& key) const {
    std::vector<double> result;
    for (const Json& item : array(key)) {
        const std::optional<double> value = numberIn(item);
        if (!value) fail(key + "[" + std::to_string(result.size()) + "]", "should be a number");
        result.push_back(*value);
    }
    return result;
}

std::vector<std::string> Reader::texts(const std::string& key) const {
    std::vector<std::string> result;
    for (const Json& item : array(key)) {
        if (!item.is_string()) fail(key, "should hold strings");
        result.push_back(item.get<std::string>());
    }
    return result;
}

std::vector<std::string> Reader::words(const std::string& key) const {
    std::vector<std::string> result;
    for (const Json& item : member(key).is_array() ? member(key) : Json::array({member(key)})) {
        if (item.is_null() || item.is_structured()) fail(key, "should be a value or a list of values");
        result.push_back(item.is_string() ? item.get<std::string>()
                                          : dump(item.is_number_float() ? count(item.get<double>()) : item));
    }
    return result;
}

Reader Reader::object(const std::string& key) const {
    return {member(key), pathOf(key)};
}

std::vector<Reader> Reader::objects(const std::string& key) const {
    std::vector<Reader> result;
    for (const Json& item : array(key))
        result.emplace_back(item, pathOf(key) + "[" + std::to_string(result.size()) + "]");
    return result;
}

std::vector<std::string> Reader::keys() const {
    std::vector<std::string> result;
    for (const auto& item : object_->items()) result.push_back(item.key());
    return result;
}

void Reader::requireFormat(const std::string& format, int newestVersion) const {
    const std::string found = member("format").is_string() ? text::lower(text("format")) : "";
    if (found != format && has("format")) {
        fail("format", "is '" + found + "', and " + format + " is needed here");
    }
    if (found != format) throw FormatError(R"(it was not made by gfnprof: "format" should be ")" + format + "\"");
    if (integer("version") < 1) fail("version", "should be 1 or more");
    if (integer("version") > newestVersion) {
        throw FormatError("it has format version " + std::to_string(integer("version")) +
                          ", and this gfnprof reads up to version " + std::to_string(newestVersion) +
                          ". Update gfnprof to open it");
    }
}

std::string dump(const Json& value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json count(double value) {
    return isWhole(value) ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

Json textOrNull(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

}  // namespace gfnprof::json
