#pragma once

#include <QAbstractTableModel>
#include <memory>
#include <optional>
#include <unordered_map>

#include "compare/baseline.h"
#include "models/shown_run.h"

namespace gfnprof::ui {

/// Every run that the window knows. The ticked ones are the selection that all pages follow.
class RunListModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column : std::uint8_t { Name, Device, Options, State, MedianMs, Speedup, Transitions, Time, ColumnCount };
    using QAbstractTableModel::QAbstractTableModel;

    /// A run that is already listed is replaced.
    void add(std::vector<Run> runs, bool ticked);
    /// Applies further events of a listed run.
    void grow(const std::string& id, std::span<const Event> events);
    /// Renews the summaries of the runs that have grown, which takes time in proportion to their length.
    void summarizeLive();
    void remove(const std::vector<std::string>& ids);
    void setNotes(const std::string& id, const Notes& notes);
    void untickAll() { tickOnly({}); }
    void tickOnly(const std::vector<std::string>& ids);
    void tickAlso(const std::vector<std::string>& ids);
    /// Ticks a run that has just begun, unless it was skipped. If `mostTicked` cases are ticked already, a new case
    /// replaces them.
    void tickArrival(const std::string& id, int mostTicked);
    /// Ticks every run of the sweep that the given row belongs to, and no other.
    void tickSweepOf(int row);

    /// The oldest comes first. Brief runs are left out until they have been loaded.
    ShownRuns ticked() const;
    bool hasTicked() const;
    /// The same runs, as they are now.
    RunSnapshot snapshot(bool withRunning = true) const;
    const Run& runAt(int row) const { return *entries_.at(row).run; }
    std::vector<const Run*> find(const std::vector<std::string>& ids) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

Q_SIGNALS:
    /// Other runs are ticked, and pointers from `ticked()` are no longer valid.
    void selectionChanged();
    /// A ticked run has more to show.
    void tickedRunGrew();
    /// A ticked run is brief.
    void detailsNeeded(const QString& id);

private:
    struct Entry {
        std::shared_ptr<Run> run;
        bool ticked = false;
        bool stale = false;
        int slot = -1;
        mutable std::optional<double> speedup;
        mutable QString searchText;
    };

    void tick(const std::vector<std::size_t>& rows);

    void tickingChanged();
    void allChanged();
    std::optional<VersusEager> versusEagerOf(const Run& run) const;
    QVariant sortKey(const Entry& entry, int column) const;

    std::vector<Entry> entries_;
    std::unordered_map<std::string, std::size_t> rowOf_;

    mutable std::optional<EagerRuns> eager_;
    mutable std::optional<ShownRuns> ticked_;
};

}  // namespace gfnprof::ui
