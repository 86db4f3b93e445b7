#pragma once

// A table as people read it. The terminal, the window, figures and exports all show this one form.

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace gfnprof::report {

/// Its functions take the index of a record, and own or share what they read.
struct Column {
    std::string title;
    std::string help;
    std::function<std::string(std::size_t)> text;
    std::function<double(std::size_t)> value;  ///< Empty for a column of text. NaN for a number that is not known.
    bool isShare = false;                      ///< A percentage, which is drawn with a bar.

    bool isWord = false;  ///< Text so short that it is laid out as a number is.

    std::string key;  ///< Another name by which it can be chosen.
    /// Its text is the same for successive rows, which belong together.
    bool isOfGroups = false;
    std::function<bool(std::size_t)> isBest;  ///< May be empty. Such a cell is set in bold.
    /// May be empty. A cell is good news if this is above 0, and bad news if it is below.
    std::function<int(std::size_t)> tone;

    bool isNumeric() const { return static_cast<bool>(value); }
    bool alignsRight() const { return isNumeric() || isWord; }

    static Column ofText(std::string title, std::string help, std::function<std::string(std::size_t)> text);
    static Column ofWords(std::string title, std::string help, std::function<std::string(std::size_t)> text);
    /// With three significant digits.
    static Column ofNumbers(std::string title, std::string help, std::function<double(std::size_t)> value);
    static Column ofCounts(std::string title, std::string help, std::function<double(std::size_t)> value);
    static Column ofShares(std::string title, std::string help, std::function<double(std::size_t)> percent);
};

struct Table {
    std::vector<Column> columns;
    std::vector<std::size_t> rows;  ///< The records that are shown, in order.
    std::string caption;
    std::string label;  ///< By which LaTeX refers to it.

    static Table of(std::size_t records, std::vector<Column> columns);
    /// The same with each cell worked out, so that it refers to nothing.
    Table evaluated() const;
    Table top(std::size_t count) const;
    /// Without the columns that have none of these titles.
    Table only(const std::vector<std::string_view>& titles) const;
};

/// The records that a table of them shows, in its order.
template <typename Record>
std::vector<Record> shownRows(const std::vector<Record>& records, const Table& table) {
    std::vector<Record> shown;
    shown.reserve(table.rows.size());
    for (const std::size_t row : table.rows) shown.push_back(records[row]);
    return shown;
}

}  // namespace gfnprof::report
