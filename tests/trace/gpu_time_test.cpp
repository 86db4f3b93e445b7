#include "trace/gpu_time.h"

#include <random>

#include "support/suite.h"
#include "support/trace_properties.h"
#include "support/traces.h"
#include "trace/kernel_table.h"

namespace gfnprof::test {

class GpuTimeTest : public QObject {
    Q_OBJECT

    /// The span and its parts, counted one microsecond at a time.
    static std::array<double, 6> countedSplit(const std::vector<Call>& calls, std::int64_t fromUs, std::int64_t toUs) {
        std::array<double, 6> split{};
        auto& [span, compute, communication, exposedCommunication, exposedCopy, idle] = split;
        double pause = 0;
        for (std::int64_t time = fromUs; time < toUs; ++time) {
            const auto runs = [&](const char* name) {
                return std::ranges::any_of(calls, [&](const Call& call) {
                    return call.name == name && call.startUs <= time && time < call.startUs + call.durationUs;
                });
            };
            const bool computes = runs("gemm") || runs("Memset");
            if (!computes && !runs("ncclKernel") && !runs("Memcpy")) {
                pause += span > 0 ? 1 : 0;
                continue;
            }
            span += pause + 1;
            idle += std::exchange(pause, 0);
            communication += runs("ncclKernel") ? 1 : 0;
            double& exposed = runs("ncclKernel") ? exposedCommunication : exposedCopy;
            ++(computes ? compute : exposed);
        }
        return split;
    }

private Q_SLOTS:
    void theSplitIsWhatACountOfMicrosecondsGives() {
        std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
        const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
        const std::array<std::pair<const char*, const char*>, 4> kinds{
            {{"gemm", "kernel"}, {"ncclKernel", "kernel"}, {"Memcpy", "gpu_memcpy"}, {"Memset", "gpu_memset"}}};
        for (int trial = 0; trial < 1000; ++trial) {
            std::vector<Call> calls{{"phase", 1, below(100), below(200), "user_annotation"}};
            for (int link = 1, count = 1 + below(12); link <= count; ++link) {
                const auto [name, category] = kinds.at(below(4));
                calls.push_back({name, 7 + below(3), below(300), 1 + below(40), category, link});
                if (below(4) > 0)
                    calls.push_back({"cudaLaunchKernel", 1 + below(2), below(300), below(9), "cuda_runtime", link});
            }
            const trace::Trace trace = traceOf(calls);
            const std::int64_t fromUs = trial % 2 == 0 ? 0 : below(200);
            const std::int64_t toUs = trial % 2 == 0 ? 400 : fromUs + 1 + below(200);
            const trace::Part part{{1000 * fromUs, 1000 * toUs}, true};
            const std::vector<trace::GpuTime> gpus = trace::gpuTimes(trace, part);
            const trace::GpuTime gpu = gpus.empty() ? trace::GpuTime() : gpus.at(0);
            QVERIFY2((std::array{gpu.spanUs, gpu.computeUs, gpu.communicationUs, gpu.exposedCommunicationUs,
                                 gpu.exposedCopyUs, gpu.idleUs()}) == countedSplit(calls, fromUs, toUs),
                     traceText(calls).c_str());
            QCOMPARE(brokenProperty(trace) + brokenProperty(trace, part) + brokenProperty(trace, {part.range}), "");
        }
    }

    void aRangeOfKernelsHasTheirOperators() {
        const trace::Trace trace = traceOf({{"aten::mm", 1, 0, 10},
                                            {"cudaLaunchKernel", 1, 2, 3, "cuda_runtime", 1},
                                            {"gemm", 7, 100, 400, "kernel", 1}});
        const trace::Range range{200'000, 300'000};
        QCOMPARE(trace::operatorTable(trace, trace::Grouping::Name, {range, true}),
                 (std::vector<trace::Operator>{{"aten::mm", 1, 0, 0, 100, 100}}));
        QCOMPARE(trace::operatorTable(trace, trace::Grouping::Name, {range}).size(), 0);
    }

    void theKernelTreeHasKernelsBelowTheirLaunches() {
        const trace::Trace trace = traceOf({{"decode", 1, 0, 50, "user_annotation"},
                                            {"aten::mm", 1, 1, 10},
                                            {"cudaLaunchKernel", 1, 2, 3, "cuda_runtime", 1},
                                            {"cudaGraphLaunch", 1, 20, 3, "cuda_runtime", 2},
                                            {"gemm", 7, 100, 10, "kernel", 1},
                                            {"attention", 7, 110, 30, "kernel", 2},
                                            {"attention", 7, 140, 30, "kernel", 2},
                                            {"earlier", 7, 0, 5, "kernel", 3}});
        const auto tree = trace::kernelTree(trace, trace::deviceWork(trace), trace::Calls::Operators);
        std::set<std::string> paths;
        for (const trace::CallNode& leaf : tree) {
            std::string path = leaf.name + " " + text::fixed(leaf.selfUs, 0);
            for (std::size_t node = leaf.parent; node != 0; node = tree[node].parent)
                path.insert(0, tree[node].name + "/");
            if (leaf.children.empty()) paths.insert(path);
        }
        QCOMPARE(text::join({paths.begin(), paths.end()}, "; "),
                 "decode/aten::mm/gemm 10; decode/cudaGraphLaunch/attention 60; earlier 5");
    }
};

GFNPROF_SUITE(GpuTime);

}  // namespace gfnprof::test

#include "gpu_time_test.moc"
