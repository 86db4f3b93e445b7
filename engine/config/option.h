#pragma once

// What an option is. Flags, help, form fields, validation and JSON all come from one declaration.

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "config/keys.h"

namespace gfnprof::config {

/// The user asked for something impossible. The message names the option, the value and what is allowed.
class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

enum class Type : std::uint8_t { Switch, Integer, Real, Choice, Device, Text };

/// The section of the help and of the form. Options are declared, and titled, in this order.
enum class Group : std::uint8_t {
    Case,
    Script,
    Timing,
    Model,
    Training,
    Workers,
    Evaluation,
    Profiler,
    Processes,
    Experiment,
    Trackers
};

enum class Role : std::uint8_t {
    Config,    ///< Defines the result. Runs that agree in all of these are repeats of one case.
    Setting,   ///< Says how a case is observed, and is recorded beside its config.
    Shorthand  ///< Only changes other options, or what the program prints.
};

struct Choice {
    std::string name;
    std::string label;
    std::string help;
    std::string alias;
    bool isAmongAll = true;  ///< Whether the word `all` stands for it too.
};

/// Holds when option `key` has one of `values`, or if it is `negated`, has another.
struct Condition {
    std::string key;
    std::vector<std::string> values;
    bool negated = false;

    bool holdsFor(const std::string& value) const;
};

struct Option {
    std::string key;  ///< In JSON. With dashes, it is also the flag.
    std::string label;
    std::string help;
    Type type = Type::Integer;
    std::optional<Value> initial;  ///< Empty if the option is unset by default.
    double min = 0;
    double max = 0;
    std::vector<Choice> choices;  ///< A number may have some too, as words that stand in its place.
    std::string alias;            ///< A second flag.
    bool many = false;            ///< Takes several values, one case each.
    bool doubledByLargeModels = false;
    Group group = Group::Model;
    Role role = Role::Config;
    std::vector<Condition> onlyWhen;  ///< A case that fails one of these does not have the option.

    std::string shape;

    std::string flag() const;
    /// Whether it is a size or another choice of some environments, which its first condition names.
    bool isKnob() const { return group == Group::Model && role == Role::Config && !onlyWhen.empty(); }
    bool appliesTo(const Values& config, const Values& settings = {}) const;
    /// What may be given, as a phrase: "a whole number from 1 to 64".
    std::string allowed() const;
    /// Its values, if they are names.
    std::vector<std::string> names() const;
    /// Throws UsageError.
    Value parse(std::string_view word) const;
    /// For choices, this also takes "all" and comma-separated names. Repeated values count once.
    std::vector<Value> parseList(const std::vector<std::string>& words) const;
    /// A choice's label, or else the value as text.
    std::string display(const Value& value) const;

    // Declarations are written as chains of these.
    static Option toggle(SwitchKey key, const std::string& label, const std::string& help) {
        return {std::string(key), label, help, Type::Switch, key.initial};
    }
    static Option integer(IntegerKey key, const std::string& label, double min, double max, const std::string& help) {
        return {std::string(key), label, help, Type::Integer, key.initial, min, max};
    }
    static Option real(RealKey key, const std::string& label, double min, double max, const std::string& help) {
        return {std::string(key), label, help, Type::Real, key.initial, min, max};
    }
    /// Declares an option that is any one word, kept as it is given. `shape` names it in the help.
    static Option word(TextKey key, const std::string& label, const std::string& shape, const std::string& help) {
        return {.key = std::string(key), .label = label, .help = help, .type = Type::Text, .shape = shape};
    }
    static Option choice(TextKey key, const std::string& label, std::vector<Choice> choices, const std::string& help) {
        return {std::string(key),  label, help, Type::Choice, std::optional<std::string>(key.initial), 0, 0,
                std::move(choices)};
    }
    Option several() && { return with(many, true); }
    Option orWord(const std::string& word) && { return with(choices.emplace_back(), {word, word}); }
    Option doubled() && { return with(doubledByLargeModels, true); }
    Option alsoCalled(std::string name) && { return with(alias, std::move(name)); }
    Option as(Role part) && { return with(role, part); }
    Option when(std::string_view otherKey, std::vector<std::string> values) && {
        return with(onlyWhen.emplace_back(), {std::string(otherKey), std::move(values)});
    }
    Option unless(std::string_view otherKey, std::vector<std::string> values) && {
        return with(onlyWhen.emplace_back(), {std::string(otherKey), std::move(values), true});
    }

private:
    template <typename T>
    Option with(T& member, T value) {
        member = std::move(value);
        return std::move(*this);
    }
};

}  // namespace gfnprof::config
