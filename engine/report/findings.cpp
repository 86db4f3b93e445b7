#include "report/findings.h"

#include <algorithm>

#include "base/text.h"
#include "stats/summary.h"
#include "trace/costs.h"
#include "trace/memory.h"

namespace gfnprof::report {
namespace {

using trace::Kind;
using trace::Span;
using trace::Track;

/// Below this, finding and calling an operator's kernel takes about as long as the kernel.
constexpr double kShortCallUs = 20;

std::string percent(double share) {
    return text::fixed(100 * share, 0) + "%";
}

class Examiner {
public:
    Examiner(const trace::Trace& trace, trace::Range range)
        : trace_(&trace), range_(range), steps_(trace.stepsIn(range)), each_(steps_ > 0 ? " a step" : "") {
        for (const trace::Step& step : trace.steps) addWindow(step.range);
        if (windows_.empty()) addWindow(trace.extent);
        for (const Track& track : trace.tracks) {
            if (track.type == Track::Type::Thread) measure(track);
        }
    }

    std::vector<std::string> all(const std::vector<trace::Operator>& table) const {
        std::vector<std::string> sentences{step(),    phases(),       device(table), dispatch(),
                                           outside(), largest(table), unevenSteps()};
        if (range_ == trace::Range()) {
            for (const trace::MemoryCurve& curve : trace::memoryCurves(*trace_)) sentences.push_back(memory(curve));
        }
        std::erase(sentences, "");
        return sentences;
    }

private:
    void addWindow(trace::Range window) {
        window = {std::max(window.beginNs, range_.beginNs), std::min(window.endNs, range_.endNs)};
        if (window.lengthNs() <= 0) return;
        windows_.push_back(window);
        wallUs_ += static_cast<double>(window.lengthNs()) / 1000;
    }

    void measure(const Track& thread) {
        const trace::Costs costs(thread, range_);
        std::vector<bool> insideWork(thread.spans.size());
        for (std::size_t index = 0; index < thread.spans.size(); ++index) {
            const Span& span = thread.spans[index];
            const std::string& name = trace_->texts[span.name];
            const bool inside = span.parent >= 0 && insideWork[span.parent];
            const bool dispatched = name.starts_with("aten::");
            insideWork[index] = inside || dispatched;
            if (!range_.touches(span)) continue;
            const double selfUs = static_cast<double>(costs.selfNs[index]) / 1000;
            const double totalUs = static_cast<double>(range_.overlapNs(span)) / 1000;
            cpuUs_ += selfUs;
            if (span.kind == Kind::Annotation || span.kind == Kind::Step) outsideUs_ += selfUs;
            if (span.kind == Kind::Operator) ownUs_[span.name] += selfUs;
            if (dispatched && !inside) callsUs_.push_back(totalUs);
            if (span.kind == Kind::Runtime && name.ends_with("Synchronize")) {
                ++waits_;
                waitUs_ += totalUs;
            }
        }
    }

    double perStep(double amount) const { return steps_ > 0 ? amount / steps_ : amount; }
    std::string timePerStep(double microseconds) const { return text::duration(perStep(microseconds) / 1e6); }

    std::string step() const {
        if (steps_ <= 0) return "The recording takes " + timePerStep(wallUs_) + " and marks no steps.";
        return "A step takes " + timePerStep(wallUs_) + " under the profiler" +
               (steps_ == 1 ? "." : ", as the mean of " + text::meanCount(steps_) + ".");
    }

    std::string phases() const {
        std::vector<trace::Operator> rows = trace::operatorTable(*trace_, trace::Grouping::Phase, range_);
        std::erase_if(rows, [&](const trace::Operator& row) {
            return row.name.starts_with('[') || row.selfCpuUs < 0.01 * cpuUs_;
        });
        rows.resize(std::min<std::size_t>(rows.size(), 5));
        std::vector<std::string> parts(rows.size());
        std::ranges::transform(rows, parts.begin(), [&](const trace::Operator& row) {
            return row.name + " " + percent(row.selfCpuUs / cpuUs_);
        });
        return parts.empty() || cpuUs_ <= 0 ? "" : "CPU time goes to " + text::join(parts, ", ") + ".";
    }

    /// The time within the steps in which some stream of some GPU works.
    double busyUs() const {
        std::vector<trace::Range> kernels;
        for (const Track& track : trace_->tracks) {
            for (std::size_t index = 0; track.type == Track::Type::Stream && index < track.spans.size(); ++index)
                kernels.push_back({track.spans[index].startNs, track.spans[index].endNs()});
        }
        std::ranges::sort(kernels, {}, &trace::Range::beginNs);
        std::vector<trace::Range> windows = windows_;
        std::ranges::sort(windows, {}, &trace::Range::beginNs);
        double busy = 0;
        auto kernel = kernels.begin();
        for (const trace::Range window : windows) {
            for (std::int64_t until = window.beginNs; kernel != kernels.end() && kernel->beginNs < window.endNs;
                 ++kernel) {
                const std::int64_t end = std::min(kernel->endNs, window.endNs);
                busy += static_cast<double>(std::max<std::int64_t>(0, end - std::max(until, kernel->beginNs))) / 1000;
                until = std::max(until, end);
                if (kernel->endNs > window.endNs) break;
            }
        }
        return busy;
    }

    std::string device(const std::vector<trace::Operator>& table) const {
        if (!trace_->has(Track::Type::Stream) || wallUs_ <= 0) return {};
        const double idle = 1 - (busyUs() / wallUs_);
        std::string sentence = "GPU idle for " + percent(idle) + (idle > 0.5 ? ": it waits for the CPU." : ".");
        double allUs = 0;
        for (const trace::Operator& row : table) allUs += row.selfDeviceUs;
        if (allUs > 0) {
            const auto top = std::ranges::max_element(table, {}, &trace::Operator::selfDeviceUs);
            sentence += " " + top->name + " has the most of its work, " + percent(top->selfDeviceUs / allUs) + ".";
        }
        if (waitUs_ > 0.02 * wallUs_) {
            sentence += " The CPU waits for it " + timePerStep(waitUs_) + each_ + ", in " +
                        text::counted(waits_, "synchronisation") + " in all.";
        }
        return sentence;
    }

    std::string dispatch() const {
        if (perStep(static_cast<double>(callsUs_.size())) < 2) return {};
        const double median = stats::quantile(callsUs_, 0.5);
        double shortUs = 0;
        for (const double call : callsUs_) shortUs += call < kShortCallUs ? call : 0;
        const double share = shortUs / stats::sum(callsUs_);
        const std::string sentence = text::meanCount(perStep(static_cast<double>(callsUs_.size()))) + " operators" +
                                     each_ + ", median " + text::significant(median) + " µs";
        if (!(share > 0.5) || shortUs < 0.2 * cpuUs_) return sentence + ".";
        return sentence + ": dispatch dominates. Calls under 20 µs take " + percent(share) +
               " of the operators' time, so fewer and larger ones would help.";
    }

    std::string outside() const {
        if (outsideUs_ <= 0.25 * cpuUs_) return {};
        return percent(outsideUs_ / cpuUs_) +
               " of the CPU time is in no operator: the program's own code, waiting, and the profiler's overhead.";
    }

    std::string largest(const std::vector<trace::Operator>& table) const {
        const auto top = std::ranges::max_element(ownUs_);
        if (*top <= 0.03 * cpuUs_) return {};
        const std::string& name = trace_->texts[static_cast<trace::TextId>(top - ownUs_.begin())];
        const auto row = std::ranges::find(table, name, &trace::Operator::name);
        const bool rated = row != table.end() && row->flops > 0 && row->deviceTotalUs == 0 && row->cpuTotalUs > 0;
        return name + " is the largest operator, with " + percent(*top / cpuUs_) + " of the CPU time" +
               (rated ? ", at " + text::significant(row->flops / row->cpuTotalUs / 1000) + " GFLOP/s." : ".");
    }

    std::string unevenSteps() const {
        if (range_ != trace::Range() || trace_->steps.size() < 3) return {};
        std::vector<double> lengths;
        lengths.reserve(trace_->steps.size());
        for (const trace::Step& each : trace_->steps) lengths.push_back(static_cast<double>(each.range.lengthNs()));
        const auto slowest = std::ranges::max_element(lengths);
        const double ratio = *slowest / stats::quantile(lengths, 0.5);
        if (ratio < 1.5) return {};
        return "Step " + std::to_string(trace_->steps[slowest - lengths.begin()].number) + " takes " +
               text::significant(ratio) + "× the median step, and weighs on the means.";
    }

    std::string memory(const trace::MemoryCurve& curve) const {
        return curve.device + " tensor memory peaks at " + text::bytes(curve.bytes[curve.peak]) +
               (curve.absolute ? "" : " above the start") + (curve.peakOwner.empty() ? "" : ", in " + curve.peakOwner) +
               ", with " + text::meanCount(perStep(static_cast<double>(curve.allocations))) + " allocations" + each_ +
               ".";
    }

    const trace::Trace* trace_;
    trace::Range range_;
    double steps_;
    std::string each_;
    std::vector<trace::Range> windows_;
    double wallUs_ = 0;
    double cpuUs_ = 0;
    double outsideUs_ = 0;
    double waitUs_ = 0;
    std::int64_t waits_ = 0;
    std::vector<double> callsUs_;  ///< Of the ATen operators that no other one calls.
    std::vector<double> ownUs_ = std::vector<double>(trace_->texts.size());  ///< By name.
};

}  // namespace

std::vector<std::string> findings(const trace::Trace& trace, trace::Range range,
                                  const std::vector<trace::Operator>* byName) {
    const Examiner examiner(trace, range);
    return byName != nullptr ? examiner.all(*byName)
                             : examiner.all(trace::operatorTable(trace, trace::Grouping::Name, range));
}

}  // namespace gfnprof::report
