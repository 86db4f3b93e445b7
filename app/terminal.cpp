#include "app/terminal.h"

#include <algorithm>
#include <cmath>
#include <csignal>
#include <iostream>
#include <vector>

#include "config/text.h"
#include "record/baseline.h"
#include "record/files.h"
#include "record/labels.h"

namespace gfnprof::app {
namespace {

using Row = std::vector<std::string>;

std::atomic<bool>& interruptFlag() {
    static std::atomic<bool> flag = false;
    return flag;
}

std::size_t displayWidth(const std::string& cell) {
    return static_cast<std::size_t>(
        std::ranges::count_if(cell, [](unsigned char byte) { return (byte & 0xC0U) != 0x80; }));
}

/// Columns from `firstNumber` to `lastNumber` are aligned to the right.
std::string aligned(const std::vector<Row>& rows, std::size_t firstNumber, std::size_t lastNumber) {
    std::vector<std::size_t> widths(rows.front().size());
    for (const Row& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], displayWidth(row[column]));
    }
    std::string table;
    for (const Row& row : rows) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string gap(widths[column] - displayWidth(row[column]), ' ');
            line += (column >= firstNumber && column <= lastNumber ? gap + row[column] : row[column] + gap) + "  ";
        }
        table += printable(line.substr(0, line.find_last_not_of(' ') + 1)) + "\n";
    }
    return table;
}

Row summaryRow(const Run& run, std::span<const Run* const> runs) {
    const auto versus = versusEager(run, runs);
    const std::string missing(text::kMissing);
    return {run.id,
            run.config.textOr("env"),
            run.config.textOr("loss"),
            run.config.textOr("compile"),
            run.config.textOr("device"),
            toText(run.status),
            text::significant(run.summary.medianMs),
            text::significant(run.summary.p95Ms),
            text::meanCount(run.summary.meanTransitions),
            versus ? text::significant(versus->speedup) + "×" : missing,
            versus ? payoffText(*versus) : missing,
            unusualOptions(run)};
}

}  // namespace

const std::atomic<bool>& catchInterrupts() {
    const std::atomic<bool>& flag = interruptFlag();
    struct sigaction action{};
    action.sa_handler = [](int /*signal*/) { interruptFlag() = true; };
    action.sa_flags = SA_RESTART;
    ::sigaction(SIGTERM, &action, nullptr);
    // Under nohup a closed terminal must not end the run.
    if (struct sigaction old{}; ::sigaction(SIGHUP, nullptr, &old) == 0 && old.sa_handler != SIG_IGN)
        ::sigaction(SIGHUP, &action, nullptr);
    action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
    ::sigaction(SIGINT, &action, nullptr);
    return flag;
}

std::string printable(std::string text) {
    std::ranges::replace_if(text, [](unsigned char byte) { return byte < 0x20 || byte == 0x7F; }, ' ');
    return text;
}

std::string summaryTable(std::span<const Run* const> runs) {
    std::vector<Row> rows{{"id", "env", "loss", "compile", "device", "status", "median ms", "p95 ms", "transitions",
                           "vs eager", "pays off at", "options"}};
    std::string reasons;
    for (const Run* run : runs) {
        rows.push_back(summaryRow(*run, runs));
        if (!run->reason.empty()) reasons += printable(run->id + " " + toText(run->status) + ": " + run->reason) + "\n";
    }
    return aligned(rows, 6, 10) + (reasons.empty() ? "" : "\n" + reasons);
}

void report(std::span<const Run* const> runs, const std::string& jsonFile, Detail detail) {
    if (!runs.empty()) (jsonFile == "-" ? std::cerr : std::cout) << summaryTable(runs) << std::flush;
    if (jsonFile == "-") {
        if (!(std::cout << encodeResults(runs, detail) << std::flush))
            throw FileError::fromErrno("write", "standard output");
    } else if (!jsonFile.empty()) {
        writeResults(jsonFile, runs, detail);
    }
}

}  // namespace gfnprof::app
