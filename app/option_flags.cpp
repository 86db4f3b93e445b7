#include "app/option_flags.h"

#include "base/text.h"
#include "config/options.h"

namespace gfnprof::app {
namespace {

std::string helpFor(const config::Option& option) {
    std::string help = option.help;
    if (option.isKnob()) help += " (" + text::join(option.onlyWhen.front().values, ", ") + ")";
    if (option.type == config::Type::Choice || option.type == config::Type::Device)
        help += "\nOne of: " + option.allowed();
    return option.initial ? help + " [" + toText(*option.initial) + "]" : help;
}

}  // namespace

void addFlag(CLI::App& command, const config::Option& option, config::Words& words) {
    const bool isSwitch = option.type == config::Type::Switch;
    const bool isNumber = option.type == config::Type::Integer || option.type == config::Type::Real;
    std::string shape = isNumber ? "N" : "NAME";
    if (isSwitch) shape = "[on|off]";
    if (option.type == config::Type::Text) shape = option.shape;
    // Every flag takes any number of words here, so that it is the option that says what is wrong with them.
    command
        .add_option(option.alias.empty() ? option.flag() : option.flag() + "," + option.alias, words[option.key],
                    helpFor(option))
        ->expected(0, -1)
        ->default_str(isSwitch ? "on" : "")
        ->option_text(shape + (option.many ? " ..." : ""))
        ->group(config::title(option.group));
}

void applyFlags(const config::Words& words, config::Request& request) {
    for (const auto& [key, given] : words) {
        if (!given.empty()) request.set(key, given);
    }
}

}  // namespace gfnprof::app
