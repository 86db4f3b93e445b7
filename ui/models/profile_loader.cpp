#include "models/profile_loader.h"

#include <utility>

#include "models/shown_run.h"
#include "report/findings.h"
#include "trace/reader.h"

namespace gfnprof::ui {

ProfileLoader::ProfileLoader(QObject* parent) : QObject(parent) {
    pool_.setMaxThreadCount(1);
}

void ProfileLoader::deliver(const std::atomic<int>& counter, int ticket, std::function<void()> action) {
    QMetaObject::invokeMethod(
        this,
        [&counter, ticket, task = std::move(action)] {
            if (counter == ticket) task();
        },
        Qt::QueuedConnection);
}

void ProfileLoader::load(ProfileSource source) {
    const int ticket = ++reading_;
    ++analysing_;
    source_ = std::move(source);
    loaded_.reset();
    whole_ = source_.stored;
    analysis_ = {.table = whole_.value_or(trace::StepTable{})};
    loading_ = !source_.files.empty();
    problem_ = loading_ ? "" : "This run's trace is not in the library, so only its table can be shown.";
    if (loading_) pool_.start([this, ticket, files = source_.files] { read(ticket, files); });
    Q_EMIT traceChanged();
    Q_EMIT analysisChanged();
}

void ProfileLoader::read(int ticket, const std::vector<std::filesystem::path>& files) {
    try {
        double reported = 0;
        const auto report = [&](double share) {
            if (reading_ != ticket) throw std::runtime_error("dropped");
            if (share - reported >= 0.01)
                deliver(reading_, ticket, [this, share = reported = share] { Q_EMIT progressed(share); });
        };
        const auto loaded = std::make_shared<const LoadedTrace>(trace::readTrace(files, report));
        const trace::StepTable whole{trace::operatorTable(loaded->trace), loaded->trace.stepsIn({})};
        deliver(reading_, ticket, [this, loaded, whole] {
            whole_ = whole;
            finishLoading(loaded, {});
        });
    } catch (const std::exception& error) {
        deliver(reading_, ticket, [this, message = qt(error.what())] { finishLoading(nullptr, message); });
    }
}

void ProfileLoader::cancel() {
    if (!loading_) return;
    ++reading_;
    finishLoading(nullptr, "Loading was cancelled. Pick it again to load it.");
}

void ProfileLoader::finishLoading(std::shared_ptr<const LoadedTrace> loaded, const QString& problem) {
    loading_ = false;
    loaded_ = std::move(loaded);
    problem_ = problem;
    Q_EMIT traceChanged();
    analyse(grouping_, {});
}

void ProfileLoader::analyse(trace::Grouping grouping, trace::Range range) {
    grouping_ = grouping;
    if (!loaded_) return;
    pool_.start([this, grouping, range, loaded = loaded_, ticket = ++analysing_] {
        if (analysing_ != ticket) return;
        const trace::Trace& trace = loaded->trace;
        const auto result = std::make_shared<ProfileAnalysis>(
            ProfileAnalysis{grouping,
                            range,
                            {trace::operatorTable(trace, grouping, range), trace.stepsIn(range)},
                            trace::operatorTable(trace, trace::Grouping::Phase, range),
                            std::make_shared<const std::vector<trace::CallNode>>(trace::callTree(trace, range)),
                            report::findings(trace, range)});
        deliver(analysing_, ticket, [this, result] {
            analysis_ = std::move(*result);
            Q_EMIT analysisChanged();
        });
    });
}

}  // namespace gfnprof::ui
