#include <csignal>
#include <iostream>
#include <vector>

#include "app/commands.h"
#include "app/gui.h"
#include "app/shell_support.h"
#include "app/standard_streams.h"
#include "app/terminal.h"
#include "backends/machine.h"
#include "base/files.h"
#include "base/log.h"
#include "base/text.h"
#include "config/options.h"

namespace gfnprof::app {
namespace {

/// CLI11's own message does not say what was meant.
void rejectUnknown(const CLI::App& command) {
    std::vector<std::string> extras = command.remaining();
    std::erase(extras, "--");
    if (extras.empty()) return;
    const std::string word = extras.front().substr(0, extras.front().find('='));
    const auto guess = text::closest(word, longFlags(command));
    const CLI::Option* script = command.get_option_no_throw("--script");
    const bool hasScript = script != nullptr && script->count() > 0;
    throw config::UsageError("'" + word + "' is not an option of " + command.get_name() + ". " +
                             (guess ? "Did you mean " + *guess + "?" : "See --help.") +
                             (hasScript ? " The script's own arguments go inside the quotes of --script." : ""));
}

/// A word that is neither a command nor a file is most likely a misspelt command.
void rejectMissing(const std::vector<std::string>& files, const std::vector<Command>& commands) {
    std::vector<std::string> names(commands.size());
    std::ranges::transform(commands, names.begin(), [](const Command& command) { return command.flags->get_name(); });
    for (const std::string& file : files) {
        if (std::error_code ignored; std::filesystem::exists(file, ignored)) continue;
        if (const auto guess = text::closest(file, names)) {
            throw config::UsageError("'" + file + "' is neither a command nor a file. Did you mean '" + *guess + "'?");
        }
        throw FileError("Cannot open " + file + ": there is no such file. See gfnprof --help for the commands.");
    }
}

/// CLI11 would take the value in `--script '-m train'` for a flag. It wants its words in reverse.
std::vector<std::string> wordsToParse(int argc, char** argv) {
    std::vector<std::string> words(argv + 1, argv + argc);
    for (bool followsScript = false; std::string& word : words) {
        if (word.starts_with("--")) followsScript = word == "--script";
        if (followsScript && word.starts_with("-m ")) word.insert(0, " ");
    }
    // A flag with a list of values would take the -- for the end of its list. After a switch it keeps its meaning.
    const auto dashes = std::ranges::find(words, "--");
    if (dashes != words.end() && std::find(words.begin(), dashes, "--slurm") != dashes) words.insert(dashes, "--slurm");
    std::ranges::reverse(words);
    return words;
}

int dispatch(int argc, char** argv) {
    CLI::App program("A profiler for GFlowNet training. Without a command it opens the window.", "gfnprof");
    program.set_version_flag("--version", "gfnprof " + version());
    program.allow_extras()->require_subcommand(0, 1);
    program.get_formatter()->column_width(34);
    const std::vector commands{
        addRunCommand(program),         addListCommand(program),      addCompareCommand(program),
        addExportCommand(program),      addTraceCommand(program),     addImportCommand(program),
        addEditCommand(program),        addDeleteCommand(program),    addSendCommand(program),
        addSetUpPythonCommand(program), addServeCaseCommand(program), addRunTaskCommand(program),
        addDoctorCommand(program),      addTryDeviceCommand(program), addDescribeNativeCommand(program)};
    std::vector<std::string> files;
    program.add_option("FILE", files, "Result files or traces to open in the window")->type_name("");
    std::string folder = Library::defaultFolder().string();
    const auto addLibraryFlag = [&](CLI::App& command) {
        command
            .add_option("--library", folder,
                        "The run library; default: $GFNPROF_LIBRARY, or ~/.local/share/gfnprof/library")
            ->type_name("DIR");
    };
    addLibraryFlag(program);
    for (const Command& command : commands) addLibraryFlag(*command.flags);

    // Not in the help: the build and the shells' scripts call these.
    const std::string_view first = argc > 1 ? argv[1] : "";
    if (first == "--man-page") {
        writeOutput("-", manPage(program));
        return kDone;
    }
    if (first == "--complete") {
        for (const std::string& word : completions(program, {argv + 2, argv + argc})) std::cout << word << '\n';
        return kDone;
    }

    try {
        program.parse(wordsToParse(argc, argv));
    } catch (const CLI::Success& request) {
        return program.exit(request);
    } catch (const CLI::ParseError& error) {
        throw config::UsageError(std::string(error.what()) + ". See --help.");
    }
    rejectUnknown(program);
    if (folder.empty()) throw config::UsageError("--library needs a folder.");
    rejectMissing(files, commands);

    log::addFile(xdgFolder("XDG_STATE_HOME", ".local/state") / "gfnprof.log");
    for (const Command& command : commands) {
        if (!command.flags->parsed()) continue;
        rejectUnknown(*command.flags);
        return command.run(Library(folder));
    }
    return openWindow(Library(folder), files);
}

int complain(const std::exception& error, int status) {
    std::cerr << "gfnprof: " << printable(error.what()) << '\n';
    return status;
}

int statusOfCommand(int argc, char** argv) {
    try {
        return dispatch(argc, argv);
    } catch (const config::UsageError& error) {
        return complain(error, kBadUsage);
    } catch (const std::bad_alloc&) {
        return complain(std::runtime_error("There is not enough memory. Give fewer runs at a time."), kFailed);
    } catch (const std::exception& error) {
        return complain(error, kFailed);
    }
}

}  // namespace
}  // namespace gfnprof::app

int main(int argc, char** argv) {
    // A file size limit should fail the write that meets it, and not end the process.
    std::signal(SIGXFSZ, SIG_IGN);
    gfnprof::app::StandardStreams streams;  // NOLINT(misc-const-correctness): std::cout changes it
    return streams.statusAfter(gfnprof::app::statusOfCommand(argc, argv));
}
