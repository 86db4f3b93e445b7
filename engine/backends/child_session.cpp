#include "backends/child_session.h"

#include <fcntl.h>

#include <chrono>
#include <iostream>
#include <utility>

#include "backends/gpu_profile.h"
#include "base/files.h"
#include "base/json_document.h"
#include "base/log.h"
#include "base/text.h"
#include "config/script.h"
#include "process/guard_protocol.h"
#include "record/event_json.h"
#include "record/json_parts.h"
#include "trace/kernel_table.h"
#include "trace/reader.h"

namespace gfnprof {
namespace {

using json::Json;
using namespace std::chrono_literals;

/// A state passes between the processes as bare float32 numbers in this file, and its names and shapes in a message.
constexpr const char* kStateFile = "state.tmp";
/// The sweep ends a case between two rounds. Only one that takes this much longer is ended within an iteration.
constexpr double kOvertimeSeconds = 2;

Json handOver(const TensorFile& state, const std::filesystem::path& folder) {
    makeFolder(folder);  // It may have been deleted meanwhile.
    const File file(folder / kStateFile, O_WRONLY | O_CREAT | O_TRUNC);
    Json arrays = Json::array();
    for (const auto& [name, array] : state.arrays) {
        file.write({reinterpret_cast<const char*>(array.values.data()), array.values.size() * sizeof(float)});
        arrays.push_back({{"name", name}, {"shape", array.shape}});
    }
    return arrays;
}

TensorFile takeOver(const json::Reader& message, const std::filesystem::path& folder) {
    const std::string bytes = readFile(folder / kStateFile);
    std::filesystem::remove(folder / kStateFile);
    TensorFile state;
    std::string_view rest = bytes;
    for (const json::Reader& entry : message.objects("arrays")) {
        const TensorFile::Array& array = state.arrays[entry.text("name")] = readArray(entry, rest);
        rest.remove_prefix(array.values.size() * sizeof(float));
    }
    return state;
}

class ChildSession : public Session {
public:
    ChildSession(std::unique_ptr<process::Child> child, const config::Case& toRun, const std::atomic<bool>& stop,
                 EventSink sink)
        : folder_(std::filesystem::absolute(toRun.folder)),
          planned_(toRun.config[opt::warmupIters] + toRun.config[opt::nIterations]),
          silenceSeconds_(toRun.settings[opt::childTimeout]),
          takesTurns_(!toRun.group.empty()),
          isOnGpu_(toRun.config[opt::device].starts_with("cuda")),
          secondsLeft_(toRun.secondsLeft),
          laterCases_(toRun.laterCases),
          stop_(&stop),
          sink_(std::move(sink)),
          child_(std::move(child)) {
        child_->watchOutput([this](std::string_view line) { gpuProfile_.noteOutput(line); });
        const Json reply = call({{"command", "open"},
                                 {"config", json::write(toRun.config)},
                                 {"settings", json::write(toRun.settings)},
                                 {"group", toRun.group},
                                 {"words", config::scriptWords(toRun.config)}});
        evaluatesSlowly_ = json::Reader(reply, "").flag("evaluates_slowly");
        primesTurns_ = json::Reader(reply, "").flag("primes_turns");
    }

    void advance(std::int64_t first, std::int64_t count, bool isWarmup) override {
        done_ = first;
        due_ = first + count;
        const Json reply = call({{"command", "advance"}, {"first", first}, {"count", count}, {"warmup", isWarmup}});
        if (done_ < due_) throwIfScriptHasEnded(reply);
        if (done_ < due_) fail("left out iterations");
    }
    void evaluate(std::int64_t done, double seconds, bool withSamples) override {
        call({{"command", "evaluate"}, {"iteration", done}, {"seconds", seconds}, {"samples", withSamples}});
    }
    /// A stop waits for this, since the iterations after the last checkpoint depend on it.
    TensorFile save() override { return takeOver(json::Reader(call({{"command", "save"}}, 30s), ""), folder_); }
    void restore(const std::function<TensorFile()>& readCheckpoint) override {
        call({{"command", "restore"}, {"arrays", handOver(readCheckpoint(), folder_)}});
    }
    void profile(std::int64_t done) override {
        const double seconds = secondsLeft_ ? secondsLeft_() / static_cast<double>(laterCases_ + 1) : kNaN;
        throwIfScriptHasEnded(call({{"command", "profile"}, {"iteration", done}, {"seconds", seconds}}));
    }
    void keepToCore(int core) override { child_->keepToCore(core); }
    double peakMemoryMb() const override { return peakMemoryMb_; }
    double peakGpuMb() const override { return peakGpuMb_; }
    bool evaluatesSlowly() const override { return evaluatesSlowly_; }
    bool primesTurns() const override { return primesTurns_; }

private:
    static void throwIfScriptHasEnded(const Json& reply) {
        if (json::Reader(reply, "").flag("ended")) throw SessionCutShort("the script ended");
    }

    bool isOverdue() const { return secondsLeft_ && secondsLeft_() < -kOvertimeSeconds; }

    /// Passes on the child's events until it is done, and returns that reply. After a stop it has `grace` to finish.
    Json call(const Json& command, std::chrono::milliseconds grace = 200ms) {
        child_->thaw();
        child_->send(json::dump(command) + "\n");
        auto deadline = std::chrono::steady_clock::now() + grace;
        const auto shouldEnd = [&] {
            const auto now = std::chrono::steady_clock::now();
            if (!*stop_) deadline = now + grace;
            return now > deadline || isOverdue();
        };
        while (const std::optional<std::string> line = child_->readLine(shouldEnd)) {
            std::optional<Event> event;
            try {
                event = decodeEvent(*line);
            } catch (const std::runtime_error& error) {
                fail("wrote '" + line->substr(0, 60) + "' in place of an event: " + error.what());
            }
            if (event) {
                if (auto* profile = std::get_if<Profile>(&*event)) readTrace(*profile, json::parse(*line));
                passOn(std::move(*event));
            } else if (Json reply = json::parse(*line); reply["event"] == "done") {
                peakMemoryMb_ = json::Reader(reply, "").number("peak_rss_mb");
                peakGpuMb_ = json::Reader(reply, "").number("peak_gpu_mb");
                // Spinning threads would take the core from the next case, and prefetching would be for free.
                if (takesTurns_) child_->freeze();
                return reply;
            }
        }
        const process::Outcome outcome = child_->finish();
        if (*stop_) throw SessionEnded({Status::Stopped});
        if (isOverdue()) throw SessionCutShort(std::string(kOutOfTime));
        if (outcome.timedOut)
            fail("was silent for " + text::exact(silenceSeconds_) + " s, the limit that --child-timeout sets,");
        fail(outcome.ending + (outcome.ending.ends_with("SIGKILL") ? ", as happens when memory runs out," : "") +
             (outcome.leftover.empty() ? "" : " in the middle of an event"));
    }

    void passOn(Event event) {
        if (std::holds_alternative<Started>(event) || std::holds_alternative<Resumed>(event))
            fail("started a second run");
        if (auto* end = std::get_if<Finished>(&event)) {
            if (end->status == Status::Completed) fail("claimed to have completed");
            if (end->status == Status::Running || end->status == Status::Interrupted)
                fail("finished as " + toText(end->status));
            if (end->status == Status::Failed) end->output = child_->finish().output;
            throw SessionEnded(*end);
        }
        if (std::holds_alternative<Iteration>(event) && ++done_ > due_) fail("made too many iterations");
        sink_(std::move(event));
    }

    /// Makes the operator table, since torch's own can take minutes and gigabytes.
    void readTrace(Profile& profile, const Json& line) {
        if (profile.traces.empty()) return;
        const std::filesystem::path file = folder_ / profile.traces.front().name;
        const trace::Trace trace = trace::readTrace({&file, 1});
        // A Python child chooses its device itself, and so says whether it has profiled a GPU.
        const json::Reader fields(line, "");
        const bool isOfGpu = fields.has("of_gpu") ? fields.flag("of_gpu") : isOnGpu_;
        if (const auto reason = isOfGpu ? gpuProfile_.whyIncomplete(trace) : std::nullopt)
            throw SessionEnded({.status = Status::Failed, .reason = *reason, .output = child_->finish().output});
        profile.operators = trace::operatorTable(trace);
        profile.kernels = trace::kernelTimes(trace);
    }

    [[noreturn]] void fail(const std::string& what) {
        const process::Outcome outcome = child_->finish();
        std::string reason = "the child process " + what + " after " + text::grouped(done_) + " of " +
                             text::grouped(planned_) + " iterations";
        if (!outcome.lastLine().empty()) reason += ". Its last words: " + outcome.lastLine();
        throw SessionEnded({.status = Status::Failed, .reason = reason, .output = outcome.output});
    }

    std::filesystem::path folder_;
    std::int64_t planned_;
    double silenceSeconds_;
    bool takesTurns_;
    bool isOnGpu_;
    std::function<double()> secondsLeft_;
    std::size_t laterCases_;
    const std::atomic<bool>* stop_;
    EventSink sink_;
    GpuProfileCheck gpuProfile_;
    std::unique_ptr<process::Child> child_;
    std::int64_t done_ = 0;
    std::int64_t due_ = 0;
    double peakMemoryMb_ = kNaN;
    double peakGpuMb_ = kNaN;
    bool evaluatesSlowly_ = false;
    bool primesTurns_ = false;
};

}  // namespace

std::unique_ptr<process::Child> startChild(process::Command command, const config::Case& toRun) {
    command.silenceSeconds = toRun.settings[opt::childTimeout];
    command.arguments.push_back(std::filesystem::absolute(toRun.folder));
    if (!command.onOutput) command.onOutput = log::debug;
    return process::Child::start(std::move(command));
}

void beginLoading(process::Child& child, const config::Case& toRun) {
    child.send(json::dump({{"command", "load"}, {"config", json::write(toRun.config)}}) + "\n");
}

void awaitLoading(process::Child& child, const std::atomic<bool>& stop) {
    child.readLine([&] { return stop.load(); });
}

std::unique_ptr<Session> openInChild(std::unique_ptr<process::Child> child, const config::Case& toRun,
                                     const std::atomic<bool>& stop, EventSink sink) {
    return std::make_unique<ChildSession>(std::move(child), toRun, stop, std::move(sink));
}

void serveSession(Backend& backend, const std::filesystem::path& folder, const std::atomic<bool>& stop) {
    const File events("/proc/self/fd/" + std::to_string(process::kEventsDescriptor), O_WRONLY);
    // Iterations wait for the reply, so that the parent sleeps while they are timed.
    std::string unsent;
    const auto report = [&](const Event& event) {
        unsent += encodeEvent(event);
        if (!std::holds_alternative<Iteration>(event)) events.write(std::exchange(unsent, {}));
    };
    try {
        std::unique_ptr<Session> session;
        for (std::string line; std::getline(std::cin, line);) {
            const Json parsed = json::parse(line);
            const json::Reader order(parsed, "");
            const std::string command = order.text("command");
            Json reply{{"event", "done"}};
            if (command == "load") {
                events.write(json::dump(reply) + "\n");
                continue;
            }
            if (!session) {
                const config::Case toRun{json::readValues(order.object("config")),
                                         json::readValues(order.object("settings")), "", folder, order.text("group")};
                session = backend.open(toRun, stop, report);
            } else if (command == "advance" && stop) {
                report(Finished{Status::Stopped});
                continue;
            } else if (command == "advance") {
                session->advance(order.integer("first"), order.integer("count"), order.flag("warmup"));
            } else if (command == "evaluate") {
                session->evaluate(order.integer("iteration"), order.number("seconds"), order.flag("samples"));
            } else if (command == "save") {
                reply["arrays"] = handOver(session->save(), folder);
            } else if (command == "restore") {
                session->restore([&] { return takeOver(order, folder); });
            } else {
                session->profile(order.integer("iteration"));
            }
            reply.update({{"peak_rss_mb", session->peakMemoryMb()},
                          {"peak_gpu_mb", session->peakGpuMb()},
                          {"evaluates_slowly", session->evaluatesSlowly()},
                          {"primes_turns", session->primesTurns()}});
            events.write(std::exchange(unsent, {}) + json::dump(reply) + "\n");
        }
    } catch (const std::exception&) {
        report(endForCurrentException());
    }
}

}  // namespace gfnprof
