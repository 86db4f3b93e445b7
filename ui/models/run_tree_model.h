#pragma once

#include <QAbstractItemModel>

#include "models/ticks.h"

namespace gfnprof::ui {

struct StoreNews;

/// The tree of sweeps, cases and repeats. The ticked runs are the selection that all pages follow.
class RunTreeModel : public QAbstractItemModel {
    Q_OBJECT

public:
    using QAbstractItemModel::QAbstractItemModel;

    void take(StoreNews news);
    const RunTree& tree() const { return *tree_; }
    const RunNode& nodeAt(const QModelIndex& index) const;
    /// The oldest comes first. They follow the ticks once the store has loaded the runs.
    const ShownRuns& ticked() const { return ticked_; }

    const Ticks& ticks() const { return ticks_; }
    void tickOnly(const std::vector<std::string>& ids);
    void tickAlso(const std::vector<std::string>& ids);
    void untickAll() { tickOnly({}); }
    void setOwnSweepRuns(bool runs) { ticks_.setOwnSweepRuns(runs); }
    /// Says whether the user is watching runs come in, and is not reading those that are ticked.
    void setWatching(bool isWatching) { isWatching_ = isWatching; }
    void setSearch(const QString& search);

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& /*parent*/ = {}) const override { return RunNode::ColumnCount; }
    QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

Q_SIGNALS:
    void ticksChanged();
    void orderChanged(const gfnprof::ui::TreeOrder& order);
    void treeChanged();
    /// `ticked()` has other runs, or they are compared in another way.
    void selectionChanged();
    /// A ticked run has more to show.
    void tickedRunGrew();

private:
    void setTree(std::shared_ptr<const RunTree> tree);
    void announceTicks();
    Qt::CheckState checkStateOf(const RunNode& node) const;
    int slotOf(const RunNode& node) const;

    std::shared_ptr<const RunTree> tree_ = std::make_shared<const RunTree>();
    TreeOrder order_;
    Ticks ticks_;
    bool isWatching_ = true;
    ShownRuns ticked_;
    std::unordered_map<std::string, int> slotOfRun_;
};

}  // namespace gfnprof::ui
