#pragma once

#include <map>

#include "trace/device_work.h"
#include "trace/diff.h"
#include "trace/flops.h"
#include "trace/kernel_times.h"

namespace gfnprof::trace {

/// A mean of what only some calls report. It is NaN if none does.
struct WeightedMean {
    double sum = 0;
    double weight = 0;

    void add(double value, double itsWeight);
    double value() const { return sum / weight; }
};

struct Kernel : KernelTime {
    Work work = Work::Compute;
    double leastUs = std::numeric_limits<double>::infinity();
    double greatestUs = 0;
    SpanRef longest;                             ///< Its longest call, in the trace that was added last.
    std::map<std::string, double> usByLauncher;  ///< By operator, or by runtime call where there is none.
    WeightedMean blocksPerSm;
    WeightedMean occupancyPercent;
    /// These two are of the matrix products whose longest kernel it is, over the time of all their kernels.
    WeightedMean teraflopsPerS;
    WeightedMean gigabytesPerS;

    /// The one with the most of its time. Is empty if no launch is in the trace.
    std::string launcher() const;
};

/// The calls of one matrix product with the same shapes and type.
struct Product {
    std::string name;
    ProductShape shape;
    std::int64_t calls = 0;
    double totalUs = 0;      ///< Of their kernels.
    WeightedMean callRates;  ///< In TFLOP/s, with each call counting alike.

    double teraflopsPerS() const { return shape.flops * static_cast<double>(calls) / totalUs / 1e6; }
    /// Is NaN if the type is unknown.
    double gigabytesPerS() const;
};

/// The greatest total comes first in both.
struct KernelTable {
    std::vector<Kernel> kernels;
    std::vector<Product> products;

    /// A product counts whole if its longest kernel is in the work.
    void add(const Trace& trace, const std::vector<DeviceWork>& work);
    std::vector<KernelTime> times() const { return {kernels.begin(), kernels.end()}; }
};

/// A kernel's name can go on for thousands of letters of template arguments. A sentence has room for a hundred.
std::string shortKernelName(const std::string& name);

std::vector<KernelTime> kernelTimes(const Trace& trace);
/// Kernels in the form that a diff takes, with their time as both kinds of self time.
StepTable asStepTable(const std::vector<KernelTime>& kernels, double steps);
/// Compares them per step. There are no rows unless both have kernels.
std::vector<Difference> diffKernels(const std::vector<KernelTime>& base, double baseSteps,
                                    const std::vector<KernelTime>& other, double otherSteps);

}  // namespace gfnprof::trace
