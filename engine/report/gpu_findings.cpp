#include "report/gpu_findings.h"

#include <cmath>

#include "report/gpu_tables.h"

namespace gfnprof::report {
namespace {

using trace::GpuTime;
using trace::IdleCause;
using trace::shortKernelName;

/// A smaller share of the span is not worth a finding of its own.
constexpr double kNotableShare = 0.1;
/// Launching a kernel takes the CPU about this long.
constexpr double kShortKernelUs = 10;

class GpuExaminer {
public:
    explicit GpuExaminer(const TraceSums& sums)
        : sums_(&sums), steps_(sums.part.isWhole() && sums.steps >= 1 ? sums.steps : 0) {}

    Finding lag(double stepsUs) const {
        const GpuTime& gpu = *std::ranges::max_element(sums_->gpus, {}, &GpuTime::spanUs);
        if (steps_ == 0 || gpu.spanUs < 1.2 * stepsUs || gpu.idleUs() > 0.5 * gpu.spanUs) return {};
        return {"The GPU runs behind the CPU: its work lasts " + timeOf(gpu.spanUs) +
                    ", so the step above is only the time to launch it.",
                "Time steps only after torch.cuda.synchronize().",
                Evidence::of(*sums_->trace, sums_->work.back().place)};
    }

    Finding use(const GpuTime& gpu) const {
        const std::string start = gpuLabel(gpu, false) + " is idle for " + shareOf(gpu.idleUs(), gpu) + " of the " +
                                  text::duration(gpu.spanUs / 1e6) + " from its first work to its last";
        if (gpu.idleHostUs < kNotableShare * gpu.spanUs || gpu.causes.empty()) {
            return {start + ", and computes for " + shareOf(gpu.computeUs, gpu) + ".", "",
                    at({sums_->work.front().time.beginNs, sums_->work.back().time.endNs})};
        }
        const IdleCause& cause = gpu.causes.front();
        return {start + ". It waits for the CPU for " + shareOf(gpu.idleHostUs, gpu) + ", most of all for " +
                    cause.name + " (" + shareOf(cause.us, gpu) + ", " + timeOf(cause.us) + ").",
                adviceFor(cause), at(cause.longest)};
    }

    Finding otherGaps(const GpuTime& gpu) const {
        if (gpu.idleOtherUs < kNotableShare * gpu.spanUs) return {};
        return {subject(gpu) + " is idle for " + shareOf(gpu.idleOtherUs, gpu) +
                    " in long gaps before work that is launched already, or whose launch is not in the trace.",
                "Look for a stream that waits for an event, and for another process on the GPU.",
                at(gpu.longestOtherGap)};
    }

    Finding shortGaps(const GpuTime& gpu) const {
        if (gpu.idleBetweenKernelsUs < kNotableShare * gpu.spanUs) return {};
        return {
            subject(gpu) + " spends " + shareOf(gpu.idleBetweenKernelsUs, gpu) + " in the gaps between queued kernels.",
            "Fewer and larger kernels would help, as from torch.compile or a CUDA graph.",
            largestOf(trace::Work::Compute)};
    }

    Finding communication(const GpuTime& gpu) const {
        if (gpu.exposedCommunicationUs < kNotableShare * gpu.spanUs) return {};
        return {subject(gpu) + " only communicates for " + shareOf(gpu.exposedCommunicationUs, gpu) + " (" +
                    timeOf(gpu.exposedCommunicationUs) + "). Compute overlaps " +
                    wholePercent(1 - (gpu.exposedCommunicationUs / gpu.communicationUs)) + " of its communication.",
                "That includes waiting for other ranks, so open all their traces together. Then overlap it with "
                "compute, or send less.",
                largestOf(trace::Work::Communication)};
    }

    Finding copies(const GpuTime& gpu) const {
        if (gpu.exposedCopyUs < kNotableShare * gpu.spanUs) return {};
        return {subject(gpu) + " only copies for " + shareOf(gpu.exposedCopyUs, gpu) + " (" +
                    timeOf(gpu.exposedCopyUs) + ").",
                "Keep tensors on the GPU, or copy from pinned memory with non_blocking=True.",
                largestOf(trace::Work::Copy)};
    }

    /// The two largest.
    std::vector<Finding> kernels() const {
        double allUs = 0;
        for (const trace::Kernel& kernel : sums_->kernels.kernels) allUs += kernel.totalUs;
        std::vector<Finding> found;
        for (const trace::Kernel& kernel : sums_->kernels.kernels) {
            if (found.size() == 2 || !(kernel.totalUs > (found.empty() ? 0 : 0.5 * kNotableShare) * allUs)) break;
            const double rate = kernel.teraflopsPerS.value();
            found.push_back({(found.empty() ? "The largest kernel has " : "The next has ") +
                                 wholePercent(kernel.totalUs / allUs) + " of the GPU's work, in " +
                                 text::counted(kernel.calls, "call") + " of " +
                                 text::duration(kernel.totalUs / static_cast<double>(kernel.calls) / 1e6) +
                                 (std::isnan(rate) ? "" : " at " + text::significant(rate) + " TFLOP/s") +
                                 (kernel.launcher().empty() ? "" : " from " + shortKernelName(kernel.launcher())) +
                                 ": " + shortKernelName(kernel.name) + ".",
                             found.empty() ? adviceFor(kernel) : "", Evidence::of(*sums_->trace, kernel.longest)});
        }
        return found;
    }

private:
    static std::string shareOf(double us, const GpuTime& gpu) { return wholePercent(us / gpu.spanUs); }
    std::string subject(const GpuTime& gpu) const { return sums_->gpus.size() > 1 ? "GPU " + gpu.device : "The GPU"; }
    std::string timeOf(double us) const {
        return steps_ > 0 ? text::duration(us / steps_ / 1e6) + " a step" : text::duration(us / 1e6);
    }
    Evidence at(trace::Range range) const { return {.range = range, .rank = sums_->trace->rank}; }
    Evidence largestOf(trace::Work work) const {
        const auto kernel = std::ranges::find(sums_->kernels.kernels, work, &trace::Kernel::work);
        return kernel != sums_->kernels.kernels.end() ? Evidence::of(*sums_->trace, kernel->longest) : Evidence();
    }

    std::string adviceFor(const IdleCause& cause) const {
        if (cause.source == IdleCause::Source::DataLoader)
            return "Give the DataLoader more workers and pin_memory=True, or prepare the data once beforehand.";
        double workUs = 0;
        for (const trace::Kernel& kernel : sums_->kernels.kernels) workUs += kernel.totalUs;
        if (workUs < kShortKernelUs * static_cast<double>(sums_->work.size()))
            return "Its kernels end sooner than the CPU can launch the next: use a larger batch, torch.compile or a "
                   "CUDA graph.";
        if (cause.source == IdleCause::Source::Unknown && !sums_->trace->has(trace::Track::Type::Frames))
            return "Record with with_stack=True, or name phases with record_function, to see which code that is.";
        return "Shorten that work, or let it overlap the GPU's by not reading results back before it.";
    }

    std::string adviceFor(const trace::Kernel& kernel) const {
        if (kernel.work != trace::Work::Compute) return {};
        if (waitsForCpu(sums_->gpus)) return "Mend the idle time first, or a faster kernel may only add to it.";
        if (kernel.blocksPerSm.value() < 1) return "It has too few blocks to fill the GPU, so try a larger batch.";
        return "The GPU sets the pace, so begin there: try a lower precision, other shapes or a fused operator.";
    }

    const TraceSums* sums_;
    double steps_;  ///< Is 0 where times are not given by the step.
};

}  // namespace

bool waitsForCpu(const std::vector<GpuTime>& gpus) {
    return std::ranges::any_of(gpus, [](const GpuTime& gpu) { return gpu.idleHostUs > kNotableShare * gpu.spanUs; });
}

std::vector<Finding> gpuFindings(const TraceSums& sums, double stepsUs) {
    if (sums.gpus.empty()) return {};
    const GpuExaminer examiner(sums);
    std::vector<Finding> found{examiner.lag(stepsUs)};
    for (const GpuTime& gpu : sums.gpus) {
        if (gpu.spanUs <= 0) continue;
        found.insert(found.end(), {examiner.use(gpu), examiner.communication(gpu), examiner.copies(gpu),
                                   examiner.otherGaps(gpu), examiner.shortGaps(gpu)});
    }
    std::ranges::move(examiner.kernels(), std::back_inserter(found));
    return found;
}

}  // namespace gfnprof::report
