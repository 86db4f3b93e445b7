#include "models/run_list_model.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "models/run_cells.h"
#include "report/labels.h"

namespace gfnprof::ui {

void RunListModel::add(std::vector<Run> runs, bool ticked) {
    if (runs.empty()) return;
    std::vector<Entry> fresh;
    std::vector<std::size_t> rows;
    std::vector<std::shared_ptr<Run>> replaced;  // The pages point to these until they are told of the change.
    for (Run& run : runs) {
        const std::size_t row = rows.emplace_back(rowOf_.emplace(run.id, entries_.size() + fresh.size()).first->second);
        if (row == entries_.size() + fresh.size()) fresh.emplace_back();
        Entry& entry = row < entries_.size() ? entries_[row] : fresh[row - entries_.size()];
        if (entry.ticked && run.brief) Q_EMIT detailsNeeded(qt(run.id));
        const auto& old = replaced.emplace_back(std::exchange(entry.run, std::make_shared<Run>(std::move(run))));
        const QModelIndex time = index(static_cast<int>(row), Time);
        if (time.isValid() && old->started != entry.run->started) Q_EMIT dataChanged(time, time);
    }
    if (!fresh.empty()) {
        beginInsertRows({}, rowCount(), rowCount() + static_cast<int>(fresh.size()) - 1);
        std::ranges::move(fresh, std::back_inserter(entries_));
        endInsertRows();
    }
    if (ticked) tick(rows);
    allChanged();
}

void RunListModel::grow(const std::string& id, std::span<const Event> events) {
    if (!rowOf_.contains(id) || entries_[rowOf_.at(id)].run->status != Status::Running) return;
    Entry& entry = entries_[rowOf_.at(id)];
    for (const Event& event : events) entry.run->apply(event);
    entry.stale = entry.run->status == Status::Running;
    if (entry.run->status == Status::Skipped) entry.ticked = false;
    const auto describes = [](const Event& event) { return std::holds_alternative<Described>(event); };
    const bool isDescribed = std::ranges::any_of(events, describes);
    // It may have turned out to be a repeat of another case, or not to be one.
    if (isDescribed && std::exchange(entry.ticked, false)) tick({rowOf_.at(id)});
    if (!entry.stale || isDescribed) {
        allChanged();
    } else if (entry.ticked) {
        Q_EMIT tickedRunGrew();
    }
}

void RunListModel::summarizeLive() {
    for (int row = 0; row < rowCount(); ++row) {
        Entry& entry = entries_[static_cast<std::size_t>(row)];
        if (!std::exchange(entry.stale, false)) continue;
        entry.run->summarize();
        entry.speedup.reset();
        Q_EMIT dataChanged(index(row, MedianMs), index(row, Transitions));
        if (entry.ticked) Q_EMIT tickedRunGrew();
    }
}

void RunListModel::tick(const std::vector<std::size_t>& rows) {
    std::set<int> taken;
    std::map<std::string, int> slotOfCase;
    for (const Entry& entry : entries_) {
        if (!entry.ticked) continue;
        taken.insert(entry.slot);
        slotOfCase[entry.run->caseKey()] = entry.slot;
    }
    for (int firstFree = 0; const std::size_t row : rows) {
        Entry& entry = entries_[row];
        if (std::exchange(entry.ticked, true)) continue;
        while (taken.contains(firstFree)) ++firstFree;
        // Repeats share a colour. Otherwise a run keeps the one that it had, unless another has taken it meanwhile.
        const int own = entry.slot < 0 || taken.contains(entry.slot) ? firstFree : entry.slot;
        entry.slot = slotOfCase.try_emplace(entry.run->caseKey(), own).first->second;
        taken.insert(entry.slot);
        if (entry.run->brief) Q_EMIT detailsNeeded(qt(entry.run->id));
    }
}

void RunListModel::tickOnly(const std::vector<std::string>& ids) {
    for (Entry& entry : entries_) entry.ticked = false;
    tickAlso(ids);
}

void RunListModel::tickAlso(const std::vector<std::string>& ids) {
    std::vector<std::size_t> rows;
    for (const Run* run : find(ids)) rows.push_back(rowOf_.at(run->id));
    tick(rows);
    tickingChanged();
}

void RunListModel::tickArrival(const std::string& id, int mostTicked) {
    const Entry* entry = rowOf_.contains(id) ? &entries_[rowOf_.at(id)] : nullptr;
    if (entry == nullptr || entry->ticked || entry->run->status == Status::Skipped) return;
    const bool isRepeat = entry->run->settings.get(opt::repeat).value_or(0) > 0;
    const auto counts = [](const Entry& other) {
        return other.ticked && other.run->settings.get(opt::repeat).value_or(0) == 0;
    };
    if (!isRepeat && std::ranges::count_if(entries_, counts) >= mostTicked) untickAll();
    tickAlso({id});
}

void RunListModel::tickSweepOf(int row) {
    const std::string sweep = runAt(row).settings.textOr(opt::sweep, runAt(row).id);
    std::vector<std::string> ids;
    for (const Entry& entry : entries_) {
        if (entry.run->settings.textOr(opt::sweep, entry.run->id) == sweep) ids.push_back(entry.run->id);
    }
    tickOnly(ids);
}

void RunListModel::remove(const std::vector<std::string>& ids) {
    if (ids.empty()) return;
    const std::set<std::string> gone(ids.begin(), ids.end());
    // The pages must let go of the runs before those end.
    for (Entry& entry : entries_) entry.ticked = entry.ticked && !gone.contains(entry.run->id);
    tickingChanged();
    beginResetModel();
    std::erase_if(entries_, [&](const Entry& entry) { return gone.contains(entry.run->id); });
    rowOf_.clear();
    for (std::size_t row = 0; row < entries_.size(); ++row) rowOf_[entries_[row].run->id] = row;
    eager_.reset();
    endResetModel();
    allChanged();
}

void RunListModel::setNotes(const std::string& id, const Notes& notes) {
    if (!rowOf_.contains(id)) return;
    Entry& entry = entries_[rowOf_.at(id)];
    // A snapshot may be in use on another thread.
    const std::shared_ptr<Run> old = std::exchange(entry.run, std::make_shared<Run>(*entry.run));
    entry.run->notes = notes;
    allChanged();
}

void RunListModel::tickingChanged() {
    ticked_.reset();
    Q_EMIT selectionChanged();
    if (rowCount() > 0) Q_EMIT dataChanged(index(0, Name), index(rowCount() - 1, Name), {Qt::CheckStateRole, SlotRole});
}

void RunListModel::allChanged() {
    eager_.reset();
    for (const Entry& entry : entries_) {
        entry.speedup.reset();
        entry.searchText.clear();
    }
    tickingChanged();
    // Without the time, by which a long list would be sorted again.
    if (rowCount() > 0) Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, Transitions));
}

ShownRuns RunListModel::ticked() const {
    if (ticked_) return *ticked_;
    std::vector<const Run*> runs;
    for (const Entry& entry : entries_) {
        if (entry.ticked && !entry.run->brief) runs.push_back(entry.run.get());
    }
    std::ranges::stable_sort(runs, {}, &Run::started);
    ShownRuns& shown = ticked_.emplace(showInOrder(runs));
    for (ShownRun& each : shown) each.slot = entries_[rowOf_.at(each.run->id)].slot;
    return shown;
}

bool RunListModel::hasTicked() const {
    return std::ranges::any_of(entries_, [](const Entry& entry) { return entry.ticked && !entry.run->brief; });
}

RunSnapshot RunListModel::snapshot(bool withRunning) const {
    RunSnapshot taken;
    for (const ShownRun& shown : ticked()) {
        const Entry& entry = entries_[rowOf_.at(shown.run->id)];
        const bool isGrowing = entry.run->status == Status::Running;
        if (isGrowing && !withRunning) continue;
        if (isGrowing) entry.run->summarize();
        taken.runs.push_back(isGrowing ? std::make_shared<Run>(*shown.run) : entry.run);
    }
    return taken;
}

std::vector<const Run*> RunListModel::find(const std::vector<std::string>& ids) const {
    std::vector<const Run*> runs;
    for (const std::string& id : ids) {
        if (const auto row = rowOf_.find(id); row != rowOf_.end()) runs.push_back(entries_[row->second].run.get());
    }
    return runs;
}

std::optional<VersusEager> RunListModel::versusEagerOf(const Run& run) const {
    if (!eager_) {
        std::vector<const Run*> all(entries_.size());
        std::ranges::transform(entries_, all.begin(), [](const Entry& entry) { return entry.run.get(); });
        eager_.emplace(all);
    }
    return eager_->versus(run);
}

int RunListModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(entries_.size());
}

int RunListModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant RunListModel::sortKey(const Entry& entry, int column) const {
    if (column != Speedup) return runCellKey(*entry.run, column);
    if (!entry.speedup) entry.speedup = versusEagerOf(*entry.run).value_or(VersusEager{}).speedup.value;
    return *entry.speedup;
}

QVariant RunListModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const Entry& entry = entries_[static_cast<std::size_t>(index.row())];
    const int column = index.column();
    if (role == Qt::TextAlignmentRole) return runAlignment(column);
    if (role == Qt::ToolTipRole) return describeRun(*entry.run);
    if (role == Qt::CheckStateRole && column == Name) return entry.ticked ? Qt::Checked : Qt::Unchecked;
    if (role == SlotRole && column == Name) return entry.ticked ? entry.slot : -1;
    if (role == SearchRole)
        return entry.searchText.isEmpty() ? entry.searchText = qt(searchText(*entry.run)) : entry.searchText;
    if (role != Qt::DisplayRole && role != SortRole) return {};
    return runCell(sortKey(entry, column), column, role);
}

bool RunListModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    if (!index.isValid() || role != Qt::CheckStateRole || index.column() != Name) return false;
    if (value.toInt() == Qt::Checked) {
        tick({static_cast<std::size_t>(index.row())});
    } else {
        entries_[static_cast<std::size_t>(index.row())].ticked = false;
    }
    tickingChanged();
    return true;
}

Qt::ItemFlags RunListModel::flags(const QModelIndex& index) const {
    return QAbstractTableModel::flags(index) | (index.column() == Name ? Qt::ItemIsUserCheckable : Qt::NoItemFlags);
}

QVariant RunListModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount) return {};
    return runHeading(section, role);
}

}  // namespace gfnprof::ui
