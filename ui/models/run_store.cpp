#include "models/run_store.h"

#include <algorithm>
#include <utility>

#include "library/curation.h"
#include "report/labels.h"
#include "report/sweep_names.h"

namespace gfnprof::ui {
namespace {

constexpr std::size_t kNewestRuns = 300;
constexpr std::size_t kManyRuns = 400;

std::shared_ptr<const Run> copyWithoutIterations(Run& run) {
    Series warmup = std::exchange(run.warmup, {});
    Series timed = std::exchange(run.timed, {});
    auto copy = std::make_shared<const Run>(run);
    run.warmup = std::move(warmup);
    run.timed = std::move(timed);
    return copy;
}

/// A child process says only later which case it is of. Until then, a further repeat would pass for a new case.
bool isRepeatSettingUp(const Run& run) {
    return run.status == Status::Running && run.iterationsMade() == 0 && run.settings.get(opt::repeat) > 0;
}

bool isOlder(const std::shared_ptr<const Run>& first, const std::shared_ptr<const Run>& second) {
    return std::tie(first->started, first->id) < std::tie(second->started, second->id);
}

/// Any other event only adds to a chart.
bool changesSelection(const Event& event) {
    return std::holds_alternative<Described>(event) || std::holds_alternative<Profile>(event) ||
           std::holds_alternative<Resumed>(event) || std::holds_alternative<Finished>(event);
}

}  // namespace

void RunStore::poll() {
    LibraryNews news = follower_.poll();
    remove(news.removed);
    for (Run& run : news.runs) {
        // A short run can be over by the time that it is noticed.
        const bool isRecent = run.started > openedAt_ || std::ranges::count(news.renewed, run.id) > 0;
        if (run.status == Status::Running || isRecent)
            news_.arrivals.push_back({run.id, sweepKey(run), ownRuns_.contains(run.id)});
        add(std::move(run));
    }
    for (LibraryNews::Growth& growth : news.growth) grow(growth.id, std::move(growth.events));
    for (const auto& [id, notes] : news.notes) setNotes(id, notes);
    std::ranges::move(news.problems, std::back_inserter(news_.problems));
    if (Clock::now() >= nextSummaryAt_) summarizeGrown();
}

void RunStore::expect(const std::string& id) {
    ownRuns_.insert(id);
    if (entries_.contains(id)) news_.arrivals.push_back({id, entries_.at(id).sweep, true});
}

void RunStore::conclude(Run run) {
    if (ownRuns_.erase(run.id) > 0 && !entries_.contains(run.id))
        news_.arrivals.push_back({run.id, sweepKey(run), true});
    if (follower_.expectsGrowth(run.id)) return;
    try {
        run.notes = readNotes(library_, run.id);
    } catch (const FileError&) {  // NOLINT(bugprone-empty-catch): the follower reports notes that are damaged
    }
    add(std::move(run));
}

std::vector<std::string> RunStore::open(std::vector<Run> runs) {
    const auto listedAs = [this](const Run& run) {
        return entries_.contains(run.id) ? entries_.at(run.id).run.get() : nullptr;
    };
    renameClashing(runs,
                   [&](const Run& run) { return listedAs(run) != nullptr && listedAs(run)->started != run.started; });
    std::vector<std::string> ids;
    for (Run& run : runs) {
        ids.push_back(run.id);
        const Run* listed = listedAs(run);
        // The library's run is as new as any export of it, unless its journal could not be written to the end.
        const bool isKnown =
            listed != nullptr && (library_.contains(run.id) ? listed->status == Status::Running ||
                                                                  listed->summary.iterations >= run.summary.iterations
                                                            : run.brief);
        if (!isKnown) add(std::move(run));
    }
    return ids;
}

void RunStore::add(Run run) {
    Entry& entry = entries_[run.id];
    entry.run = std::make_shared<Run>(std::move(run));
    changed(entry);
}

void RunStore::grow(const std::string& id, std::vector<Event> events) {
    if (!entries_.contains(id) || entries_.at(id).run->status != Status::Running) return;
    Entry& entry = entries_.at(id);
    const bool isChanged = entry.run->iterationsMade() == 0 || std::ranges::any_of(events, changesSelection);
    for (Event& event : events) entry.run->apply(std::move(event));
    grown_.insert(id);
    if (isChanged) changed(entry);
    news_.tickedHaveGrown = news_.tickedHaveGrown || ticked_.contains(id);
}

void RunStore::summarizeGrown() {
    const Clock::time_point start = Clock::now();
    for (const std::string& id : std::exchange(grown_, {})) {
        if (!entries_.contains(id) || entries_.at(id).run->status != Status::Running) continue;
        entries_.at(id).run->summarize();
        freeze(entries_.at(id));
        news_.tickedHaveGrown = news_.tickedHaveGrown || ticked_.contains(id);
    }
    // This thread shares caches, and maybe a core, with the run that is being timed.
    using namespace std::chrono_literals;
    nextSummaryAt_ = start + std::clamp<Clock::duration>(50 * (Clock::now() - start + treeCost_), 200ms,
                                                         std::max<Clock::duration>(1s, 10 * treeCost_));
}

void RunStore::remove(const std::vector<std::string>& ids) {
    for (const std::string& id : ids) {
        if (!entries_.contains(id)) continue;
        leaveSweep(entries_.at(id));
        entries_.erase(id);
        if (ticked_.erase(id) > 0) selection_.reset();
        news_.removed.push_back(id);
    }
}

void RunStore::setNotes(const std::string& id, const Notes& notes) {
    if (!entries_.contains(id)) return;
    Run run = *entries_.at(id).run;  // Another thread may be reading the old one.
    run.notes = notes;
    add(std::move(run));
}

void RunStore::leaveSweep(const Entry& entry) {
    treeIsStale_ = true;
    const auto sweep = sweeps_.find(entry.sweep);
    if (sweep == sweeps_.end()) return;
    sweep->second.ids.erase(entry.run->id);
    sweep->second.node.reset();
    if (sweep->second.ids.empty()) sweeps_.erase(sweep);
}

void RunStore::freeze(Entry& entry) {
    leaveSweep(entry);
    entry.frozen = entry.run->status == Status::Running ? copyWithoutIterations(*entry.run) : entry.run;
    entry.sweep = sweepKey(*entry.run);
    if (isRepeatSettingUp(*entry.run)) return;
    sweeps_[entry.sweep].ids.insert(entry.run->id);
    sweeps_[entry.sweep].node.reset();
}

void RunStore::changed(Entry& entry) {
    freeze(entry);
    entry.words.reset();
    if (ticked_.contains(entry.run->id)) selection_.reset();
}

void RunStore::setOrder(TreeOrder order) {
    order_ = std::move(order);
    treeIsStale_ = true;
}

void RunStore::setTicked(std::unordered_set<std::string> ids) {
    if (ids != ticked_) selection_.reset();
    ticked_ = std::move(ids);
}

void RunStore::setOptions(compare::Options options) {
    if (options != options_) selection_.reset();
    options_ = std::move(options);
}

RunSnapshot RunStore::oldestFirst(const auto& ids, bool frozen) const {
    RunSnapshot all;
    for (const std::string& id : ids) {
        if (const auto entry = entries_.find(id); entry != entries_.end())
            all.runs.push_back(frozen ? entry->second.frozen : entry->second.run);
    }
    std::ranges::sort(all.runs, isOlder);
    return all;
}

Selection& RunStore::selection() {
    if (selection_) return *selection_;
    for (const std::string& id : ticked_) {
        if (!entries_.contains(id) || !entries_.at(id).run->brief) continue;
        // One that has been resumed meanwhile comes with the next poll.
        if (auto whole = library_.find(id);
            whole && whole->status != Status::Running && whole->started == entries_.at(id).run->started)
            add(std::move(*whole));
    }
    return selection_.emplace(oldestFirst(ticked_, false), options_, ++revision_);
}

ShownRuns RunStore::showTicked() {
    Selection& ticked = selection();
    ShownRuns shown;
    for (const std::string& label : distinguishingLabels(ticked.runs())) {
        const Run& run = *ticked.runs()[shown.size()];
        if (run.status == Status::Running) freeze(entries_.at(run.id));
        shown.push_back({entries_.at(run.id).frozen, oneLine(label), ticked.facets().slotOf(run).value_or(-1)});
    }
    return shown;
}

std::unordered_set<const Run*> RunStore::runsFound() {
    std::vector<const SearchWords*> words;
    words.reserve(entries_.size());
    for (auto& [id, entry] : entries_) words.push_back(entry.words ? &*entry.words : &entry.words.emplace(*entry.run));
    const std::vector<bool> isFound = search(words, order_.search.toStdString());
    std::unordered_set<const Run*> found;
    for (std::size_t index = 0; const auto& [id, entry] : entries_) {
        if (isFound[index++]) found.insert(entry.frozen.get());
    }
    return found;
}

std::shared_ptr<const RunTree> RunStore::makeTree() {
    // A large library is listed at once, and its verdicts, which take longer, follow with the next news.
    const bool isFirst = !std::exchange(hasMadeTree_, true) && entries_.size() > kManyRuns;
    treeIsStale_ = isFirst;
    compare::Runs firsts;
    for (const auto& [key, sweep] : sweeps_) {
        // The oldest run has the name, since the later ones may have come after it was given.
        firsts.push_back(sweep.node ? sweep.node->runs.runs.front().get()
                                    : oldestFirst(sweep.ids, true).runs.front().get());
    }
    const std::map<std::string, std::string> names = sweepNames(firsts);
    const bool searches = !order_.search.trimmed().isEmpty();
    const std::unordered_set<const Run*> found = searches ? runsFound() : std::unordered_set<const Run*>();
    const auto isFound = [&](const Run& run) { return found.contains(&run); };

    const auto tree = std::make_shared<RunTree>(RunTree{.search = order_.search});
    std::vector<std::shared_ptr<const Run>>& newest = tree->newest.runs;
    for (auto& [key, sweep] : sweeps_) {
        if (std::exchange(sweep.name, names.at(key)) != names.at(key) || !sweep.node || !sweep.hasVerdicts) {
            sweep.hasVerdicts = !isFirst;
            sweep.node =
                std::make_shared<const RunNode>(sweepNode(sweep.name, oldestFirst(sweep.ids, true), sweep.hasVerdicts));
        }
        tree->byKey[key] = sweep.node;
        const std::vector<std::shared_ptr<const Run>>& runs = sweep.node->runs.runs;
        newest.insert(newest.end(), runs.begin(), runs.end());
        if (!searches) {
            tree->sweeps.push_back(sweep.node);
        } else if (std::ranges::any_of(runs, [&](const auto& run) { return isFound(*run); })) {
            tree->sweeps.push_back(std::make_shared<const RunNode>(withRunsOnly(*sweep.node, isFound)));
        }
    }
    sortSweeps(tree->sweeps, order_);
    const auto older = newest.end() - static_cast<std::ptrdiff_t>(std::min(newest.size(), kNewestRuns));
    std::ranges::nth_element(newest, older, isOlder);
    newest.erase(newest.begin(), older);
    return tree;
}

StoreNews RunStore::takeNews() {
    if (const std::uint64_t revision = selection().revision(); std::exchange(shownRevision_, revision) != revision)
        news_.ticked = showTicked();
    if (std::exchange(treeIsStale_, false)) {
        const Clock::time_point start = Clock::now();
        news_.tree = makeTree();
        treeCost_ = Clock::now() - start;
    }
    StoreNews news = std::exchange(news_, {});
    const auto later = std::ranges::stable_partition(news.arrivals, [this](const Arrival& arrival) {
        return !entries_.contains(arrival.id) || !isRepeatSettingUp(*entries_.at(arrival.id).run);
    });
    news_.arrivals.assign(later.begin(), later.end());
    news.arrivals.erase(later.begin(), later.end());
    return news;
}

}  // namespace gfnprof::ui
