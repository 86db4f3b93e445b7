#pragma once

#include <chrono>
#include <map>
#include <set>

#include "library/follower.h"
#include "models/run_tree.h"
#include "models/selection.h"
#include "models/ticks.h"
#include "report/search.h"

namespace gfnprof::ui {

/// What the UI thread has yet to hear from the store.
struct StoreNews {
    std::shared_ptr<const RunTree> tree;  ///< Is null if it is the same.
    std::optional<ShownRuns> ticked;      ///< Is empty if they are the same, apart from growing.
    bool tickedHaveGrown = false;
    std::vector<Arrival> arrivals;
    std::vector<std::string> removed;
    std::vector<std::string> problems;
};

/// Has every run that the window knows, and does all the work that grows with their number or their length. It is used
/// by one thread, which is not that of the UI.
class RunStore {
public:
    explicit RunStore(const Library& library) : library_(library), follower_(library) {}

    /// Takes what has happened in the library.
    void poll();
    /// Says that a run is of the window's own sweep.
    void expect(const std::string& id);
    /// Takes the engine's record of such a run at its end. The library lacks a test run, and what a full disk refused.
    void conclude(Run run);
    /// Lists the runs of a file, and gives their ids.
    std::vector<std::string> open(std::vector<Run> runs);
    void remove(const std::vector<std::string>& ids);
    void setNotes(const std::string& id, const Notes& notes);

    void setOrder(TreeOrder order);
    void setTicked(std::unordered_set<std::string> ids);
    void setOptions(compare::Options options);

    /// Loads the ticked runs that are only listed so far. It is valid until another function is called.
    Selection& selection();
    StoreNews takeNews();

private:
    struct Entry {
        /// It changes only while it is running.
        std::shared_ptr<Run> run;
        /// Is the same once the run has ended, and before that a copy without iterations.
        std::shared_ptr<const Run> frozen;
        std::string sweep;
        std::optional<SearchWords> words;
    };
    struct Sweep {
        std::set<std::string> ids;
        std::string name;
        bool hasVerdicts = false;
        SharedNode node;  ///< Is null if it must be made anew.
    };
    using Clock = std::chrono::steady_clock;

    void add(Run run);
    void grow(const std::string& id, std::vector<Event> events);
    void summarizeGrown();
    /// Renews all that the UI is shown of the run, but not the selection.
    void freeze(Entry& entry);
    void changed(Entry& entry);
    void leaveSweep(const Entry& entry);
    RunSnapshot oldestFirst(const auto& ids, bool frozen) const;
    std::shared_ptr<const RunTree> makeTree();
    std::unordered_set<const Run*> runsFound();
    ShownRuns showTicked();

    Library library_;
    LibraryFollower follower_;
    std::string openedAt_ = timestamp();
    std::unordered_map<std::string, Entry> entries_;
    std::map<std::string, Sweep> sweeps_;
    std::set<std::string> ownRuns_;
    std::set<std::string> grown_;
    Clock::time_point nextSummaryAt_;
    Clock::duration treeCost_{};

    TreeOrder order_;
    std::unordered_set<std::string> ticked_;
    compare::Options options_{.prefersEager = true};
    std::optional<Selection> selection_;
    std::uint64_t revision_ = 0;

    StoreNews news_;
    bool treeIsStale_ = true;
    bool hasMadeTree_ = false;
    std::uint64_t shownRevision_ = 0;
};

}  // namespace gfnprof::ui
