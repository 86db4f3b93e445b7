#pragma once

#include <QAbstractItemModel>
#include <memory>

#include "report/table.h"
#include "trace/call_tree.h"

namespace gfnprof::ui {

using SharedCallTree = std::shared_ptr<const std::vector<trace::CallNode>>;

class CallTreeModel : public QAbstractItemModel {
    Q_OBJECT

public:
    using QAbstractItemModel::QAbstractItemModel;

    /// Null for none.
    void setTree(SharedCallTree tree, double steps);

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    const trace::CallNode& nodeAt(const QModelIndex& index) const;

    SharedCallTree tree_;
    std::vector<int> rows_;  ///< Of each node, under its parent.
    std::vector<report::Column> columns_;
};

}  // namespace gfnprof::ui
