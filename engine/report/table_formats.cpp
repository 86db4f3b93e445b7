#include "report/table_formats.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "base/utf8.h"
#include "report/latex.h"

namespace gfnprof::report {
namespace {

using Cells = std::vector<std::string>;

/// Both ends of an operator's name tell something.
std::string shortened(const std::string& text, std::size_t most) {
    if (text.size() <= most || utf8::width(text) <= most) return text;
    const std::u32string characters = utf8::decode(text);
    const auto fitting = [](auto from, std::size_t columns) {
        for (std::size_t taken = 0; (taken += utf8::width(utf8::encode({&*from, 1}))) <= columns;) ++from;
        return from;
    };
    return utf8::encode(std::u32string(characters.begin(), fitting(characters.begin(), most / 2)) + U'…' +
                        std::u32string(fitting(characters.rbegin(), (most - 1) / 2).base(), characters.end()));
}

/// The titles and then each row, with `cell(column, text, record)` for every cell. A title has no record.
template <typename Cell>
std::vector<Cells> cellsOf(const Table& table, const Cell& cell) {
    std::vector<Cells> lines(table.rows.size() + 1);
    for (const Column& column : table.columns) {
        lines[0].push_back(cell(column, column.title, std::optional<std::size_t>()));
        for (std::size_t line = 1; const std::size_t record : table.rows)
            lines[line++].push_back(cell(column, column.text(record), std::optional(record)));
    }
    return lines;
}

std::string markdownText(std::string_view text) {
    std::string escaped;
    for (const char letter : printable(text)) {
        if (std::string_view("\\`*_[]<>|&~$").find(letter) != std::string_view::npos) escaped += '\\';
        escaped += letter;
    }
    return escaped;
}

}  // namespace

std::string printable(std::string_view text) {
    if (std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; })) return std::string(text);
    return utf8::keptLeftToRight(utf8::withoutControls(text));
}

std::string spreadsheetText(std::string text) {
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    if (first != std::string::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos)
        text.insert(0, "'");
    return text;
}

std::string toPlainText(const Table& table) {
    const auto lines = cellsOf(table, [&](const Column& column, const std::string& text, auto /*record*/) {
        return &column == &table.columns.back() ? printable(text) : printable(shortened(text, 70));
    });
    std::vector<std::size_t> widths(table.columns.size());
    for (const Cells& cells : lines) {
        for (std::size_t column = 0; column < cells.size(); ++column)
            widths[column] = std::max(widths[column], utf8::width(cells[column]));
    }
    std::string result;
    for (const Cells& cells : lines) {
        std::string line;
        for (std::size_t column = 0; column < cells.size(); ++column) {
            const std::string gap(widths[column] - utf8::width(cells[column]), ' ');
            const bool right = table.columns[column].alignsRight();
            line.append(right ? gap : cells[column]).append(right ? cells[column] : gap).append("  ");
        }
        result += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
    }
    return result;
}

std::string toCsv(const Table& table) {
    const auto cell = [](const Column& column, std::optional<std::size_t> record) {
        if (record && column.isNumeric())
            return std::isfinite(column.value(*record)) ? text::exact(column.value(*record)) : std::string();
        const std::string safe = spreadsheetText(record ? column.text(*record) : column.title);
        return safe.find_first_of(",;\"\t\r\n") == std::string::npos ? safe
                                                                     : '"' + text::replaced(safe, "\"", "\"\"") + '"';
    };
    std::string result;
    const auto addLine = [&](std::optional<std::size_t> record) {
        for (const Column& column : table.columns)
            result.append(cell(column, record)).append(&column == &table.columns.back() ? "\n" : ",");
    };
    addLine(std::nullopt);
    for (const std::size_t record : table.rows) addLine(record);
    return result;
}

std::string toMarkdown(const Table& table) {
    auto lines =
        cellsOf(table, [](const Column&, const std::string& text, auto /*record*/) { return markdownText(text); });
    Cells& rule = *lines.emplace(lines.begin() + 1);
    for (const Column& column : table.columns) rule.emplace_back(column.alignsRight() ? "---:" : "---");
    std::string result;
    for (const Cells& cells : lines) result += "| " + text::join(cells, " | ") + " |\n";
    return table.caption.empty() ? result : result + "\n" + markdownText(table.caption) + "\n";
}

std::optional<std::string> toFormat(const Table& table, std::string_view extension) {
    if (extension == ".csv") return toCsv(table);
    if (extension == ".md") return toMarkdown(table);
    return extension == ".tex" ? std::optional(toLatex(table)) : std::nullopt;
}

}  // namespace gfnprof::report
