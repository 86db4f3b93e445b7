#include "backends/child_case.h"

#include <fcntl.h>

#include <iostream>
#include <optional>
#include <utility>

#include "base/files.h"
#include "base/log.h"
#include "base/text.h"
#include "process/guard_protocol.h"
#include "record/event_json.h"

namespace gfnprof {
namespace {

/// Checks a child's events, and passes them on.
class Relay {
public:
    Relay(const config::Case& toRun, const EventSink& sink)
        : sink_(&sink),
          planned_(toRun.config[opt::warmupIters] + toRun.config[opt::nIterations]),
          done_(toRun.resumeAt) {}

    /// False once there is no more to hear.
    bool take(std::string_view line) {
        std::optional<Event> event;
        try {
            event = decodeEvent(line);
        } catch (const std::runtime_error& error) {
            return fail("wrote '" + std::string(line.substr(0, 60)) + "' in place of an event: " + error.what());
        }
        if (!event) return true;
        if (std::holds_alternative<Started>(*event) || std::holds_alternative<Resumed>(*event))
            return fail("started a second run");
        if (auto* finished = std::get_if<Finished>(&*event)) return finish(std::move(*finished));
        if (std::holds_alternative<Iteration>(*event) && ++done_ > planned_) return fail("made too many iterations");
        (*sink_)(std::move(*event));
        return true;
    }

    Finished conclude(const process::Outcome& outcome, bool stopped, double silenceSeconds) {
        if (!finished_ && stopped) return stoppedAfter(done_, planned_);
        if (!finished_ && outcome.timedOut) {
            fail("was silent for " + text::exact(silenceSeconds) + " s, the limit that --child-timeout sets,");
        } else if (!finished_) {
            const bool killed = outcome.ending.ends_with("SIGKILL");
            fail(outcome.ending + (killed ? ", as happens when memory runs out," : "") +
                 (outcome.leftover.empty() ? "" : " in the middle of an event"));
        }
        Finished finished = finished_.value_or(Finished{});
        if (finished.status != Status::Failed) return finished;
        if (isOurVerdict_ && !outcome.lastLine().empty()) finished.reason += ". Its last words: " + outcome.lastLine();
        finished.output = outcome.output;
        return finished;
    }

private:
    bool finish(Finished finished) {
        if (finished.status == Status::Running || finished.status == Status::Interrupted)
            return fail("finished as " + toText(finished.status));
        if (finished.status == Status::Completed && done_ < planned_) return fail("claimed to have completed");
        finished_ = std::move(finished);
        return false;
    }

    bool fail(const std::string& what) {
        finished_ = {Status::Failed, "the child process " + what + " after " + text::grouped(done_) + " of " +
                                         text::grouped(planned_) + " iterations"};
        isOurVerdict_ = true;
        return false;
    }

    const EventSink* sink_;
    std::int64_t planned_;
    std::int64_t done_;
    std::optional<Finished> finished_;
    bool isOurVerdict_ = false;
};

}  // namespace

Finished runInChild(process::Command command, const config::Case& toRun, const std::atomic<bool>& stop,
                    const EventSink& sink) {
    Relay relay(toRun, sink);
    command.arguments.push_back(std::filesystem::absolute(toRun.folder));
    Started order{.config = toRun.config, .settings = toRun.settings};
    order.settings.set("resume_at", toRun.resumeAt);
    command.input = encodeEvent(order);
    command.silenceSeconds = toRun.settings[opt::childTimeout];
    command.onEvent = [&](std::string_view line) { return relay.take(line); };
    const process::Outcome outcome = process::run(command, stop);
    if (!outcome.output.empty()) log::debug("The end of the child's output:\n" + outcome.output);
    return relay.conclude(outcome, stop, command.silenceSeconds);
}

void serveCase(Backend& backend, const std::filesystem::path& folder, const std::atomic<bool>& stop) {
    const File events("/proc/self/fd/" + std::to_string(process::kEventsDescriptor), O_WRONLY);
    const auto send = [&](const Event& event) { events.write(encodeEvent(event)); };
    try {
        std::string line;
        std::getline(std::cin, line);
        auto started = std::get<Started>(decodeEvent(line).value_or(Finished{}));
        started.settings.erase(opt::isolate);
        send(backend.run(
            {started.config, started.settings, "", folder, started.settings.get(IntegerKey("resume_at")).value_or(0)},
            stop, send));
    } catch (const std::exception& error) {
        send(Finished{Status::Failed, error.what()});
    }
}

}  // namespace gfnprof
