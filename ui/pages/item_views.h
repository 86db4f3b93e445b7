#pragma once

// Tables and trees that draw bars and colour dots, and copy rows with Ctrl+C.

#include <QLineEdit>
#include <QSortFilterProxyModel>
#include <QTableView>
#include <QTreeView>

#include "models/table_model.h"

namespace gfnprof::ui {

class CellDelegate;

/// Sorts and filters its model.
class TableView : public QTableView {
public:
    TableView(QAbstractItemModel& source, const QString& name, QWidget* parent = nullptr);

    /// Made here, and placed by the caller.
    QLineEdit* filterField() const { return filter_; }
    QSortFilterProxyModel* proxy() const { return proxy_; }
    void setBarSlot(int slot);

private:
    QLineEdit* filter_;
    QSortFilterProxyModel* proxy_;
    CellDelegate* delegate_;
};

/// A report's table, whose columns of text share the room that the numbers leave.
class ReportView : public TableView {
public:
    explicit ReportView(const QString& name, QWidget* parent = nullptr);

    /// It stays sorted by the column of the same title, or else is in the table's order.
    void setTable(report::Table table);
    /// Otherwise only those of `report::mainColumns`.
    void showAllColumns(bool all);
    /// The height at which it needs no scrolling.
    int heightOfRows() const;
    /// As it is sorted and filtered.
    report::Table shownTable() const;

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    ReportView(TableModel* model, const QString& name, QWidget* parent);
    void fitColumns();

    TableModel* model_;
    bool allColumns_ = false;
};

class TreeView : public QTreeView {
public:
    TreeView(QAbstractItemModel& model, const QString& name, QWidget* parent = nullptr);
    void setBarSlot(int slot);

private:
    CellDelegate* delegate_;
};

}  // namespace gfnprof::ui
