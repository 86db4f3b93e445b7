#include "config/option.h"

#include <algorithm>
#include <utility>

#include <set>
#include "base/text.h"

namespace gfnprof::config {
namespace {

std::vector<std::string> namesOf(const std::vector<Choice>& choices) {
    std::vector<std::string> names(choices.size());
    std::ranges::transform(choices, names.begin(), &Choice::name);
    return names;
}

std::optional<Value> parseSwitch(const std::string& word) {
    if (word == "on" || word == "true" || word == "yes" || word == "1") return true;
    if (word == "off" || word == "false" || word == "no" || word == "0") return false;
    return std::nullopt;
}

/// `mps` cannot exist on Linux and is not offered. It is understood, and its case fails as for any absent device.
std::optional<Value> parseDevice(const std::string& word) {
    if (word == "auto" || word == "cpu" || word == "cuda" || word == "mps") return word;
    const auto index = word.starts_with("cuda:") ? text::parseInteger(word.substr(5)) : std::nullopt;
    if (index && *index >= 0 && *index < 128) return "cuda:" + std::to_string(*index);
    return std::nullopt;
}

std::optional<Value> parseChoice(const Option& option, const std::string& word) {
    for (const Choice& choice : option.choices) {
        if (word == text::lower(choice.name) || (!word.empty() && word == choice.alias)) return choice.name;
    }
    return std::nullopt;
}

template <typename Number>
std::optional<Value> inRange(const Option& option, std::optional<Number> number) {
    if (!number || static_cast<double>(*number) < option.min || static_cast<double>(*number) > option.max) return {};
    return *number;
}

std::optional<Value> tryParse(const Option& option, const std::string& word) {
    switch (option.type) {
        case Type::Switch:
            return parseSwitch(word);
        case Type::Integer:
            if (auto named = parseChoice(option, word)) return named;
            return inRange(option, text::parseInteger(word));
        case Type::Real:
            if (auto named = parseChoice(option, word)) return named;
            return inRange(option, text::parseReal(word));
        case Type::Choice:
            return parseChoice(option, word);
        case Type::Device:
            return parseDevice(word);
        case Type::Text:
            return word.empty() ? std::nullopt : std::optional<Value>(word);
    }
    return std::nullopt;
}

}  // namespace

bool Condition::holdsFor(const std::string& value) const {
    return !value.empty() && (std::ranges::count(values, value) > 0) != negated;
}

std::string Option::flag() const {
    std::string name = "--" + key;
    std::ranges::replace(name, '_', '-');
    return name;
}

bool Option::appliesTo(const Values& config, const Values& settings) const {
    return std::ranges::all_of(onlyWhen, [&](const Condition& condition) {
        return condition.holdsFor(config.textOr(condition.key, settings.textOr(condition.key)));
    });
}

std::string Option::allowed() const {
    const std::string orWords = choices.empty() ? "" : ", or " + text::join(namesOf(choices), ", ");
    switch (type) {
        case Type::Switch:
            return "on or off";
        case Type::Integer:
            return "a whole number from " + text::fixed(min, 0) + " to " + text::fixed(max, 0) + orWords;
        case Type::Real:
            return "a number from " + text::exact(min) + " to " + text::exact(max) + orWords;
        case Type::Choice:
            return text::join(namesOf(choices), ", ");
        case Type::Device:
            return "auto, cpu, cuda, cuda:N";
        case Type::Text:
            return "a " + text::lower(shape);
    }
    return {};
}

std::vector<std::string> Option::names() const {
    if (type == Type::Switch) return {"on", "off"};
    if (type == Type::Device) return {"auto", "cpu", "cuda"};
    return namesOf(choices);
}

Value Option::parse(std::string_view word) const {
    if (auto value = tryParse(*this, type == Type::Text ? std::string(word) : text::lower(word))) return *value;
    std::vector<std::string> known = names();
    if (type == Type::Switch) known.insert(known.end(), {"true", "false", "yes", "no"});
    throw UsageError(flag() + ": '" + std::string(word.substr(0, 200)) + "' is not allowed. Allowed: " + allowed() +
                     "." + text::suggestion(word, known));
}

std::vector<Value> Option::parseList(const std::vector<std::string>& words) const {
    std::vector<Value> values;
    std::set<Value> seen;
    for (const std::string& word : words) {
        // Numbers are not split, since "1,024" could be one value or two.
        std::vector<std::string> parts = type == Type::Choice ? text::split(word, ',') : std::vector{word};
        if (type == Type::Choice && many && text::lower(word) == "all") {
            parts = namesOf(choices);
            std::erase_if(parts, [&](const std::string& name) {
                return !std::ranges::find(choices, name, &Choice::name)->isAmongAll;
            });
        }
        for (const std::string& part : parts) {
            Value value = parse(part);
            if (seen.insert(value).second) values.push_back(std::move(value));
        }
    }
    if (values.empty()) throw UsageError(flag() + " needs a value. Allowed: " + allowed() + ".");
    if (values.size() > 1 && !many) {
        throw UsageError(flag() + " takes one value, but got '" + text::join(words, " ") + "'.");
    }
    return values;
}

std::string Option::display(const Value& value) const {
    const std::string name = toText(value);
    const auto found = std::ranges::find(choices, name, &Choice::name);
    return found == choices.end() ? name : found->label;
}

}  // namespace gfnprof::config
