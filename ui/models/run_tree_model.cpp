#include "models/run_tree_model.h"

#include <algorithm>
#include <utility>

#include "models/run_store.h"

namespace gfnprof::ui {
namespace {

constexpr std::array<std::pair<const char*, const char*>, RunNode::ColumnCount> kHeaders{{
    {"Sweep, case, repeat", "Tick what is to be shown on every page"},
    {"Status", "How it ended, and why"},
    {"Median ms", "Of a timed iteration, joined over the finished repeats"},
    {"Against its baseline", "Within its own sweep, whatever is ticked"},
    {"Options", "Its tags, and the options that are not at their defaults"},
    {"Started", "In local time"},
}};

/// The rows of an item's sweep, case and repeat, as far as it has them.
using Path = QVarLengthArray<int, 3>;
constexpr int kRowBits = 32;

/// An index has the rows above it in its id, each counted from 1.
Path pathOf(const QModelIndex& index) {
    Path path;
    for (quintptr above = index.internalId(); above != 0; above >>= kRowBits)
        path.push_back(static_cast<int>(above & 0xFFFF'FFFFU) - 1);
    path.push_back(index.row());
    return path;
}

quintptr idBelow(std::span<const int> rows) {
    quintptr id = 0;
    for (std::size_t depth = 0; depth < rows.size(); ++depth)
        id |= static_cast<quintptr>(rows[depth] + 1) << (kRowBits * depth);
    return id;
}

/// Gives the path of the same item in another tree, or an empty one if it is not there.
Path pathIn(const RunTree& tree, const std::unordered_map<std::string_view, int>& rowOfSweep, const RunTree& old,
            Path path) {
    const RunNode* before = old.sweeps[path[0]].get();
    if (!rowOfSweep.contains(before->key)) return {};
    path[0] = rowOfSweep.at(before->key);
    const RunNode* now = tree.sweeps[path[0]].get();
    for (int& row : std::span(path).subspan(1)) {
        before = &before->children[row];
        if (row >= std::ssize(now->children) || now->children[row].key != before->key)
            row =
                static_cast<int>(std::ranges::find(now->children, before->key, &RunNode::key) - now->children.begin());
        if (row == std::ssize(now->children)) return {};
        now = &now->children[row];
    }
    return path;
}

QVariant alignmentOf(int column) {
    const bool isNumber = column == RunNode::MedianMs || column == RunNode::Verdict;
    return ((isNumber ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter).toInt();
}

}  // namespace

void RunTreeModel::take(StoreNews news) {
    if (news.tree) setTree(std::move(news.tree));
    ticks_.forget(news.removed);
    ticks_.arrive(news.arrivals, *tree_, isWatching_);
    if (!news.removed.empty() || !news.arrivals.empty()) announceTicks();
    if (news.ticked) {
        ticked_ = std::move(*news.ticked);
        slotOfRun_.clear();
        for (const ShownRun& shown : ticked_) slotOfRun_[shown.run->id] = shown.slot;
        Q_EMIT selectionChanged();
    } else if (news.tickedHaveGrown) {
        Q_EMIT tickedRunGrew();
    }
}

void RunTreeModel::setTree(std::shared_ptr<const RunTree> tree) {
    Q_EMIT layoutAboutToBeChanged();
    const std::shared_ptr<const RunTree> old = std::exchange(tree_, std::move(tree));
    std::unordered_map<std::string_view, int> rowOfSweep;
    for (int row = 0; const SharedNode& sweep : tree_->sweeps) rowOfSweep[sweep->key] = row++;
    const QModelIndexList before = persistentIndexList();
    QModelIndexList after;
    for (const QModelIndex& index : before) {
        const Path path = pathIn(*tree_, rowOfSweep, *old, pathOf(index));
        after << (path.empty()
                      ? QModelIndex()
                      : createIndex(path.back(), index.column(), idBelow(std::span(path).first(path.size() - 1))));
    }
    changePersistentIndexList(before, after);
    Q_EMIT layoutChanged();
    Q_EMIT treeChanged();
}

const RunNode& RunTreeModel::nodeAt(const QModelIndex& index) const {
    const Path path = pathOf(index);
    const RunNode* node = tree_->sweeps.at(path[0]).get();
    for (const int row : std::span(path).subspan(1)) node = &node->children.at(row);
    return *node;
}

void RunTreeModel::tickOnly(const std::vector<std::string>& ids) {
    ticks_.setOnly(ids, *tree_);
    announceTicks();
}

void RunTreeModel::tickAlso(const std::vector<std::string>& ids) {
    ticks_.set(ids, true, *tree_);
    announceTicks();
}

void RunTreeModel::announceTicks() {
    // A view repaints all its rows for a range, those of the children too.
    if (rowCount() > 0) Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, RunNode::State), {Qt::CheckStateRole});
    Q_EMIT ticksChanged();
}

void RunTreeModel::setSearch(const QString& search) {
    order_.search = search;
    Q_EMIT orderChanged(order_);
}

void RunTreeModel::sort(int column, Qt::SortOrder order) {
    order_.column = column < 0 ? RunNode::Started : column;
    order_.isDescending = order == Qt::DescendingOrder;
    Q_EMIT orderChanged(order_);
}

QModelIndex RunTreeModel::index(int row, int column, const QModelIndex& parent) const {
    if (!hasIndex(row, column, parent)) return {};
    const Path above = parent.isValid() ? pathOf(parent) : Path();
    return createIndex(row, column, idBelow(above));
}

QModelIndex RunTreeModel::parent(const QModelIndex& child) const {
    if (!child.isValid() || child.internalId() == 0) return {};
    const Path path = pathOf(child);
    return createIndex(path[path.size() - 2], 0, idBelow(std::span(path).first(path.size() - 2)));
}

int RunTreeModel::rowCount(const QModelIndex& parent) const {
    if (!parent.isValid()) return static_cast<int>(tree_->sweeps.size());
    return parent.column() == 0 ? static_cast<int>(nodeAt(parent).children.size()) : 0;
}

Qt::CheckState RunTreeModel::checkStateOf(const RunNode& node) const {
    const auto ticked =
        std::ranges::count_if(node.runs.runs, [this](const auto& run) { return ticks_.ids().contains(run->id); });
    if (ticked == 0) return Qt::Unchecked;
    return ticked == std::ssize(node.runs.runs) ? Qt::Checked : Qt::PartiallyChecked;
}

int RunTreeModel::slotOf(const RunNode& node) const {
    for (const auto& run : node.runs.runs) {
        if (const auto found = slotOfRun_.find(run->id); found != slotOfRun_.end()) return found->second;
    }
    return -1;
}

QVariant RunTreeModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const RunNode& node = nodeAt(index);
    const int column = index.column();
    if (role == Qt::DisplayRole) return node.cells.at(column);
    if (role == SortRole) return column == RunNode::MedianMs ? QVariant(node.medianMs) : node.cells.at(column);
    if (role == Qt::TextAlignmentRole) return alignmentOf(column);
    if (role == Qt::ToolTipRole)
        return plainToolTip(column == RunNode::Verdict ? node.verdictHelp : node.cells.at(column));
    if (role == ToneRole && column == RunNode::Verdict) return node.tone;
    if (role == Qt::CheckStateRole && column == RunNode::Name) return checkStateOf(node);
    if (role == SlotRole && column == RunNode::Name && pathOf(index).size() == 2) return slotOf(node);
    return {};
}

bool RunTreeModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    if (!index.isValid() || role != Qt::CheckStateRole || index.column() != RunNode::Name) return false;
    ticks_.set(nodeAt(index).runs.ids(), value.toInt() != Qt::Unchecked, *tree_);
    announceTicks();
    return true;
}

Qt::ItemFlags RunTreeModel::flags(const QModelIndex& index) const {
    return QAbstractItemModel::flags(index) |
           (index.column() == RunNode::Name ? Qt::ItemIsUserCheckable : Qt::NoItemFlags);
}

QVariant RunTreeModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= RunNode::ColumnCount) return {};
    const auto& [title, help] = kHeaders.at(section);
    if (role == Qt::DisplayRole) return qt(title);
    if (role == Qt::ToolTipRole) return qt(help);
    return role == Qt::TextAlignmentRole ? alignmentOf(section) : QVariant();
}

}  // namespace gfnprof::ui
