#include "library/follower.h"

#include <chrono>
#include <utility>

#include "library/curation.h"

namespace gfnprof {

void LibraryFollower::scan(LibraryNews& news) {
    std::error_code ignored;
    const auto changed = std::filesystem::last_write_time(library_.folder(), ignored);
    if (changed == settledAt_) return;
    const std::vector<std::string> names = library_.names();
    std::set<std::string> gone = std::exchange(seen_, {names.begin(), names.end()});
    for (const std::string& name : names) {
        if (gone.erase(name) == 0 && Library::isValidId(name)) awaited_.insert(name);
    }
    for (const std::string& name : gone) {
        if (!Library::isValidId(name)) continue;

        awaited_.erase(name);
        news.removed.push_back(name);
    }
    // A second change within the file system's resolution of time would go unnoticed.
    if (changed < std::filesystem::file_time_type::clock::now() - std::chrono::seconds(3)) settledAt_ = changed;
}

void LibraryFollower::readNotices(LibraryNews& news) {
    const auto earlier = std::exchange(notices_, library_.notices());
    for (const auto& [name, notice] : notices_) {
        const std::string& id = notice.id;
        if (!listed_ || earlier.contains(name) || !library_.contains(id)) continue;
        if (notice.kind == Notice::Kind::Notes) {
            news.notes[id] = readNotes(library_, id);
        } else {
            std::erase_if(news.growth, [&](const auto& growth) { return growth.id == id; });
            followed_.erase(id);
            awaited_.insert(id);
            news.renewed.push_back(id);
        }
    }
}

bool LibraryFollower::add(const std::string& id, LibraryNews& news, Index* index) {
    const std::string stamp = Index::stampOf(library_.journalOf(id));
    if (stamp.empty()) return false;
    std::optional<Run> run = index != nullptr ? index->find(id, stamp) : std::nullopt;
    if (!run) {
        JournalReader reader(library_.journalOf(id));
        run = reader.replay();
        if (!run) return false;
        run->id = id;
        if (reader.mayGrow()) followed_.insert_or_assign(id, Followed{reader, run->status == Status::Interrupted});
        if (run->status != Status::Running) run->makeBrief();
        // Another machine may not see the lock of a writer that lives, but then the stamp changes.
        if (index != nullptr && !reader.mayGrow()) index->add(*run, stamp);
    }
    try {
        run->notes = readNotes(library_, id);
    } catch (const FileError& error) {
        news.problems.emplace_back(error.what());
    }
    news.runs.push_back(std::move(*run));
    return true;
}

bool LibraryFollower::follow(const std::string& id, Followed& followed, LibraryNews& news) const {
    std::vector<Event> events;
    followed.reader.read([&](Event event) { events.push_back(std::move(event)); });
    if (followed.seemsDead && !events.empty()) {
        followed.reader = JournalReader(library_.journalOf(id));
        news.runs.emplace_back(followed.reader.replay().value_or(Run())).id = id;
        followed.seemsDead = false;
    } else if (!followed.seemsDead) {
        if (const auto death = followed.reader.interruption()) events.emplace_back(*death);
        followed.seemsDead = followed.reader.interruption().has_value();
        if (!events.empty()) news.growth.push_back({id, std::move(events)});
    }
    return followed.reader.mayGrow();
}

LibraryNews LibraryFollower::poll() {
    LibraryNews news;
    for (auto entry = followed_.begin(); entry != followed_.end();) {
        bool goesOn = false;
        try {
            goesOn = follow(entry->first, entry->second, news);
        } catch (const FileError& error) {
            news.growth.push_back({entry->first, {Finished{Status::Interrupted, error.what()}}});
        }
        entry = goesOn ? std::next(entry) : followed_.erase(entry);
    }
    try {
        scan(news);
        readNotices(news);
    } catch (const FileError& error) {
        if (!std::exchange(complained_, true)) news.problems.emplace_back(error.what());
    }
    const auto index = std::exchange(listed_, true) ? nullptr : std::make_unique<Index>(library_.folder());
    news.runs.reserve(news.runs.size() + awaited_.size());
    std::erase_if(awaited_, [&](const std::string& id) {
        try {
            return add(id, news, index.get());
        } catch (const FileError& error) {
            news.runs.push_back(damagedRun(id, error.what()));
            return true;
        }
    });
    if (index) index->save();
    sortByStart(news.runs);
    return news;
}

}  // namespace gfnprof
