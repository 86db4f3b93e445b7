#include "backends/script_session.h"

#include <fcntl.h>

#include <utility>

#include "backends/child_session.h"
#include "base/files.h"
#include "base/log.h"
#include "record/run.h"

namespace gfnprof {
namespace {

/// Between half of this and all of it is kept of the output.
constexpr std::size_t kMaxOutputBytes = 2'000'000;
/// The launcher begins its own lines on stderr with this.
constexpr std::string_view kLauncherLine = "gfnprof: ";

class OutputFile {
public:
    explicit OutputFile(std::filesystem::path path) : path_(std::move(path)) {}

    /// A run does not fail for the lack of this file.
    void append(std::string_view bytes) {
        try {
            makeFolder(path_.parent_path());  // It may have been deleted meanwhile.
            File(path_, O_WRONLY | O_CREAT | (size_ == 0 ? O_TRUNC : O_APPEND)).write(bytes);
            size_ += bytes.size();
            if (size_ <= kMaxOutputBytes) return;
            const std::string all = readFile(path_);
            size_ = std::min(all.size(), kMaxOutputBytes / 2);
            writeFileAtomically(path_, "[Earlier output is left out.]\n" + all.substr(all.size() - size_));
        } catch (const FileError& error) {
            if (!std::exchange(hasWarned_, true)) log::warning(error.what());
        }
    }

private:
    std::filesystem::path path_;
    std::size_t size_ = 0;
    bool hasWarned_ = false;
};

class ScriptSession : public Session {
public:
    ScriptSession(process::Command command, config::Case toRun, const std::atomic<bool>& stop, EventSink sink)
        : command_(std::move(command)),
          case_(std::move(toRun)),
          stop_(&stop),
          sink_(std::move(sink)),
          output_(case_.folder / kScriptOutputFile) {
        command_.onBytes = [this](std::string_view bytes) { output_.append(bytes); };
        command_.onOutput = [name = case_.config[opt::name]](std::string_view line) {
            if (line.starts_with(kLauncherLine))
                log::warning(name + ": " + std::string(line.substr(kLauncherLine.size())));
        };
        start();
    }

    void advance(std::int64_t first, std::int64_t count, bool isWarmup) override {
        child_->advance(first, count, isWarmup);
    }
    void evaluate(std::int64_t /*done*/, double /*seconds*/, bool /*withSamples*/) override {}
    TensorFile save() override { throw std::logic_error("a script has no checkpoints"); }
    void restore(const std::function<TensorFile()>& /*readCheckpoint*/) override { save(); }

    void profile(std::int64_t done) override {
        if (case_.settings[opt::profileFrom] == "timed") {
            if (profileUntilEnd(done) || hasProfile_) return;
            sink_(Remark{std::string(kProfileOfNewStart)});
        }
        if (!hasTimeLeft()) return;
        child_.reset();
        isRestarted_ = true;
        start();
        profileUntilEnd(0);
    }

    double peakMemoryMb() const override { return child_->peakMemoryMb(); }
    double peakGpuMb() const override { return child_->peakGpuMb(); }
    bool evaluatesSlowly() const override { return false; }
    bool primesTurns() const override { return false; }

private:
    void start() {
        child_ =
            openInChild(startChild(command_, case_), case_, *stop_, [this](Event event) { passOn(std::move(event)); });
    }

    void passOn(Event event) {
        const bool isProfile = std::holds_alternative<Profile>(event);
        hasProfile_ = hasProfile_ || isProfile;
        // A new start describes itself again, and numbers its iterations anew.
        if (isProfile || !isRestarted_) sink_(std::move(event));
    }

    bool hasTimeLeft() {
        if (!case_.secondsLeft || case_.secondsLeft() > 0) return true;
        sink_(Remark{"The profile is missing or incomplete, since " + std::string(kOutOfTime) + "."});
        return false;
    }

    /// Is false if the script came to its own end first.
    bool profileUntilEnd(std::int64_t done) {
        try {
            if (hasTimeLeft()) child_->profile(done);
            return true;
        } catch (const SessionCutShort&) {
            if (!hasTimeLeft()) return true;
            if (hasProfile_ || isRestarted_)
                sink_(Remark{"The script ended during the profiling pass, which is thus shorter."});
            return false;
        }
    }

    process::Command command_;
    config::Case case_;
    const std::atomic<bool>* stop_;
    EventSink sink_;
    OutputFile output_;
    bool hasProfile_ = false;
    bool isRestarted_ = false;
    std::unique_ptr<Session> child_;  ///< Is last, since it writes to the output until it is gone.
};

}  // namespace

std::unique_ptr<Session> openScript(process::Command command, const config::Case& toRun, const std::atomic<bool>& stop,
                                    EventSink sink) {
    // The checkout of a revision goes with the temporary folder.
    command.privateTemp = command.privateTemp || toRun.config.has(opt::revision);
    return std::make_unique<ScriptSession>(std::move(command), toRun, stop, std::move(sink));
}

}  // namespace gfnprof
