#pragma once

#include <QObject>
#include <QThreadPool>
#include <atomic>
#include <filesystem>
#include <memory>
#include <optional>

#include "models/call_tree_model.h"
#include "models/loaded_trace.h"
#include "record/events.h"
#include "trace/diff.h"

namespace gfnprof::ui {

/// A run's profile, or a file that was opened.
struct ProfileSource {
    QString key;
    QString label;
    int slot = 0;
    std::string title;
    std::string caption;  ///< Empty if it follows from the trace.
    std::vector<std::filesystem::path> files;
    std::optional<trace::StepTable> stored;  ///< A run's record has its table, even without its trace.
};

/// What the views show of a trace, for one grouping and range.
struct ProfileAnalysis {
    trace::Grouping grouping = trace::Grouping::Name;
    trace::Range range;
    trace::StepTable table;
    std::vector<trace::Operator> phases;
    SharedCallTree tree;  ///< Null until the trace is there.
    std::vector<std::string> findings;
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
    void analyse(trace::Grouping grouping, trace::Range range);

    const ProfileSource& source() const { return source_; }
    bool isLoading() const { return loading_; }
    /// Why there is no trace, once that is known.
    const QString& problem() const { return problem_; }
    const std::shared_ptr<const LoadedTrace>& loaded() const { return loaded_; }
    /// By name, of the whole profile.
    const std::optional<trace::StepTable>& whole() const { return whole_; }
    const ProfileAnalysis& analysis() const { return analysis_; }

Q_SIGNALS:
    void progressed(double share);
    /// The source, its trace or its problem.
    void traceChanged();
    void analysisChanged();

private:
    void read(int ticket, const std::vector<std::filesystem::path>& files);
    void finishLoading(std::shared_ptr<const LoadedTrace> loaded, const QString& problem);
    /// Calls `action` on the UI thread, unless a later request has come by then.
    void deliver(const std::atomic<int>& counter, int ticket, std::function<void()> action);

    ProfileSource source_;
    bool loading_ = false;
    QString problem_;
    std::shared_ptr<const LoadedTrace> loaded_;
    std::optional<trace::StepTable> whole_;
    ProfileAnalysis analysis_;
    trace::Grouping grouping_ = trace::Grouping::Name;
    std::atomic<int> reading_ = 0;
    std::atomic<int> analysing_ = 0;
    QThreadPool pool_;  ///< Last, so that it waits for its work while the rest still exists.
};

}  // namespace gfnprof::ui
