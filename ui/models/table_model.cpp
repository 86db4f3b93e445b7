#include "models/table_model.h"

#include <cmath>
#include <limits>
#include <utility>

#include "models/shown_run.h"

namespace gfnprof::ui {
namespace {

QVariant alignmentOf(const report::Column& column) {
    return ((column.alignsRight() ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter).toInt();
}

}  // namespace

QVariant cellData(const report::Column& column, std::size_t record, int role) {
    if (role == Qt::TextAlignmentRole) return alignmentOf(column);
    const auto tone = [&] { return column.tone ? column.tone(record) : 0; };
    if (role == Qt::DisplayRole) return withTone(oneLine(column.text(record)), tone());
    if (role == ToneRole) return tone();
    if (!column.isNumeric()) {
        if (role == Qt::ToolTipRole) return plainToolTip(qt(column.text(record)).left(2000).replace(" < ", "\n"));
        return role == SortRole ? qt(column.text(record)) : QVariant();
    }
    if (role == SortRole)
        return std::isnan(column.value(record)) ? std::numeric_limits<double>::lowest() : column.value(record);
    return role == BarRole && column.isShare ? column.value(record) / 100 : QVariant();
}

QVariant titleData(const std::vector<report::Column>& columns, int section, Qt::Orientation orientation, int role) {
    if (orientation != Qt::Horizontal || section < 0 || section >= std::ssize(columns)) return {};
    const report::Column& column = columns[static_cast<std::size_t>(section)];
    if (role == Qt::DisplayRole) return qt(column.title);
    if (role == Qt::ToolTipRole) return plainToolTip(qt(column.help));
    return role == Qt::TextAlignmentRole ? alignmentOf(column) : QVariant();
}

void TableModel::setTable(report::Table table) {
    beginResetModel();
    table_ = std::move(table);
    endResetModel();
}

int TableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(table_.rows.size());
}

int TableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(table_.columns.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    return cellData(table_.columns[index.column()], table_.rows[index.row()], role);
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    return titleData(table_.columns, section, orientation, role);
}

}  // namespace gfnprof::ui
