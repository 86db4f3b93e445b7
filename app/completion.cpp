#include <algorithm>

#include "app/shell_support.h"
#include "config/options.h"
#include "figure/figure.h"

namespace gfnprof::app {
namespace {

std::vector<std::string> runIds(const std::vector<std::string>& words) {
    const auto flag = std::find(words.begin(), words.end() - 1, "--library");
    const Library library(flag == words.end() - 1 ? Library::defaultFolder() : std::filesystem::path(flag[1]));
    std::vector<std::string> ids = library.names();
    std::erase_if(ids, [&](const std::string& id) { return !library.contains(id); });
    return ids;
}

std::vector<std::string> valuesFor(const std::string& flag, const std::vector<std::string>& words) {
    if (flag == "--figure") return {figure::kKindNames.begin(), figure::kKindNames.end()};
    if (flag == "--from-run" || flag == "--baseline") return runIds(words);
    for (const config::Option& option : config::options()) {
        if (flag == option.flag() || flag == option.alias) return option.names();
    }
    return {};
}

std::vector<std::string> candidates(const CLI::App& program, const std::vector<std::string>& words) {
    const CLI::App* command = &program;
    std::vector<std::string> commands;
    for (const CLI::App* each : program.get_subcommands({})) {
        if (!each->get_group().empty()) commands.push_back(each->get_name());
        if (words.size() > 1 && each->get_name() == words.front()) command = each;
    }
    if (words.back().starts_with('-')) return longFlags(*command);
    if (words.size() == 1) return commands;
    const auto flag =
        std::find_if(words.rbegin() + 1, words.rend(), [](const auto& word) { return word.starts_with("--"); });
    const CLI::Option* option = flag != words.rend() ? command->get_option_no_throw(*flag) : nullptr;
    if (option != nullptr && flag - words.rbegin() <= option->get_items_expected_max()) return valuesFor(*flag, words);
    const auto takesRuns = [](const CLI::Option* each) { return each->check_name("RUNS") || each->check_name("IDS"); };
    return std::ranges::any_of(command->get_options(), takesRuns) ? runIds(words) : std::vector<std::string>();
}

}  // namespace

std::vector<std::string> longFlags(const CLI::App& command) {
    std::vector<std::string> flags;
    for (const CLI::Option* option : command.get_options()) {
        for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
    }
    return flags;
}

std::vector<std::string> completions(const CLI::App& program, const std::vector<std::string>& words) {
    if (words.empty()) return {};
    std::vector<std::string> found = candidates(program, words);
    std::erase_if(found, [&](const std::string& word) { return !word.starts_with(words.back()); });
    std::ranges::sort(found);
    return found;
}

}  // namespace gfnprof::app
