#include "config/values.h"

#include "base/text.h"

namespace gfnprof {

std::string toText(const Value& value) {
    if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "on" : "off";
    if (const auto* integer = std::get_if<std::int64_t>(&value)) return std::to_string(*integer);
    if (const auto* real = std::get_if<double>(&value)) return text::exact(*real);
    return std::get<std::string>(value);
}

std::string Values::key() const {
    std::string all;
    for (const auto& [name, value] : map_) all.append(name).append(1, '\0').append(toText(value)).append(1, '\0');
    return all;
}

const Value* Values::find(std::string_view key) const {
    const auto entry = map_.find(key);
    return entry == map_.end() ? nullptr : &entry->second;
}

std::string Values::textOr(std::string_view key, std::string_view fallback) const {
    const Value* value = find(key);
    return value != nullptr ? toText(*value) : std::string(fallback);
}

}  // namespace gfnprof
