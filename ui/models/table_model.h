#pragma once

#include <QAbstractTableModel>

#include "report/table.h"

namespace gfnprof::ui {

/// The data of one cell or title, for any model whose columns are a report's.
QVariant cellData(const report::Column& column, std::size_t record, int role);
QVariant titleData(const std::vector<report::Column>& columns, int section, Qt::Orientation orientation, int role);

class TableModel : public QAbstractTableModel {
    Q_OBJECT

public:
    using QAbstractTableModel::QAbstractTableModel;

    void setTable(report::Table table);
    const report::Table& table() const { return table_; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    report::Table table_;
};

}  // namespace gfnprof::ui
