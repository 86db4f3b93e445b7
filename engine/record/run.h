#pragma once

// The record of a run, built from its events. Tables, charts and exports read only this.

#include <optional>
#include <string>
#include <vector>

#include "record/events.h"
#include "record/series.h"
#include "stats/paired.h"

namespace gfnprof {

struct Resume {
    std::int64_t iteration = 0;
    std::string time;
    std::vector<double> warmupMs;
};

/// The successive turns that a run took in one group. A resumed run has been in several.
struct Turns {
    std::string group;
    std::int64_t first = 0;  ///< Counts from 0, warm-up included.
    std::vector<std::int64_t> counts;
    std::vector<stats::TurnTime> times;  ///< `Run::summarize` gives each turn its entry.
};

/// A summary covers only the timed iterations.
struct Summary {
    std::int64_t iterations = 0;
    double medianMs = kNaN;
    double meanMs = kNaN;
    double stdMs = kNaN;
    double p95Ms = kNaN;
    double elapsedS = kNaN;  ///< The iterations' times added up, so without evaluation or logging.
    double meanTransitions = kNaN;
    double meanRows = kNaN;
    double transitionsPerS = kNaN;
    double peakRssMb = kNaN;
    double peakGpuMb = kNaN;  ///< The most that its tensors took on one GPU.
};

/// The facts that must be equal for timings to be of the same machine.
const std::vector<std::string>& machineIdentity();
/// The versions are the tail of those facts, after the hardware.
inline constexpr std::size_t kHardwareFacts = 3;
/// The fact that says in which of those an earlier process differed, if it made timed iterations that still count.
inline constexpr const char* kPartlyTimedOn = "partly_timed_on";
/// The fact that says why `--device auto` passed over a GPU.
inline constexpr const char* kGpuProblem = "gpu_problem";
/// Begins the remark of a run that was timed in a process that had profiled a GPU.
inline constexpr std::string_view kAfterGpuProfile = "It was timed after a profile of the GPU";

/// The settings of a process that is one of several in a job.
inline constexpr IntegerKey kRank("rank");
inline constexpr IntegerKey kWorldSize("world_size");
inline constexpr TextKey kLaunch("launch");

/// Begins the reason of a run that was cut short.
inline constexpr std::string_view kOutOfTime = "the time that --max-seconds gives was up";

/// The remark of a script that ended before it could be profiled.
inline constexpr std::string_view kProfileOfNewStart = "The script had ended, so the profile is of a new start.";

/// What its owner has said of a run.
struct Notes {
    std::string name;  ///< Takes the place of its label.
    std::vector<std::string> tags;
    std::string note;
    std::string sweepName;  ///< Takes the place of the time or the file by which its sweep is called.

    /// An entry may hold several tags, with spaces or commas between them and a # before each.
    void retag(const std::vector<std::string>& removed, const std::vector<std::string>& added);
    bool operator==(const Notes&) const = default;
};

struct Run {
    std::string id;
    std::string started;
    Status status = Status::Running;
    std::string reason;
    std::string output;
    Values config;
    Values settings;
    Values machine;
    Notes notes;
    std::optional<Prepared> prepared;
    Series warmup;
    Series timed;
    Summary summary;
    std::vector<Turns> turns;
    std::vector<Compilation> compilations;
    std::vector<Resume> resumes;
    std::optional<WorkerTotals> workers;
    std::vector<Evaluation> evaluations;
    std::vector<Samples> samples;  ///< Only the last keeps its distribution.
    std::optional<Profile> profile;
    std::vector<ProfiledIterations> profiledIterations;  ///< In order.
    std::vector<SlowWork> slowWork;
    std::vector<Remark> remarks;
    std::optional<UnreadLines> unread;  ///< Adds them all up, with the place and cause of the first.
    std::string origin;                 ///< The name of the file that it was opened from, if it was.
    /// Read without its series, samples and profile, and with only its last evaluation.
    bool brief = false;
    /// Its journal cannot be read, so it has only its id, and the cause as its reason. Its status is `Failed`.
    bool damaged = false;

    /// The summary is renewed by `Finished`, and otherwise only by `summarize`.
    void apply(Event event);
    /// Gives the events that would make the run. One that is still running ends as interrupted.
    void replay(const EventSink& sink) const;

    /// The count includes the warm-up.
    std::int64_t iterationsMade() const { return std::ssize(warmup.ms) + std::ssize(timed.ms); }
    /// The iterations before any line that could not be read. Later ones may have moved up.
    std::int64_t iterationsSure() const { return unread ? unread->iteration : iterationsMade(); }
    /// Gives the number, from 1, of an entry of the two series, which count from 0 as one. Profiled iterations have
    /// numbers but no entries.
    std::int64_t numberOf(std::int64_t entry) const;
    /// Is the reverse of that, and gives nothing for a number without an entry.
    std::optional<std::int64_t> entryOf(std::int64_t number) const;
    void summarize();
    void makeBrief();
    /// The numbers are NaN if the run has trained on since its last evaluation.
    std::optional<Evaluation> finalEvaluation() const;
    /// Its status, or "damaged".
    std::string stateText() const { return damaged ? "damaged" : toText(status); }
    /// Whether every timed iteration that was asked for was made, so that the summary stands for the case.
    bool isFullyTimed() const;
    /// Whether `--max-seconds` ended its timed iterations early.
    bool ranOutOfTime() const { return reason.starts_with(kOutOfTime); }
    /// Whether another program recorded it, with options of its own.
    bool isForeign() const;
    /// Whether it is of the user's own training, recorded by that or started by gfnprof.
    bool isScript() const;
    /// Whether it is of a script at a git revision.
    bool isOfRevision() const { return !isForeign() && config.has(opt::revision); }
    /// Its place in a distributed job, or nothing if its process was alone.
    std::optional<std::int64_t> rank() const { return settings.get(kRank); }
    const trace::CodeProfile* code() const { return profile && profile->code ? &*profile->code : nullptr; }
    /// A text that is equal for runs that were timed on the same hardware with the same versions.
    std::string machineKey() const;
    /// Empty if it is not known. A run that names its torch and no BLAS is taken to have had that of PyTorch's wheel.
    std::string machineFact(const std::string& fact) const;
    /// A text that is equal for the repeats of one case on one machine.
    std::string caseKey() const;
};

}  // namespace gfnprof
