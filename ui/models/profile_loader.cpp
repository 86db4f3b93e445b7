#include "models/profile_loader.h"

#include <utility>

#include "models/shown_run.h"
#include "report/code_report.h"
#include "report/job_report.h"
#include "trace/reader.h"

namespace gfnprof::ui {

namespace {

using trace::Calls;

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
        nodes = trace::callTreeWithFrames(*trace, ownOnly, analysis.part);
    } else {
        nodes = trace::callTree(*trace, analysis.part);
    }
    analysis.tree = std::make_shared<const std::vector<trace::CallNode>>(std::move(nodes));
    analysis.treeSteps = usesSamples ? 1 : analysis.table.steps;
}

void addKernelTree(ProfileAnalysis& analysis, const report::TraceSums& sums, Calls calls) {
    if (sums.gpus.empty()) return;
    if (!sums.trace->has(trace::Track::Type::Frames)) calls = Calls::Operators;
    if (calls == Calls::OwnCode && !(analysis.code && analysis.code->profile.hasOwnCode())) calls = Calls::AllCode;
    analysis.kernelTree =
        std::make_shared<const std::vector<trace::CallNode>>(trace::kernelTree(*sums.trace, sums.work, calls));
}

/// Files such as a trace before a change and one after it, which are better compared than added up.
bool areUnrelated(const trace::Job& job) {
    return job.ranks.size() == 1 &&
           job.repairs.count(trace::Damage::OtherProcess) + job.repairs.count(trace::Damage::CyclesOverlap) > 0;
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
    wholeKernels_ = source_.storedKernels;
    code_ = source_.sampled;
    analysis_ = {.table = whole_.value_or(trace::StepTable{}), .code = code_};
    if (code_) report::lead(analysis_.findings, code_->findings);
    loading_ = !source_.files.empty();
    // A script that does not use torch never had a trace.
    const bool lacksTrace = !loading_ && !(code_ && analysis_.table.operators.empty());
    problem_ = lacksTrace ? "This run's trace is not in the library, so only its tables can be shown." : "";
    if (loading_)
        pool_.start([this, ticket, files = source_.files, isOfRun = source_.stored.has_value()] {
            read(ticket, files, !isOfRun && files.size() > 1);
        });
    Q_EMIT traceChanged();
    Q_EMIT analysisChanged();
    if (!loading_) analyse(grouping_, {});
}

void ProfileLoader::read(int ticket, const std::vector<std::filesystem::path>& files, bool mayBeUnrelated) {
    try {
        double reported = 0;
        const auto report = [&](double share) {
            if (reading_ != ticket) throw std::runtime_error("dropped");
            if (share - reported >= 0.01)
                deliver(reading_, ticket, [this, share = reported = share] { Q_EMIT progressed(share); });
        };
        trace::Job read = trace::readJob(files, report);
        if (mayBeUnrelated && areUnrelated(read)) {
            deliver(reading_, ticket, [this] { Q_EMIT foundUnrelated(); });
            return;
        }
        const auto job = std::make_shared<const LoadedJob>(std::move(read));
        prepareRank(ticket, job, report::leadingRank(job->ranks));
    } catch (const std::exception& error) {
        deliver(reading_, ticket, [this, message = qt(error.what())] { finishLoading(nullptr, message); });
    }
}

void ProfileLoader::prepareRank(int ticket, std::shared_ptr<const LoadedJob> job, std::size_t index) {
    const auto loaded = std::make_shared<const LoadedTrace>(std::move(job), index);
    const trace::Trace& trace = loaded->trace;
    const trace::StepTable whole{trace::operatorTable(trace), trace.stepsIn({})};
    deliver(reading_, ticket,
            [this, loaded, whole, kernels = trace::kernelTimes(trace), traced = tracedCodeOf(trace, {})] {
                whole_ = whole;
                wholeKernels_ = kernels;
                code_ = source_.sampled ? source_.sampled : traced;
                finishLoading(loaded, {});
            });
}

void ProfileLoader::pickRank(std::size_t index) {
    if (!loaded_) return;
    pool_.start([this, job = loaded_->job, index, ticket = ++reading_] { prepareRank(ticket, job, index); });
}

std::string ProfileLoader::title() const {
    const bool hasRanks = loaded_ && !loaded_->job->ranks.empty();
    return source_.title + (hasRanks ? ", rank " + std::to_string(loaded_->trace.rank.value_or(0)) : "");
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

void ProfileLoader::analyse(trace::Grouping grouping, trace::Part part) {
    grouping_ = grouping;
    if (loading_ || (!loaded_ && !code_)) return;
    const ProfileAnalysis known{.part = part, .table = whole_.value_or(trace::StepTable{}), .code = code_};
    pool_.start([this, grouping, part, known, calls = calls_, wantsKernelTree = wantsKernelTree_, loaded = loaded_,
                 ticket = ++analysing_] {
        if (analysing_ != ticket) return;
        const auto result = std::make_shared<ProfileAnalysis>(known);
        if (loaded) {
            const trace::Trace& trace = loaded->trace;
            report::TraceSums sums(trace, part);
            result->grouping = grouping;
            result->table = {
                grouping == trace::Grouping::Name ? sums.operators : trace::operatorTable(trace, grouping, part),
                sums.steps};
            result->phases = trace::operatorTable(trace, trace::Grouping::Phase, part);
            result->findings = report::findings(sums);
            if (known.code && known.code->profile.samples == 0 && !part.isWhole())
                result->code = tracedCodeOf(trace, part.range);
            if (wantsKernelTree) addKernelTree(*result, sums, calls);
            result->kernels = std::move(sums.kernels);
            result->gpus = std::move(sums.gpus);
        }
        if (const SharedCode& code = result->code; code && (code->profile.samples == 0 || part.isWhole()))
            report::lead(result->findings, code->findings);
        if (loaded && part.isWhole()) {
            const std::vector<report::Finding>& ofJob = loaded->job->findings;
            // Of one rank alone, there is only to say that the others are missing.
            result->findings.insert(loaded->job->ranks.empty() ? result->findings.end() : result->findings.begin(),
                                    ofJob.begin(), ofJob.end());
        }
        addTree(*result, loaded ? &loaded->trace : nullptr, calls);
        deliver(analysing_, ticket, [this, result] {
            analysis_ = std::move(*result);
            Q_EMIT analysisChanged();
        });
    });
}

}  // namespace gfnprof::ui
