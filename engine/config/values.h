#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace gfnprof {

using Value = std::variant<bool, std::int64_t, double, std::string>;

/// Gives the value as it is written on the command line.
std::string toText(const Value& value);

/// The name of an option, with the type of its value and its default. config/keys.h declares them.
template <typename Type, typename Literal = Type>
struct Key : std::string_view {
    constexpr Key(std::string_view name, std::optional<Literal> usual = {}) : std::string_view(name), initial(usual) {}
    std::optional<Literal> initial;
};
using SwitchKey = Key<bool>;
using IntegerKey = Key<std::int64_t>;
using RealKey = Key<double>;
using TextKey = Key<std::string, std::string_view>;
using Keys = std::vector<std::string_view>;

/// Named values: the options of a case, or the facts about a machine.
class Values {
public:
    using Map = std::map<std::string, Value, std::less<>>;

    Values() = default;
    Values(std::initializer_list<Map::value_type> entries) : map_(entries) {}

    void set(std::string_view key, Value value) { map_[std::string(key)] = std::move(value); }
    void erase(std::string_view key) { map_.erase(std::string(key)); }
    bool has(std::string_view key) const { return map_.contains(key); }
    const Value* find(std::string_view key) const;
    /// The value, or the default if it is absent. Throws if it is of another type, or if there is neither.
    template <typename Type, typename Literal>
    Type operator[](const Key<Type, Literal>& key) const {
        if (const std::optional<Type> value = get(key)) return *value;
        if (key.initial && !has(key)) return Type(*key.initial);
        throw std::invalid_argument("option " + std::string(key) + " is missing or of the wrong type");
    }
    /// The value, if there is one of the key's type. This and `textOr` know no default, and suit values from a file.
    template <typename Type, typename Literal>
    std::optional<Type> get(const Key<Type, Literal>& key) const {
        const Type* value = std::get_if<Type>(find(key));
        return value != nullptr ? std::optional(*value) : std::nullopt;
    }
    std::string textOr(std::string_view key, std::string_view fallback = "") const;

    /// A text that is equal for equal values, and only for them.
    std::string key() const;

    Map::const_iterator begin() const { return map_.begin(); }
    Map::const_iterator end() const { return map_.end(); }
    bool operator==(const Values&) const = default;
    template <typename Archive>
    void serialize(Archive& archive) {
        archive(map_);
    }

private:
    Map map_;
};

}  // namespace gfnprof
