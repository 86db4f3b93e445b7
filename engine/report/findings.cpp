#include "report/findings.h"

#include <algorithm>

#include "report/gpu_findings.h"
#include "stats/summary.h"
#include "trace/costs.h"
#include "trace/memory.h"

namespace gfnprof::report {
namespace {

using trace::Kind;
using trace::Span;
using trace::SpanRef;
using trace::Track;

/// Below this, finding and calling an operator's kernel takes about as long as the kernel.
constexpr double kShortCallUs = 20;

/// A sum over calls, and the call with the largest part in it.
struct Tally {
    double us = 0;
    double largestUs = -1;
    SpanRef largest;

    void add(double itsUs, SpanRef call) {
        us += itsUs;
        if (itsUs > largestUs) largest = call;
        largestUs = std::max(largestUs, itsUs);
    }
};

class Examiner {
public:
    explicit Examiner(const TraceSums& sums)
        : sums_(&sums),
          trace_(sums.trace),
          range_(sums.part.range),
          steps_(sums.steps),
          each_(steps_ > 0 ? " a step" : "") {
        for (const trace::Step& step : trace_->steps) addWindow(step.range);
        if (windows_.empty()) std::ranges::for_each(trace_->cycles, [this](trace::Range cycle) { addWindow(cycle); });
        std::ranges::sort(windows_, {}, &trace::Range::beginNs);
        for (std::int32_t track = 0; track < std::ssize(trace_->tracks); ++track) {
            if (trace_->tracks[track].type == Track::Type::Thread) measure(track);
        }
        // A copy to or from pageable memory blocks, whatever its name says.
        for (const trace::DeviceWork& work : sums.work) {
            const Span& kernel = (*trace_)[work.place];
            if (kernel.work == trace::Work::Copy && work.launch.call &&
                kernel.endNs() <= (*trace_)[work.launch.call].endNs())
                addWait(work.launch.call);
        }
        std::ranges::sort(windows_, {}, &trace::Range::lengthNs);
    }

    std::vector<Finding> all() const {
        std::vector<Finding> found{step()};
        std::ranges::move(gpuFindings(*sums_, wallUs_), std::back_inserter(found));
        found.insert(found.end(), {synchronisations(), phases(), dispatch(), outside(), largest(), unevenSteps()});
        if (sums_->part.isWhole()) {
            for (const trace::MemoryCurve& curve : trace::memoryCurves(*trace_)) found.push_back(memory(curve));
        }
        std::erase_if(found, [](const Finding& finding) { return finding.text.empty(); });
        return found;
    }

private:
    void addWindow(trace::Range window) {
        window = {std::max(window.beginNs, range_.beginNs), std::min(window.endNs, range_.endNs)};
        if (window.lengthNs() <= 0) return;
        windows_.push_back(window);
        wallUs_ += static_cast<double>(window.lengthNs()) / 1000;
    }

    /// The profiler's own wait at its end is in no step.
    void addWait(SpanRef call) {
        const Span& span = (*trace_)[call];
        const auto later = std::ranges::upper_bound(windows_, span.startNs, {}, &trace::Range::beginNs);
        if (later == windows_.begin() || !std::prev(later)->contains(span.startNs)) return;
        ++waits_;
        waiting_.add(static_cast<double>(range_.overlapNs(span)) / 1000, call);
    }

    void measure(std::int32_t track) {
        const Track& thread = trace_->tracks[track];
        const trace::Costs costs(*trace_, thread, sums_->part);
        std::vector<bool> insideWork(thread.spans.size());
        std::vector<Tally*> phaseOfSpan(thread.spans.size());
        for (std::int32_t index = 0; index < std::ssize(thread.spans); ++index) {
            const Span& span = thread.spans[index];
            const std::string& name = trace_->texts[span.name];
            const bool inside = span.parent >= 0 && insideWork[span.parent];
            const bool dispatched = name.starts_with("aten::");
            insideWork[index] = inside || dispatched;
            if (!range_.touches(span)) continue;
            const SpanRef call{track, index};
            const double selfUs = static_cast<double>(costs.selfNs[index]) / 1000;
            const double totalUs = static_cast<double>(range_.overlapNs(span)) / 1000;
            cpuUs_ += selfUs;
            Tally*& phase = phaseOfSpan[index] = span.parent >= 0 ? phaseOfSpan[span.parent] : nullptr;
            if (const std::string_view opened = phase == nullptr ? phaseOf(*trace_, span) : ""; !opened.empty()) {
                phase = &phases_[opened];
                phase->add(totalUs, call);
            }
            if (span.kind == Kind::Annotation || span.kind == Kind::Step) outside_.add(selfUs, call);
            if (span.kind == Kind::Operator) operators_[span.name].add(selfUs, call);
            if (dispatched && !inside && !span.continues) callsUs_.push_back(totalUs);
            if (span.kind == Kind::Runtime && name.ends_with("Synchronize")) addWait(call);
        }
    }

    double perStep(double amount) const { return steps_ > 0 ? amount / steps_ : amount; }
    std::string timePerStep(double microseconds) const { return text::duration(perStep(microseconds) / 1e6); }
    Evidence at(const Tally& tally) const { return Evidence::of(*trace_, tally.largest); }
    Evidence at(trace::Range range) const { return {.range = range, .rank = trace_->rank}; }
    Evidence atMedianStep() const { return windows_.empty() ? Evidence() : at(windows_[windows_.size() / 2]); }
    /// While a GPU is kept busy, a faster CPU would change nothing.
    bool cpuSetsPace() const { return sums_->gpus.empty() || waitsForCpu(sums_->gpus); }

    Finding step() const {
        if (steps_ <= 0) {
            return {
                "The recording takes " + timePerStep(wallUs_) + " and marks no steps.",
                trace_->steps.empty() ? "Give the profiler a schedule and call its step() to get times per step." : "",
                atMedianStep()};
        }
        return {"A step takes " + timePerStep(wallUs_) + " under the profiler" +
                    (steps_ == 1 ? "." : ", as the mean of " + text::meanCount(steps_) + "."),
                "", atMedianStep()};
    }

    Finding phases() const {
        std::vector<std::pair<std::string_view, Tally>> rows(phases_.begin(), phases_.end());
        std::erase_if(rows, [&](const auto& row) { return row.second.us < 0.01 * cpuUs_; });
        if (rows.empty() || cpuUs_ <= 0) return {};
        std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second.us; });
        rows.resize(std::min<std::size_t>(rows.size(), 5));
        std::vector<std::string> parts(rows.size());
        std::ranges::transform(rows, parts.begin(), [&](const auto& row) {
            return std::string(row.first) + " " + wholePercent(row.second.us / cpuUs_);
        });
        return {"CPU time goes to " + text::join(parts, ", ") + ".", "", at(rows.front().second)};
    }

    Finding synchronisations() const {
        if (sums_->gpus.empty() || waiting_.us <= 0.02 * wallUs_) return {};
        return {"The CPU waits for the GPU " + timePerStep(waiting_.us) + each_ + ", in " +
                    text::counted(waits_, "synchronisation") + " in all.",
                cpuSetsPace() ? "It cannot run ahead past one, so call item(), cpu() and the like less often." : "",
                at(waiting_)};
    }

    Finding dispatch() const {
        if (perStep(static_cast<double>(callsUs_.size())) < 2) return {};
        const double median = stats::quantile(callsUs_, 0.5);
        double shortUs = 0;
        for (const double call : callsUs_) shortUs += call < kShortCallUs ? call : 0;
        const double share = shortUs / stats::sum(callsUs_);
        const std::string sentence = text::meanCount(perStep(static_cast<double>(callsUs_.size()))) + " operators" +
                                     each_ + ", median " + text::significant(median) + " µs";
        if (!(share > 0.5) || shortUs < 0.2 * cpuUs_ || !cpuSetsPace()) return {sentence + ".", "", atMedianStep()};
        return {sentence + ": dispatch dominates. Calls under 20 µs take " + wholePercent(share) +
                    " of the operators' time.",
                "Fewer and larger ones would help, as from a larger batch or from compiling.", atMedianStep()};
    }

    Finding outside() const {
        if (outside_.us <= 0.25 * cpuUs_) return {};
        const char* advice = trace_->has(Track::Type::Frames)
                                 ? "Group by function to see which code that is."
                                 : "Record with with_stack=True, or run the script with --script, to see which code.";
        return {wholePercent(outside_.us / cpuUs_) +
                    " of the CPU time is in no operator: the program's own code, waiting, and the profiler's overhead.",
                cpuSetsPace() ? advice : "", at(outside_)};
    }

    Finding largest() const {
        const auto top = std::ranges::max_element(operators_, {}, &Tally::us);
        if (top->us <= 0.03 * cpuUs_) return {};
        const std::string& name = trace_->nameOf(top->largest);
        const auto row = std::ranges::find(sums_->operators, name, &trace::Operator::name);
        const bool rated =
            row != sums_->operators.end() && row->flops > 0 && row->deviceTotalUs == 0 && row->cpuTotalUs > 0;
        return {name + " is the largest operator, with " + wholePercent(top->us / cpuUs_) + " of the CPU time" +
                    (rated ? ", at " + text::significant(row->flops / row->cpuTotalUs / 1000) + " GFLOP/s." : "."),
                cpuSetsPace() && top->us > 0.2 * cpuUs_ ? "Group by shape or stack to see which of its calls cost most."
                                                        : "",
                at(*top)};
    }

    Finding unevenSteps() const {
        if (!sums_->part.isWhole() || trace_->steps.size() < 3) return {};
        std::vector<double> lengths;
        lengths.reserve(trace_->steps.size());
        for (const trace::Step& each : trace_->steps) lengths.push_back(static_cast<double>(each.range.lengthNs()));
        const auto longest = std::ranges::max_element(lengths);
        const double ratio = *longest / stats::quantile(lengths, 0.5);
        if (ratio < 1.5) return {};
        const trace::Step& slowest = trace_->steps[longest - lengths.begin()];
        return {"Step " + std::to_string(slowest.number) + " takes " + text::significant(ratio) +
                    "× the median step, and weighs on the means.",
                "Look at that step by itself, and skip more steps if it is still warming up.", at(slowest.range)};
    }

    Finding memory(const trace::MemoryCurve& curve) const {
        const std::int64_t peakNs = curve.timeNs[curve.peak];
        return {curve.device + " tensor memory peaks at " + text::bytes(curve.bytes[curve.peak]) +
                    (curve.absolute ? "" : " above the start") +
                    (curve.peakOwner.empty() ? "" : ", in " + curve.peakOwner) + ", with " +
                    text::meanCount(perStep(static_cast<double>(curve.allocations))) + " allocations" + each_ + ".",
                "", curve.peakCall ? Evidence::of(*trace_, curve.peakCall) : at(trace::Range{peakNs, peakNs + 1000})};
    }

    const TraceSums* sums_;
    const trace::Trace* trace_;
    trace::Range range_;
    double steps_;
    std::string each_;
    std::vector<trace::Range> windows_;  ///< The steps, or else the cycles. The shortest comes first.
    double wallUs_ = 0;
    double cpuUs_ = 0;
    Tally outside_;
    Tally waiting_;
    std::int64_t waits_ = 0;
    std::map<std::string_view, Tally> phases_;
    std::vector<double> callsUs_;  ///< Of the ATen operators that no other one calls.
    std::vector<Tally> operators_ = std::vector<Tally>(trace_->texts.size());  ///< Self time by name.
};

}  // namespace

TraceSums::TraceSums(const trace::Trace& whole, trace::Part itsPart)
    : trace(&whole),
      part(itsPart),
      steps(whole.stepsIn(part.range)),
      operators(trace::operatorTable(whole, trace::Grouping::Name, part)),
      work(trace::deviceWork(whole, part)),
      gpus(trace::gpuTimes(whole, part)) {
    kernels.add(whole, work);
}

std::vector<Finding> findings(const TraceSums& sums) {
    return Examiner(sums).all();
}

}  // namespace gfnprof::report
