#include "models/call_tree_model.h"

#include <utility>

#include "models/table_model.h"

namespace gfnprof::ui {
namespace {

std::vector<report::Column> callColumns(const SharedCallTree& tree, double steps) {
    using report::Column;
    using trace::CallNode;
    const auto scaled = [tree](double CallNode::* field, double unit) {
        return [tree, field, unit](std::size_t node) { return (*tree)[node].*field / unit; };
    };
    const std::string per = steps > 0 ? "/step" : "";
    const double count = steps > 0 ? steps : 1;
    const double percent = tree->front().totalUs / 100;
    const std::string time = trace::isSampled(*tree) ? "Wall time" : "CPU time";
    std::vector<Column> columns{
        Column::ofText("Call", "Calls of one name on the same path are one row",
                       [tree](std::size_t node) { return (*tree)[node].name; }),
        Column::ofShares("Total %", time + " with what it calls, as a share of all",
                         scaled(&CallNode::totalUs, percent)),
        Column::ofNumbers("Total ms" + per, time + " with what it calls", scaled(&CallNode::totalUs, 1000 * count)),
        Column::ofShares("Self %", time + " without the calls below it here, as a share of all",
                         scaled(&CallNode::selfUs, percent)),
        Column::ofNumbers("Self ms" + per, time + " without the calls below it here",
                          scaled(&CallNode::selfUs, 1000 * count))};
    if (!trace::isSampled(*tree)) {
        columns.push_back(Column::ofCounts("Calls" + per, "", [tree, count](std::size_t node) {
            return static_cast<double>((*tree)[node].calls) / count;
        }));
    }
    if (tree->front().deviceUs > 0) {
        columns.push_back(Column::ofNumbers("GPU ms" + per, "Time of the kernels that it or what it calls launched",
                                            scaled(&CallNode::deviceUs, 1000 * count)));
    }
    return columns;
}

}  // namespace

void CallTreeModel::setTree(SharedCallTree tree, double steps) {
    beginResetModel();
    tree_ = std::move(tree);
    columns_.clear();
    if (tree_) {
        columns_ = callColumns(tree_, steps);
        rows_.assign(tree_->size(), 0);
        for (const trace::CallNode& node : *tree_) {
            for (int row = 0; const std::size_t child : node.children) rows_[child] = row++;
        }
    }
    endResetModel();
}

const trace::CallNode& CallTreeModel::nodeAt(const QModelIndex& index) const {
    return (*tree_)[index.isValid() ? index.internalId() : 0];
}

QModelIndex CallTreeModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent) ? createIndex(row, column, quintptr{nodeAt(parent).children[row]})
                                         : QModelIndex();
}

QModelIndex CallTreeModel::parent(const QModelIndex& child) const {
    const std::size_t node = child.isValid() ? nodeAt(child).parent : 0;
    return node == 0 ? QModelIndex() : createIndex(rows_[node], 0, quintptr{node});
}

int CallTreeModel::rowCount(const QModelIndex& parent) const {
    return !tree_ || parent.column() > 0 ? 0 : static_cast<int>(nodeAt(parent).children.size());
}

int CallTreeModel::columnCount(const QModelIndex& /*parent*/) const {
    return static_cast<int>(columns_.size());
}

QVariant CallTreeModel::data(const QModelIndex& index, int role) const {
    return index.isValid() ? cellData(columns_[index.column()], index.internalId(), role) : QVariant();
}

QVariant CallTreeModel::headerData(int section, Qt::Orientation orientation, int role) const {
    return titleData(columns_, section, orientation, role);
}

}  // namespace gfnprof::ui
