#include "report/table.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>

#include "base/text.h"

namespace gfnprof::report {

Column Column::ofText(std::string title, std::string help, std::function<std::string(std::size_t)> text) {
    return {std::move(title), std::move(help), std::move(text)};
}

Column Column::ofWords(std::string title, std::string help, std::function<std::string(std::size_t)> text) {
    return {.title = std::move(title), .help = std::move(help), .text = std::move(text), .isWord = true};
}

Column Column::ofNumbers(std::string title, std::string help, std::function<double(std::size_t)> value) {
    auto shown = [value](std::size_t record) { return text::significant(value(record)); };
    return {std::move(title), std::move(help), std::move(shown), std::move(value)};
}

Column Column::ofCounts(std::string title, std::string help, std::function<double(std::size_t)> value) {
    auto shown = [value](std::size_t record) { return text::meanCount(value(record)); };
    return {std::move(title), std::move(help), std::move(shown), std::move(value)};
}

Column Column::ofShares(std::string title, std::string help, std::function<double(std::size_t)> percent) {
    auto shown = [percent](std::size_t record) { return text::fixed(percent(record), 1); };
    return {std::move(title), std::move(help), std::move(shown), std::move(percent), true};
}

Table Table::of(std::size_t records, std::vector<Column> columns) {
    Table table{std::move(columns), std::vector<std::size_t>(records)};
    std::iota(table.rows.begin(), table.rows.end(), std::size_t{0});
    return table;
}

Table Table::evaluated() const {
    const auto keep = [this]<typename Cell>(std::function<Cell(std::size_t)>& cellAt) {
        if (!cellAt) return;
        const auto cells = std::make_shared<std::vector<Cell>>();
        for (const std::size_t record : rows) cells->push_back(cellAt(record));
        cellAt = [cells](std::size_t row) -> Cell { return (*cells)[row]; };
    };
    Table table = *this;
    std::iota(table.rows.begin(), table.rows.end(), std::size_t{0});
    for (Column& column : table.columns) {
        keep(column.text);
        keep(column.value);
        keep(column.isBest);
        keep(column.tone);
    }
    return table;
}

Table Table::top(std::size_t count) const {
    Table table = *this;
    table.rows.resize(std::min(count, rows.size()));
    return table;
}

Table Table::only(const std::vector<std::string_view>& titles) const {
    Table table = *this;
    std::erase_if(table.columns, [&](const Column& column) { return std::ranges::count(titles, column.title) == 0; });
    return table;
}

}  // namespace gfnprof::report
