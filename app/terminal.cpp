#include "app/terminal.h"

#include <unistd.h>
#include <algorithm>
#include <csignal>
#include <iostream>
#include <set>
#include <vector>

#include "app/commands.h"
#include "base/files.h"
#include "base/text.h"
#include "compare/baseline.h"
#include "compare/output.h"
#include "config/option.h"
#include "report/labels.h"
#include "report/remarks.h"
#include "sweep/naming.h"

namespace gfnprof::app {
namespace {

std::atomic<bool> wasInterrupted = false;

void printLog(log::Level level, const std::string& message) {
    // In place of the progress bar, which is then drawn again.
    std::string lines = ::isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "";
    lines += level == log::Level::Warning ? "gfnprof: warning: " : "gfnprof: ";
    for (const std::string& line : text::split(message, '\n')) lines += printable(line) + "\n";
    std::cerr << lines;
}

report::Table runTable(std::span<const Run* const> runs) {
    using report::Column;
    const auto words = [runs](const std::string& title, auto of) {
        return Column::ofText(title, "", [runs, of](std::size_t index) -> std::string { return of(*runs[index]); });
    };
    const auto option = [&](TextKey key) {
        return words(std::string(key), [key](const Run& run) { return run.config.textOr(key); });
    };
    const auto figure = [runs](double Summary::* field) {
        return [runs, field](std::size_t index) { return runs[index]->summary.*field; };
    };
    const auto found = std::make_shared<std::vector<VersusEager>>(versusEager(runs));
    const auto speedup = [found](std::size_t index) { return text::ratio((*found)[index].speedup.value); };
    const auto payoff = [found](std::size_t index) { return payoffText((*found)[index].payoffIterations); };
    return report::Table::of(
        runs.size(),
        {words("id", [](const Run& run) { return run.id; }), option(opt::backend),
         words("env", [](const Run& run) { return run.config.textOr(run.isScript() ? opt::name : opt::env); }),
         option(opt::loss), option(opt::compile), option(opt::device),
         words("status", [](const Run& run) { return run.stateText(); }),
         Column::ofNumbers("median ms", "", figure(&Summary::medianMs)),
         Column::ofNumbers("p95 ms", "", figure(&Summary::p95Ms)),
         Column::ofCounts("transitions", "", figure(&Summary::meanTransitions)),
         Column::ofWords("vs eager", "", speedup), Column::ofWords("pays off at", "", payoff),
         words("options", [](const Run& run) {
             return text::sentences({run.notes.name.empty() ? "" : "“" + run.notes.name + "”", tagsAndOptions(run)});
         })});
}

}  // namespace

const std::atomic<bool>& catchInterrupts() {
    struct sigaction action{};
    action.sa_handler = [](int /*signal*/) { wasInterrupted = true; };
    action.sa_flags = SA_RESTART;
    ::sigaction(SIGTERM, &action, nullptr);
    // Under nohup a closed terminal must not end the run.
    if (struct sigaction old{}; ::sigaction(SIGHUP, nullptr, &old) == 0 && old.sa_handler != SIG_IGN)
        ::sigaction(SIGHUP, &action, nullptr);
    action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
    ::sigaction(SIGINT, &action, nullptr);
    return wasInterrupted;
}

TerminalLog::TerminalLog(const std::string& level) : listener_(printLog) {
    log::setThreshold(level);
}

int statusOf(const std::vector<Run>& runs, bool interrupted) {
    if (interrupted) return kInterrupted;
    return std::ranges::all_of(runs, isDone, &Run::status) ? kDone : kFailed;
}

std::string requireExtension(const std::string& flag, const std::string& file,
                             const std::vector<std::string>& allowed) {
    std::string extension = text::lower(std::filesystem::path(file).extension().string());
    if (file.empty() || std::ranges::count(allowed, extension) > 0) return extension;
    throw config::UsageError(flag + ": '" + file + "' is not allowed. Allowed: a file name ending in " +
                             text::join({allowed.begin(), allowed.end() - 1}, ", ") + " or " + allowed.back() + "." +
                             text::suggestion(extension, allowed));
}

bool isFigureExtension(std::string_view extension) {
    return extension == ".png" || extension == ".pdf" || extension == ".svg";
}

void writeOutput(const std::string& file, std::string_view bytes) {
    if (file != "-") {
        writeFileAtomically(file, bytes);
    } else {
        std::cout << bytes;
    }
}

std::string summaryTable(std::span<const Run* const> runs) {
    std::string reasons;
    std::set<std::string> scripts;
    for (const Run* run : runs) {
        if (!run->reason.empty()) reasons += printable(run->id + " " + run->stateText() + ": " + run->reason) + "\n";
        // The repeats of a script would all say the same.
        if (run->isScript() && !scripts.insert(run->caseKey()).second && !run->unread) continue;
        for (const std::string& remark : remarksOn(*run)) reasons += printable(run->id + ": " + remark) + "\n";
    }
    return report::toPlainText(runTable(runs)) + (reasons.empty() ? "" : "\n" + reasons);
}

void showRuns(std::span<const Run* const> runs, const std::string& jsonFile, Detail detail) {
    // A program that reads a long list has no use for the table.
    if (!runs.empty() && (jsonFile != "-" || runs.size() <= 1000))
        (jsonFile == "-" ? std::cerr : std::cout) << summaryTable(runs) << std::flush;
    if (jsonFile.empty()) return;
    writeOutput(jsonFile, compare::encodeRuns(runs, detail));
    if (detail == Detail::Full && holdSource(runs))
        log::warning(compare::sourceNotice(jsonFile == "-" ? "The JSON" : jsonFile));
}

void requireNotAnInput(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs) {
    for (const std::string& output : outputs) {
        for (const std::string& input : inputs) {
            if (std::error_code ignored; std::filesystem::equivalent(output, input, ignored))
                throw config::UsageError("'" + output +
                                         "' is also an input, which writing would destroy. Choose another name.");
        }
    }
}

}  // namespace gfnprof::app
