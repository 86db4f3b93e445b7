#include "config/same_case.h"

#include "base/text.h"
#include "config/backends.h"
#include "config/options.h"
#include "config/script.h"

namespace gfnprof::config {

std::string effectiveText(const Values& config, std::string_view key) {
    const Option* option = config.has(key) || backendOf(config) == nullptr ? nullptr : findOption(key);
    if (option != nullptr && option->initial && option->appliesTo(config)) return toText(*option->initial);
    return config.textOr(key, "unset");
}

Values caseIdentity(const Values& config) {
    if (backendOf(config) == nullptr) return config;
    Values identity;
    for (const auto& [key, value] : config) {
        const Option* option = findOption(key);
        if (key == opt::backend || option == nullptr || option->initial != value) identity.set(key, value);
    }
    return identity;
}

std::optional<std::string> firstDifference(const Values& made, const Values& asked) {
    for (const Option& option : options()) {
        if (option.role != Role::Config) continue;
        const auto leavesOpen = [&](const std::string& value, const std::string& other) {
            return option.key == opt::device ? value == "auto" || (value == "cuda" && other == "cuda:0")
                                             : option.key == opt::threads && value == "0";
        };
        const std::string was = effectiveText(made, option.key);
        const std::string is = effectiveText(asked, option.key);
        if (was != is && !leavesOpen(is, was) && !leavesOpen(was, is))
            return text::join({option.flag(), was + ", not", is}, " ");
    }
    for (const auto& [key, value] : asked) {
        const auto name = parameterName(key);
        if (name && made.textOr(key) != toText(value))
            return "--param " + *name + "=" + made.textOr(key, "unset") + ", not " + toText(value);
    }
    return std::nullopt;
}

}  // namespace gfnprof::config
