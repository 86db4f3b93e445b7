#include "trace/operator_table.h"

#include <random>

#include "support/suite.h"
#include "support/trace_helpers.h"
#include "support/trace_properties.h"
#include "support/traces.h"
#include "trace/diff.h"

namespace gfnprof::test {

class OperatorTableTest : public QObject {
    Q_OBJECT

    using Table = std::vector<trace::Operator>;

    static Table tableOf(const std::vector<Call>& calls, trace::Range range = {}) {
        return trace::operatorTable(traceOf(calls), trace::Grouping::Name, {range});
    }
    static trace::Operator cudaRow(const std::string& name, trace::Grouping grouping = trace::Grouping::Name) {
        const Table table = trace::operatorTable(trace::parseTrace(cudaTraceText()), grouping);
        return table.at(std::ranges::find(table, name, &trace::Operator::name) - table.begin());
    }

private Q_SLOTS:
    void selfTimeLeavesOutDirectChildrenInAnyOrder() {
        QCOMPARE(tableOf({{"c", 1, 2, 1}, {"b", 1, 0, 4}, {"a", 1, 0, 20}, {"b", 1, 4, 3}}),
                 (Table{{"a", 1, 13, 20}, {"b", 2, 6, 7}, {"c", 1, 1, 1}}));
    }

    void threadsDoNotNestAndAnOverlapCountsOnce() {
        QCOMPARE(tableOf({{"a", 1, 0, 10}, {"b", 2, 1, 5}, {"c", 1, 8, 4}}),
                 (Table{{"a", 1, 8, 8}, {"b", 1, 5, 5}, {"c", 1, 4, 4}}));
    }

    void aRangeThatCrossesAStepKeepsItsTotalAndLeavesTheStepWhole() {
        const std::vector<Call> calls{{"ProfilerStep#1", 1, 0, 100},
                                      {"round", 1, 10, 120, "user_annotation"},
                                      {"mm", 1, 20, 50},
                                      {"ProfilerStep#2", 1, 105, 95},
                                      {"mm", 1, 140, 50}};
        QCOMPARE(tableOf(calls), (Table{{"mm", 2, 100, 100}, {"round", 1, 70, 120}, {"ProfilerStep*", 2, 30, 195}}));
        QCOMPARE(traceOf(calls).repairs.count(trace::Damage::Crossing), 1);
    }

    void aCallThatRunsIntoItsSiblingEndsThere() {
        const trace::Trace trace = traceOf({{"parent", 1, 0, 10}, {"a", 1, 0, 6}, {"b", 1, 3, 7}});
        QCOMPARE(trace::operatorTable(trace), (Table{{"b", 1, 7, 7}, {"a", 1, 3, 3}, {"parent", 1, 0, 10}}));
        QCOMPARE(trace.repairs.count(trace::Damage::Overlap), 1);
    }

    void anOnlyChildOfTheSameNameIsAbsorbed() {
        QCOMPARE(tableOf({{"div", 1, 0, 10}, {"div", 1, 1, 8}, {"div", 1, 2, 6}, {"to", 1, 3, 1}}),
                 (Table{{"div", 1, 9, 10}, {"to", 1, 1, 1}}));
        QCOMPARE(tableOf({{"div", 1, 0, 10}, {"div", 1, 1, 2}, {"to", 1, 5, 1}}),
                 (Table{{"div", 2, 9, 12}, {"to", 1, 1, 1}}));
        QCOMPARE(tableOf({{"div", 1, 0, 10}, {"div", 1, 1, 2}, {"launch", 1, 5, 1, "cuda_runtime"}}),
                 (Table{{"div", 1, 9, 10}, {"launch", 1, 1, 1}}));
    }

    void stepsFoldIntoOneRow() {
        QCOMPARE(tableOf({{"ProfilerStep#1", 1, 0, 2}, {"ProfilerStep#2", 1, 2, 3}}),
                 (Table{{"ProfilerStep*", 2, 5, 5}}));
    }

    void aRangeCutsTheCallsInIt() {
        const std::vector<Call> calls{{"ProfilerStep#0", 1, 0, 20}, {"a", 1, 2, 6}, {"b", 1, 15, 1}};
        QCOMPARE(tableOf(calls, {5000, 10000}), (Table{{"a", 1, 3, 3}, {"ProfilerStep*", 1, 2, 5}}));
        QCOMPARE(traceOf(calls).stepsIn({5000, 10000}), 0.25);
    }

    void eachKernelAndAllocationBelongsToOneOperator() {
        QCOMPARE(cudaRow("aten::mm"), (trace::Operator{"aten::mm", 1, 15, 20, 30, 30, 0, 0, 512, 512, 48}));
        QCOMPARE(cudaRow("loss"), (trace::Operator{"loss", 1, 20, 40, 0, 30, 0, 0, 0, 512}));
        QCOMPARE(cudaRow("MmBackward0").selfDeviceUs, 14.0);
        QCOMPARE(cudaRow("[memory]").selfDeviceBytes, -512.0);
        QCOMPARE(trace::operatorTable(trace::parseTrace(cudaTraceText())).size(), 6);
        const trace::MemoryCurve curve = trace::memoryCurves(trace::parseTrace(cudaTraceText())).at(0);
        QCOMPARE(curve.bytes, (std::vector{1512.0, 1000.0}));
        QCOMPARE(curve.peakOwner, "aten::mm");
    }

    void theBackwardPassHasTheForwardOnesModuleAndStack() {
        using enum trace::Grouping;
        QCOMPARE(cudaRow("aten::mm", Shape).group, "[[2, 3], [3, 4]]");
        QCOMPARE(cudaRow("MmBackward0", Stack).group, "train.py(7): step");
        QCOMPARE(cudaRow("Linear_0", Module).selfCpuUs, 30.0);
        QCOMPARE(cudaRow("Linear_0", Module).selfDeviceUs, 44.0);
        QCOMPARE(cudaRow("loss", Phase).selfCpuUs, 40.0);
        QCOMPARE(cudaRow("backward", Phase).selfCpuUs, 10.0);
    }

    void theCallTreeJoinsCallsOnTheSamePath() {
        const auto tree = trace::callTree(
            traceOf({{"a", 1, 0, 10}, {"c", 1, 1, 2}, {"a", 2, 0, 5}, {"c", 2, 1, 1}, {"c", 2, 6, 20}}));
        QCOMPARE(tree.size(), 4);
        QCOMPARE(tree[0].totalUs, 35.0);
        const trace::CallNode& second = tree[tree[0].children.at(1)];
        QCOMPARE(std::tuple(second.name, second.calls, second.selfUs, second.totalUs), std::tuple("a", 2, 12.0, 15.0));
        QCOMPARE(tree[second.children.at(0)].totalUs, 3.0);
    }

    void aDiffIsPerStepAndOrderedByItsShare() {
        const auto rows = trace::diffTables({{{"gone", 2, 4}, {"slow", 2, 10}, {"fast", 4, 8}, {"flat", 2, 2}}, 2},
                                            {{{"new", 1, 6}, {"slow", 1, 14}, {"fast", 1, 1}, {"flat", 1, 1}}, 1});
        std::string summary;
        for (const trace::Difference& row : rows)
            summary += row.name + " " + std::string(row.change) + " " + text::fixed(row.share, 1) + "; ";
        QCOMPARE(summary, "slow slower 0.9; new added 0.6; fast faster -0.3; gone removed -0.2; flat same 0.0; ");
    }

    void selfTimesAreNeverNegativeAndSumToTheTimeCovered() {
        std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
        const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
        for (int trial = 0; trial < 3000; ++trial) {
            std::vector<Call> calls(1 + below(40));
            for (Call& call : calls) {
                call = {
                    std::string(1, static_cast<char>('a' + below(3))), below(2), below(60), below(1 + below(60)),
                    std::array{"cpu_op", "cpu_op", "user_annotation", "cuda_runtime", "python_function"}.at(below(5))};
                if (call.category == "user_annotation" && below(3) == 0)
                    call.name = "ProfilerStep#" + std::to_string(below(9));
            }
            const std::int64_t begin = std::int64_t{1000} * below(60);
            const trace::Trace trace = traceOf(calls);
            QVERIFY2((brokenProperty(trace) + brokenProperty(trace, {{begin, begin + below(40'000)}})).empty(),
                     traceText(calls).c_str());
            std::set<std::pair<int, std::int64_t>> covered;
            for (const Call& call : calls) {
                for (std::int64_t us = 0; call.category != "python_function" && us < call.durationUs; ++us)
                    covered.emplace(call.thread, call.startUs + us);
            }
            QVERIFY2(trace::totalSelfCpuUs(trace::operatorTable(trace)) == static_cast<double>(covered.size()),
                     traceText(calls).c_str());
        }
    }
};

GFNPROF_SUITE(OperatorTable);

}  // namespace gfnprof::test

#include "operator_table_test.moc"
