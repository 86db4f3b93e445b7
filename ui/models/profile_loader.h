#pragma once

#include <QObject>
#include <QThreadPool>
#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "models/call_tree_model.h"
#include "models/loaded_trace.h"
#include "record/run.h"
#include "trace/code_profile.h"
#include "trace/kernel_table.h"

namespace gfnprof::ui {

/// The user's code in a profile.
struct ProfiledCode {
    trace::CodeProfile profile;
    double meanMs = kNaN;  ///< Of an iteration: as it was timed, or else as it was recorded.
    std::vector<std::string> findings;
    std::vector<CompilePlace> compilePlaces;
};
using SharedCode = std::shared_ptr<const ProfiledCode>;

/// Gives a script's samples, or null if the run has none.
SharedCode sampledCodeOf(const Run& run);

/// A run's profile, or a file that was opened.
struct ProfileSource {
    QString key;
    int slot = 0;
    std::string title;
    std::string caption;  ///< Empty if it follows from the trace.
    std::vector<std::filesystem::path> files;
    std::optional<trace::StepTable> stored;  ///< A run's record has its table, even without its trace.
    SharedCode sampled;
    std::vector<trace::KernelTime> storedKernels;
};

/// A profile that can be picked. Its source is made only then, since a thousand may be ticked.
struct ProfileChoice {
    QString key;
    QString label;
    std::function<ProfileSource()> source;
};

/// What the views show of a trace, for one grouping and range.
struct ProfileAnalysis {
    trace::Grouping grouping = trace::Grouping::Name;
    trace::Part part;
    trace::StepTable table;
    std::vector<trace::Operator> phases;
    SharedCallTree tree;  ///< Null until the trace is there.
    std::vector<report::Finding> findings;
    SharedCode code;  ///< Is null without samples or stacks. Samples are of the whole pass, whatever the range.
    double treeSteps = 0;
    SharedCallTree kernelTree;  ///< Is null unless it has been asked for and the trace has a GPU.
    trace::KernelTable kernels;
    std::vector<trace::GpuTime> gpus;

    /// The steps whose kernels these are, or 0 if a range has cut them.
    double kernelSteps() const { return part.cutsKernels ? 0 : table.steps; }
};

/// Reads and analyses one profile at a time, off the UI thread. A new request drops the one before.
class ProfileLoader : public QObject {
    Q_OBJECT

public:
    explicit ProfileLoader(QObject* parent = nullptr);
    ~ProfileLoader() override { ++reading_; }

    void load(ProfileSource source);
    /// Ends the reading, and says so as the `problem`.
    void cancel();
    void analyse(trace::Grouping grouping, trace::Part part);
    /// Turns to another of the job's ranks.
    void pickRank(std::size_t index);
    /// Holds from the next analysis on. A profile without code has only operators.
    void setCalls(trace::Calls calls) { calls_ = calls; }
    void setWantsKernelTree(bool isWanted) { wantsKernelTree_ = isWanted; }

    const ProfileSource& source() const { return source_; }
    /// Names the rank too, if there are several.
    std::string title() const;
    bool isLoading() const { return loading_; }
    /// Why there is no trace, once that is known.
    const QString& problem() const { return problem_; }
    const std::shared_ptr<const LoadedTrace>& loaded() const { return loaded_; }
    /// By name, of the whole profile.
    const std::optional<trace::StepTable>& whole() const { return whole_; }
    const std::vector<trace::KernelTime>& wholeKernels() const { return wholeKernels_; }
    trace::Repairs repairs() const { return loaded_ ? loaded_->job->job.repairs : trace::Repairs(); }
    /// Of the whole profile. Is null without samples or stacks.
    const SharedCode& code() const { return code_; }
    const ProfileAnalysis& analysis() const { return analysis_; }

Q_SIGNALS:
    void progressed(double share);
    /// The source, its trace or its problem.
    void traceChanged();
    void analysisChanged();
    /// The files that were opened together are not of one job.
    void foundUnrelated();

private:
    void read(int ticket, const std::vector<std::filesystem::path>& files, bool mayBeUnrelated);
    /// Runs on the pool.
    void prepareRank(int ticket, std::shared_ptr<const LoadedJob> job, std::size_t index);
    void finishLoading(std::shared_ptr<const LoadedTrace> loaded, const QString& problem);
    /// Calls `action` on the UI thread, unless a later request has come by then.
    void deliver(const std::atomic<int>& counter, int ticket, std::function<void()> action);

    ProfileSource source_;
    bool loading_ = false;
    QString problem_;
    std::shared_ptr<const LoadedTrace> loaded_;
    std::optional<trace::StepTable> whole_;
    std::vector<trace::KernelTime> wholeKernels_;
    SharedCode code_;
    ProfileAnalysis analysis_;
    trace::Calls calls_ = trace::Calls::OwnCode;
    bool wantsKernelTree_ = false;
    trace::Grouping grouping_ = trace::Grouping::Name;
    std::atomic<int> reading_ = 0;
    std::atomic<int> analysing_ = 0;
    QThreadPool pool_;  ///< Last, so that it waits for its work while the rest still exists.
};

}  // namespace gfnprof::ui
