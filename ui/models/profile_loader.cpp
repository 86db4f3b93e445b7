#include "models/profile_loader.h"

#include <utility>

#include "models/shown_run.h"
#include "report/code_report.h"
#include "report/findings.h"
#include "trace/reader.h"

namespace gfnprof::ui {

namespace {

SharedCode tracedCodeOf(const trace::Trace& trace, trace::Range range) {
    ProfiledCode code{trace::codeOf(trace, range)};
    if (code.profile.stacks.empty()) return nullptr;
    code.meanMs = code.profile.totalMs();
    code.findings = report::codeFindings(code.profile);
    return std::make_shared<const ProfiledCode>(std::move(code));
}

/// `trace` is null for a run that has only samples.
void addTree(ProfileAnalysis& analysis, const trace::Trace* trace, Calls calls) {
    const trace::CodeProfile* code = analysis.code ? &analysis.code->profile : nullptr;
    const bool ownOnly = calls == Calls::OwnCode && code != nullptr && code->hasOwnCode();
    const bool usesSamples = code != nullptr && code->samples > 0 && (calls != Calls::Operators || trace == nullptr);
    std::vector<trace::CallNode> nodes;
    if (usesSamples) {
        nodes = trace::callTree(*code, ownOnly);
    } else if (code != nullptr && calls != Calls::Operators) {
        nodes = trace::callTreeWithFrames(*trace, ownOnly, analysis.range);
    } else {
        nodes = trace::callTree(*trace, analysis.range);
    }
    analysis.tree = std::make_shared<const std::vector<trace::CallNode>>(std::move(nodes));
    analysis.treeSteps = usesSamples ? 1 : analysis.table.steps;
}

}  // namespace

SharedCode sampledCodeOf(const Run& run) {
    if (run.code() == nullptr) return nullptr;
    return std::make_shared<const ProfiledCode>(
        ProfiledCode{*run.code(), stats::sum(run.timed.ms) / static_cast<double>(run.timed.size()),
                     report::codeFindings(*run.code(), &run),
                     run.prepared ? run.prepared->compiled.places : std::vector<CompilePlace>()});
}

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
    code_ = source_.sampled;
    analysis_ = {.table = whole_.value_or(trace::StepTable{}), .code = code_};
    if (code_) analysis_.findings = code_->findings;
    loading_ = !source_.files.empty();
    // A script that does not use torch never had a trace.
    const bool lacksTrace = !loading_ && !(code_ && analysis_.table.operators.empty());
    problem_ = lacksTrace ? "This run's trace is not in the library, so only its tables can be shown." : "";
    if (loading_) pool_.start([this, ticket, files = source_.files] { read(ticket, files); });
    Q_EMIT traceChanged();
    Q_EMIT analysisChanged();
    if (!loading_) analyse(grouping_, {});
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
        deliver(reading_, ticket, [this, loaded, whole, traced = tracedCodeOf(loaded->trace, {})] {
            whole_ = whole;
            if (!code_) code_ = traced;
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
    if (loading_ || (!loaded_ && !code_)) return;
    const ProfileAnalysis known{.range = range, .table = whole_.value_or(trace::StepTable{}), .code = code_};
    pool_.start([this, grouping, range, known, calls = calls_, loaded = loaded_, ticket = ++analysing_] {
        if (analysing_ != ticket) return;
        const auto result = std::make_shared<ProfileAnalysis>(known);
        if (loaded) {
            const trace::Trace& trace = loaded->trace;
            result->grouping = grouping;
            result->table = {trace::operatorTable(trace, grouping, range), trace.stepsIn(range)};
            result->phases = trace::operatorTable(trace, trace::Grouping::Phase, range);
            result->findings = report::findings(trace, range);
            if (known.code && known.code->profile.samples == 0 && range != trace::Range())
                result->code = tracedCodeOf(trace, range);
        }
        if (const SharedCode& code = result->code; code && (code->profile.samples == 0 || range == trace::Range()))
            result->findings.insert(result->findings.begin(), code->findings.begin(), code->findings.end());
        addTree(*result, loaded ? &loaded->trace : nullptr, calls);
        deliver(analysing_, ticket, [this, result] {
            analysis_ = std::move(*result);
            Q_EMIT analysisChanged();
        });
    });
}

}  // namespace gfnprof::ui
