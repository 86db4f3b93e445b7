#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <variant>

namespace gfnprof {

using Value = std::variant<bool, std::int64_t, double, std::string>;

/// As it is written on the command line.
std::string toText(const Value& value);

/// Named values: the options of a case, or the facts about a machine. The typed readers throw if a key is absent or of
/// another type.
class Values {
public:
    using Map = std::map<std::string, Value, std::less<>>;

    Values() = default;
    Values(std::initializer_list<Map::value_type> entries) : map_(entries) {}

    void set(const std::string& key, Value value) { map_[key] = std::move(value); }
    void erase(const std::string& key) { map_.erase(key); }

    bool has(std::string_view key) const { return map_.contains(key); }
    /// Null if absent.
    const Value* find(std::string_view key) const;
    bool flag(std::string_view key) const;
    std::int64_t integer(std::string_view key) const;
    double real(std::string_view key) const;
    const std::string& text(std::string_view key) const;

    /// These two never throw, and suit values that came from a file.
    std::string textOr(std::string_view key, std::string_view fallback = "") const;
    std::int64_t integerOr(std::string_view key, std::int64_t fallback) const;

    /// A text that is equal for equal values, and only for them.
    std::string key() const;

    Map::const_iterator begin() const { return map_.begin(); }
    Map::const_iterator end() const { return map_.end(); }
    bool operator==(const Values&) const = default;

private:
    template <typename T>
    const T& get(std::string_view key) const;

    Map map_;
};

}  // namespace gfnprof
