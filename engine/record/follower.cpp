#include "record/follower.h"

#include <chrono>
#include <utility>

namespace gfnprof {

void LibraryFollower::scan() {
    std::error_code ignored;
    const auto changed = std::filesystem::last_write_time(library_.folder(), ignored);
    if (changed == settledAt_) return;
    for (std::string& name : library_.names()) {
        if (seen_.insert(name).second && !library_.wasBegunHere(name)) awaited_.insert(std::move(name));
    }
    // A second change within the file system's resolution of time would go unnoticed.
    if (changed < std::filesystem::file_time_type::clock::now() - std::chrono::seconds(3)) settledAt_ = changed;
}

bool LibraryFollower::add(const std::string& id, LibraryNews& news) {
    if (!library_.contains(id)) return false;
    if (auto cached = library_.cachedSummary(id)) {
        news.runs.push_back(std::move(*cached));
        return true;
    }
    JournalReader reader(library_.journalOf(id));
    std::optional<Run> run = reader.replay();
    if (!run) return false;
    run->id = id;
    if (reader.mayGrow()) followed_.insert_or_assign(id, Followed{reader, run->status == Status::Interrupted});
    if (reader.hasFinished()) library_.cacheSummary(*run);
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
        scan();
    } catch (const FileError& error) {
        if (!std::exchange(complained_, true)) news.problems.emplace_back(error.what());
    }
    std::erase_if(awaited_, [&](const std::string& id) {
        try {
            return add(id, news);
        } catch (const FileError& error) {
            news.problems.emplace_back(error.what());
            return true;
        }
    });
    sortByStart(news.runs);
    return news;
}

}  // namespace gfnprof
