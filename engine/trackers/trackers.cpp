#include "trackers/trackers.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <span>
#include <thread>

#include "backends/python.h"
#include "base/log.h"
#include "base/text.h"
#include "config/options.h"
#include "library/library.h"
#include "process/child.h"
#include "record/event_json.h"

namespace gfnprof {
namespace {

using namespace std::chrono_literals;

constexpr std::array kBackOff{1s, 2s, 4s};
/// One child sends up to this many runs, since it takes seconds to start.
constexpr std::size_t kRunsPerChild = 100;

/// A child follows one run at a time, so up to this many runs of a group get a child each.
constexpr std::size_t kLanes = 5;

bool asksFor(const Values& settings, const std::string& tracker) {
    return tracker == "wandb" ? settings.textOr(tracker) == "on" : settings.has(tracker);
}

Values trackerSettings(const Values& settings) {
    Values own{{"wandb_files", xdgFolder("XDG_DATA_HOME", ".local/share").string()}};
    // Tries of one sending must not each make a run.
    static const std::string sending = randomName(8);
    if (!settings[opt::wandbResume]) own.set("wandb_sending", sending);
    for (const auto& [key, value] : settings) {
        const config::Option* option = config::findOption(key);
        if (key == opt::python || (option != nullptr && option->group == config::Group::Trackers)) own.set(key, value);
    }
    return own;
}

}  // namespace

/// One tracker's queue and thread.
class Trackers::Sender {
public:
    Sender(std::string key, std::string title) : key_(std::move(key)), title_(std::move(title)) {}
    ~Sender() {
        {
            const std::scoped_lock lock(mutex_);
            closing_ = true;
        }
        changed_.notify_all();
        if (thread_.joinable()) thread_.join();
    }
    Sender(const Sender&) = delete;
    Sender& operator=(const Sender&) = delete;

    void add(const std::filesystem::path& folder, const Values& settings) {
        if (!asksFor(settings, key_)) return;
        const std::scoped_lock lock(mutex_);
        jobs_.push_back({folder, trackerSettings(settings)});
        if (!thread_.joinable()) thread_ = std::thread(&Sender::work, this);
        changed_.notify_all();
    }

    bool isBusy() const {
        const std::scoped_lock lock(mutex_);
        return !jobs_.empty();
    }
    std::int64_t failures() const { return failures_; }

private:
    struct Job {
        std::filesystem::path folder;
        Values settings;
    };
    struct Attempt {
        std::size_t sent = 0;
        std::string problem;
        bool isHopeless = false;
    };

    void work() {
        std::unique_lock lock(mutex_);
        for (std::size_t failures = 0;;) {
            changed_.wait(lock, [this] { return !jobs_.empty() || closing_; });
            if (closing_) break;
            const auto other =
                std::ranges::find_if(jobs_, [this](const Job& job) { return job.settings != jobs_.front().settings; });
            const std::vector<Job> batch(
                jobs_.begin(),
                std::min(other, jobs_.begin() + std::min<std::ptrdiff_t>(std::ssize(jobs_), kRunsPerChild)));
            lock.unlock();
            const Attempt attempt = tryToSend(batch);
            lock.lock();
            jobs_.erase(jobs_.begin(), jobs_.begin() + static_cast<std::ptrdiff_t>(attempt.sent));
            if (attempt.sent > 0) failures = 0;
            if (attempt.sent == batch.size() || closing_) continue;
            if (attempt.isHopeless || failures == kBackOff.size()) {
                giveUp(batch.size() - attempt.sent, attempt.problem);
                failures = 0;
                continue;
            }
            log::info(title_ + " failed, and will be tried again: " + attempt.problem);
            changed_.wait_for(lock, kBackOff.at(failures++), [this] { return closing_.load(); });
        }
        if (!jobs_.empty()) giveUp(jobs_.size(), "gfnprof was told to end");
    }

    void giveUp(std::size_t count, const std::string& problem) {
        const std::string more =
            count > 1 ? " and " + text::counted(static_cast<std::int64_t>(count) - 1, "later run") : "";
        log::warning("Could not send all of " + jobs_.front().folder.filename().string() + more + " to " + title_ +
                     ": " + problem + ". Nothing is lost; `gfnprof send` tries again.");
        failures_ += static_cast<std::int64_t>(count);
        jobs_.erase(jobs_.begin(), jobs_.begin() + static_cast<std::ptrdiff_t>(count));
    }

    Attempt tryToSend(const std::vector<Job>& batch) const {
        const Values& settings = batch.front().settings;
        Attempt attempt;
        process::Command command{
            .arguments = {python::find(settings).value_or("python3"), python::resource("send_runs.py"), key_},

            .silenceSeconds = settings[opt::trackerTimeout]};
        for (const Job& job : batch) command.arguments.push_back(std::filesystem::absolute(job.folder));
        const auto onReport = [&](std::string_view line) {
            if (line.starts_with("sent ") && attempt.sent < batch.size())
                log::info("Sent " + batch[attempt.sent++].folder.filename().string() + " to " + title_ + ": " +
                          std::string(line.substr(5)));
            if (line.starts_with("hopeless ")) attempt = {attempt.sent, std::string(line.substr(9)), true};
        };
        if (settings.textOr(opt::wandbSilent) == "off") command.onOutput = log::info;
        try {
            const process::Outcome outcome =
                process::run(command, closing_, encodeEvent(Started{.settings = settings}), onReport);
            if (attempt.isHopeless) return attempt;
            attempt.problem = outcome.timedOut ? "it was silent for " + text::exact(command.silenceSeconds) + " s"
                                               : "its Python " + outcome.ending;
            if (!outcome.timedOut && !outcome.lastLine().empty()) attempt.problem = outcome.lastLine();
        } catch (const std::runtime_error& error) {
            attempt = {0, error.what(), true};
        }
        return attempt;
    }

    std::string key_;
    std::string title_;
    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Job> jobs_;  ///< Those being sent too.
    std::atomic<bool> closing_ = false;
    std::atomic<std::int64_t> failures_ = 0;
    std::thread thread_;
};

Trackers::Trackers() {
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
        senders_.push_back(std::make_unique<Sender>("wandb", "Weights & Biases"));
        senders_.push_back(std::make_unique<Sender>("tensorboard", "TensorBoard"));
    }
}

Trackers::~Trackers() = default;

bool Trackers::areAskedFor(const Values& settings) {
    return asksFor(settings, "wandb") || asksFor(settings, "tensorboard");
}

void Trackers::send(const std::filesystem::path& folder, const Values& settings, std::size_t place) {
    const std::size_t perLane = senders_.size() / kLanes;
    for (const auto& sender : std::span(senders_).subspan(perLane * (place % kLanes), perLane))
        sender->add(folder, settings);
}

void Trackers::send(const Run& run, const Values& settings) {
    if (!Library::isValidId(run.id) || run.brief)
        throw FileError("Cannot send '" + run.id +
                        "': " + (run.brief ? "the file only lists it" : "that cannot name a folder"));
    const Library copies(copies_.path() / randomName(8));
    std::string journal;
    run.replay([&](const Event& event) { journal += encodeEvent(event); });
    makeFolder(copies.folder() / run.id);
    writeFileAtomically(copies.journalOf(run.id), journal);
    send(copies.folder() / run.id, settings);
}

bool Trackers::isBusy() const {
    return std::ranges::any_of(senders_, &Sender::isBusy);
}

std::int64_t Trackers::failures() const {
    std::int64_t all = 0;
    for (const auto& sender : senders_) all += sender->failures();
    return all;
}

bool Trackers::finish(const std::atomic<bool>& stop) const {
    for (auto grace = 5000ms; isBusy() && grace > 0ms; grace -= stop ? 20ms : 0ms) std::this_thread::sleep_for(20ms);
    return !isBusy() && failures() == 0;
}

}  // namespace gfnprof
