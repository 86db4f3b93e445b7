#include "record/run.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "config/backends.h"
#include "config/same_case.h"

namespace gfnprof {
namespace {

void addMachineFacts(Run& run, const Values& facts) {
    std::vector<std::string> earlier;
    for (const std::string& key : machineIdentity()) {
        const std::string before = run.machineFact(key);
        if (facts.has(key) && !before.empty() && facts.textOr(key) != before)
            earlier.push_back(text::join({key, before}, " "));
    }
    if (!earlier.empty() && !run.resumes.empty() && run.timed.size() > 0) {
        if (run.machine.has(kPartlyTimedOn)) earlier.insert(earlier.begin(), run.machine.textOr(kPartlyTimedOn));
        run.machine.set(kPartlyTimedOn, text::join(earlier, ", "));
    }
    for (const auto& [key, value] : facts) run.machine.set(key, value);
}

void keepTurnsBefore(std::vector<Turns>& all, std::int64_t iteration) {
    for (Turns& turns : all) {
        std::size_t kept = 0;
        for (std::int64_t end = turns.first; kept < turns.counts.size() && turns.counts[kept] <= iteration - end;
             ++kept)
            end += turns.counts[kept];
        turns.counts.resize(kept);
        turns.times.resize(std::min(kept, turns.times.size()));
    }
    std::erase_if(all, [](const Turns& turns) { return turns.counts.empty(); });
}

/// A turn whose iterations the run lacks, as in a file that was cut down by hand, is dropped.
void timeTurns(Run& run) {
    const std::int64_t warmup = run.config.get(opt::warmupIters).value_or(0);
    std::erase_if(run.turns, [&](const Turns& turns) { return turns.first < warmup; });
    keepTurnsBefore(run.turns, warmup + std::ssize(run.timed.ms));
    for (Turns& turns : run.turns) {
        auto start = run.timed.ms.cbegin() + (turns.first - warmup);
        for (std::size_t index = 0; index < turns.counts.size(); start += turns.counts[index++]) {
            if (index < turns.times.size()) continue;
            const std::span<const double> ms(start, start + turns.counts[index]);
            turns.times.push_back({stats::quantile(ms, 0.5), stats::sum(ms)});
        }
    }
}

/// An evaluation that is due at that very iteration will be made again.
void goBackTo(Run& run, std::int64_t iteration) {
    run.warmup.keepFirst(static_cast<std::size_t>(iteration));
    run.timed.keepFirst(static_cast<std::size_t>(iteration) - run.warmup.size());
    std::erase_if(run.evaluations, [&](const Evaluation& each) { return each.iteration >= iteration; });
    std::erase_if(run.samples, [&](const Samples& each) { return each.iteration >= iteration; });
    std::erase_if(run.compilations, [&](const Compilation& each) { return each.iteration > iteration; });
    std::erase_if(run.resumes, [&](const Resume& each) { return each.iteration > iteration; });
    keepTurnsBefore(run.turns, iteration);
    run.profile.reset();
    run.slowWork.clear();
    run.remarks.clear();
    if (run.unread && run.unread->iteration >= iteration) run.unread.reset();
    run.status = Status::Running;
    run.reason.clear();
    run.output.clear();
    run.summary =
        iteration > 0 ? Summary{.peakRssMb = run.summary.peakRssMb, .peakGpuMb = run.summary.peakGpuMb} : Summary();
    run.summarize();
}

struct Applier {
    Run* run;

    void operator()(Started event) const {
        run->id = std::move(event.id);
        run->started = std::move(event.time);
        run->config = std::move(event.config);
        run->settings = std::move(event.settings);
        run->machine = std::move(event.machine);
    }
    void operator()(const Described& event) const {
        for (const auto& [key, value] : event.config) run->config.set(key, value);
        for (const auto& [key, value] : event.settings) run->settings.set(key, value);
        addMachineFacts(*run, event.machine);
    }
    void operator()(const Resumed& event) const {
        if (event.continues) {
            run->status = Status::Running;
            run->reason.clear();
            return;
        }
        goBackTo(*run, event.iteration);
        run->resumes.push_back({event.iteration, event.time});
        if (run->timed.size() == 0 && event.machine != Values()) run->machine.erase(kPartlyTimedOn);
        addMachineFacts(*run, event.machine);
        for (const auto& [key, value] : event.settings) run->settings.set(key, value);
    }
    void operator()(Rehearsal event) const {
        if (!run->resumes.empty()) run->resumes.back().warmupMs = std::move(event.ms);
    }
    void operator()(WorkerTotals event) const { run->workers = std::move(event); }
    void operator()(const Message& /*event*/) const {}
    void operator()(Remark event) const { run->remarks.push_back(std::move(event)); }
    void operator()(UnreadLines event) const {
        event.iteration = std::min(event.iteration, run->iterationsMade());
        if (run->unread) {
            run->unread->count += event.count;
        } else {
            run->unread = std::move(event);
        }
    }
    void operator()(SlowWork event) const { run->slowWork.push_back(std::move(event)); }
    void operator()(const ProfiledIterations& event) const {
        std::vector<ProfiledIterations>& all = run->profiledIterations;
        if (all.empty() || all.back().first + all.back().count != event.first ||
            all.back().count + event.count > ProfiledIterations::kMostAtOnce)
            all.push_back({event.first});
        all.back().count += event.count;
    }
    void operator()(Compilation event) const { run->compilations.push_back(std::move(event)); }
    void operator()(const Prepared& event) const {
        run->prepared = event;
        run->warmup.reserve(run->config.get(opt::warmupIters).value_or(0));
        run->timed.reserve(run->config.get(opt::nIterations).value_or(0));
    }
    void operator()(const Iteration& event) const { (event.warmup ? run->warmup : run->timed).append(event); }
    void operator()(const Turn& event) const {
        if (run->turns.empty() || run->turns.back().group != event.group)
            run->turns.push_back({event.group, event.first});
        run->turns.back().counts.push_back(event.count);
    }
    void operator()(const Evaluation& event) const { run->evaluations.push_back(event); }
    void operator()(Samples event) const {
        if (!run->samples.empty()) run->samples.back().distribution.reset();
        run->samples.push_back(std::move(event));
    }
    void operator()(Profile event) const {
        if (!run->profile) {
            run->profile = std::move(event);
            return;
        }
        if (event.code) run->profile->code = std::move(event.code);
        run->profile->steps += event.steps;
        trace::addTable(run->profile->operators, event.operators);
        trace::addKernelTimes(run->profile->kernels, event.kernels);
        std::ranges::move(event.traces, std::back_inserter(run->profile->traces));
    }
    void operator()(Finished event) const {
        run->status = event.status;
        run->reason = std::move(event.reason);
        run->output = std::move(event.output);
        if (event.status != Status::Completed) {
            for (Series* series : {&run->warmup, &run->timed}) series->releaseRoom();
        }
        run->summary.peakRssMb = std::fmax(run->summary.peakRssMb, event.peakRssMb);
        run->summary.peakGpuMb = std::fmax(run->summary.peakGpuMb, event.peakGpuMb);
        run->summarize();
    }
};

}  // namespace

const std::vector<std::string>& machineIdentity() {
    static const std::vector<std::string> all = [] {
        std::vector<std::string> facts{"host", "cpu", "gpu", "blas", "python", "gfnprof", "build_type"};
        for (const config::Choice& library : config::backendLibraries()) facts.insert(facts.end() - 4, library.name);
        return facts;
    }();
    return all;
}

double WorkerTotals::requests() const {
    double total = 0;
    for (std::size_t index = 0; index < batchSizes.size(); ++index)
        total += static_cast<double>(index + 1) * batchSizes[index];
    return total;
}

void Notes::retag(const std::vector<std::string>& removed, const std::vector<std::string>& added) {
    for (const auto* entries : {&removed, &added}) {
        std::string all = text::join(*entries, " ");
        std::ranges::replace_if(all, [](char letter) { return letter == ',' || letter == '#'; }, ' ');
        for (const std::string& tag : text::split(all, ' ')) {
            std::erase(tags, tag);
            if (entries == &added && !tag.empty()) tags.push_back(tag);
        }
    }
}

void Run::apply(Event event) {
    std::visit(Applier{this}, std::move(event));
}

void Run::replay(const EventSink& sink) const {
    sink(Started{id, started, config, settings, machine});
    if (prepared) sink(*prepared);
    auto resume = resumes.begin();
    std::int64_t made = 0;
    auto profiled = profiledIterations.begin();
    const auto resumeUpTo = [&](std::int64_t iteration) {
        for (; profiled != profiledIterations.end() && profiled->first < numberOf(iteration); ++profiled)
            sink(*profiled);
        for (; resume != resumes.end() && resume->iteration <= iteration; ++resume) {
            sink(Resumed{made, resume->time});
            sink(Rehearsal{resume->warmupMs});
        }
    };
    for (const Series* series : {&warmup, &timed}) {
        series->forEachIteration([&](Iteration iteration) {
            resumeUpTo(made);
            iteration.warmup = series == &warmup;
            sink(std::move(iteration));
            ++made;
        });
    }
    resumeUpTo(made);
    for (const Turns& taken : turns) {
        for (std::int64_t first = taken.first; const std::int64_t count : taken.counts)
            sink(Turn{taken.group, std::exchange(first, first + count), count});
    }
    if (workers) sink(*workers);
    for (const Compilation& each : compilations) sink(each);
    for (const Evaluation& each : evaluations) sink(each);
    for (const Samples& each : samples) sink(each);
    if (profile) sink(*profile);
    for (const SlowWork& work : slowWork) sink(work);
    for (const Remark& remark : remarks) sink(remark);
    if (unread) sink(*unread);
    sink(status == Status::Running ? Finished{Status::Interrupted, "it was exported while it ran"}
                                   : Finished{status, reason, summary.peakRssMb, output, summary.peakGpuMb});
}

std::optional<Evaluation> Run::finalEvaluation() const {
    if (evaluations.empty()) return std::nullopt;
    const Evaluation& last = evaluations.back();
    const std::int64_t made = numberOf(iterationsMade()) - 1;
    if (brief || status == Status::Completed || last.iteration == made) return last;
    return Evaluation{.iteration = made, .seconds = kNaN, .logZTrue = last.logZTrue};
}

void Run::makeBrief() {
    if (const auto last = finalEvaluation()) evaluations = {*last};
    warmup = {};
    timed = {};
    compilations.clear();
    resumes.clear();
    workers.reset();
    samples.clear();
    profile.reset();
    profiledIterations.clear();
    slowWork.clear();
    remarks.clear();
    brief = true;
}

std::int64_t Run::numberOf(std::int64_t entry) const {
    std::int64_t number = entry + 1;
    for (const ProfiledIterations& gap : profiledIterations) number += gap.first <= number ? gap.count : 0;
    return number;
}

std::optional<std::int64_t> Run::entryOf(std::int64_t number) const {
    std::int64_t entry = number - 1;
    for (const ProfiledIterations& gap : profiledIterations) {
        if (gap.first > number) break;
        if (number < gap.first + gap.count) return std::nullopt;
        entry -= gap.count;
    }
    return entry >= 0 && entry < iterationsMade() ? std::optional(entry) : std::nullopt;
}

void Run::summarize() {
    if (timed.size() == 0) return;
    summary.iterations = static_cast<std::int64_t>(timed.size());
    summary.medianMs = stats::quantile(timed.ms, 0.5);
    summary.meanMs = stats::mean(timed.ms);
    summary.stdMs = stats::standardDeviation(timed.ms);
    summary.p95Ms = stats::quantile(timed.ms, 0.95);
    summary.elapsedS = stats::sum(timed.ms) / 1000;
    summary.meanTransitions = stats::mean(timed.transitions);
    summary.meanRows = stats::mean(timed.rows);
    summary.transitionsPerS = 1000 * summary.meanTransitions / summary.meanMs;
    timeTurns(*this);
}

bool Run::isFullyTimed() const {
    return status != Status::Failed && summary.iterations > 0 &&
           (isForeign() ? status == Status::Completed : summary.iterations == config.get(opt::nIterations).value_or(0));
}

std::string Run::machineKey() const {
    std::string key = machine.textOr(kPartlyTimedOn);
    for (const std::string& fact : machineIdentity()) key += machineFact(fact) + "\n";
    return key;
}

std::string Run::machineFact(const std::string& fact) const {
    return machine.textOr(fact, fact == "blas" && machine.has("torch") ? "mkl" : "");
}

std::string Run::caseKey() const {
    return config::caseIdentity(config).key() + machineKey();
}

bool Run::isForeign() const {
    return config::backendOf(config) == nullptr;
}

bool Run::isScript() const {
    return isForeign() || config::runsScript(config);
}

}  // namespace gfnprof
