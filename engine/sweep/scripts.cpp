#include "sweep/scripts.h"

#include <algorithm>
#include <map>

#include "backends/python.h"
#include "base/text.h"
#include "config/backends.h"
#include "config/options.h"
#include "config/script.h"
#include "process/child.h"

namespace gfnprof {
namespace {

namespace fs = std::filesystem;

std::string commitOf(const std::string& revision, const fs::path& folder) {
    const process::Outcome outcome = process::run(
        {.arguments = {"git", "-C", folder, "rev-parse", "--verify", "--short=9", revision + "^{commit}"}}, false);
    if (outcome.succeeded) return outcome.lastLine();
    const bool isUnknown = outcome.output.find("Needed a single revision") != std::string::npos;
    throw config::UsageError("Cannot find the revision '" + revision + "' from " + folder.string() + ": " +
                             (isUnknown ? "its repository has none of that name." : outcome.lastLine()));
}

/// Gives the folder whose repository holds the script.
fs::path requireScript(const std::vector<std::string>& words, const fs::path& folder) {
    std::error_code ignored;
    if (!fs::is_directory(folder, ignored))
        throw config::UsageError("--script-folder: there is no folder " + folder.string() + ".");
    if (words.front() == "-m") return folder;
    const fs::path file = folder / words.front();
    if (fs::is_regular_file(file, ignored)) return fs::canonical(file).parent_path();
    const bool hasSpaces = fs::is_regular_file(folder / text::join(words, " "), ignored);
    throw config::UsageError("--script: there is no file " + file.string() + "." +
                             (hasSpaces ? " A name with spaces needs quotes of its own, as in \"'my run.py'\"." : ""));
}

}  // namespace

void settleScripts(std::vector<config::Case>& cases) {
    std::map<fs::path, std::string> commits;
    for (config::Case& toRun : cases) {
        if (!config::runsScript(toRun.config)) continue;
        const fs::path folder = fs::weakly_canonical(fs::absolute(toRun.settings.textOr(opt::scriptFolder, ".")));
        toRun.settings.set(opt::scriptFolder, folder.string());
        const fs::path inside = requireScript(config::scriptWords(toRun.config), folder);
        if (!toRun.config.has(opt::revision)) continue;
        const auto [commit, isNew] = commits.try_emplace(inside);
        if (isNew) commit->second = commitOf(toRun.config[opt::revision], inside);
        toRun.config.set(opt::revision, commit->second);
    }
}

std::vector<std::string> scriptCommands(const std::vector<config::Case>& cases) {
    std::vector<std::string> commands;
    for (const config::Case& toRun : cases) {
        if (!config::runsScript(toRun.config)) continue;
        std::vector<std::string> words = config::scriptWords(toRun.config);
        words.insert(words.begin(), python::find(toRun.settings, true).value_or("python"));
        const std::string command =
            "cd " + text::shellWord(toRun.settings.textOr(opt::scriptFolder, ".")) + " && " + text::shellLine(words) +
            (toRun.config.has(opt::revision) ? "  # at the revision " + toRun.config.textOr(opt::revision) : "");
        if (std::ranges::count(commands, command) == 0) commands.push_back(command);
    }
    return commands;
}

std::string scriptFlags(const config::Request& request) {
    std::vector<std::string> words;
    for (const auto key : Keys{opt::script, opt::scriptFolder}) {
        const config::Option& option = config::option(key);
        for (const Value& value : request.valuesOf(option)) words.insert(words.end(), {option.flag(), toText(value)});
    }
    return text::shellLine(words);
}

}  // namespace gfnprof
