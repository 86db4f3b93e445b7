#include "trace/operator_table.h"

#include "support/suite.h"

namespace gfnprof::test {

class OperatorTableTest : public QObject {
    Q_OBJECT

    using Table = std::vector<trace::Operator>;

    /// The spans' times are in µs.
    static Table tableOf(std::vector<trace::Span> spans) {
        for (trace::Span& span : spans)
            span = {span.name, span.thread, 1000 * span.startNs, 1000 * span.durationNs, 1000 * span.deviceNs};
        return trace::operatorTable(trace::buildCallTree(spans));
    }

private Q_SLOTS:
    void selfTimeLeavesOutDirectChildrenInAnyOrder() {
        QCOMPARE(tableOf({{"c", 1, 2, 1}, {"b", 1, 0, 4}, {"a", 1, 0, 20}, {"b", 1, 4, 3}}),
                 (Table{{"a", 1, 13, 20}, {"b", 2, 6, 7}, {"c", 1, 1, 1}}));
    }

    void threadsAndPartialOverlapsDoNotNest() {
        QCOMPARE(tableOf({{"a", 1, 0, 10}, {"b", 2, 1, 5}, {"c", 1, 8, 4}}),
                 (Table{{"a", 1, 10, 10}, {"b", 1, 5, 5}, {"c", 1, 4, 4}}));
    }

    void anOnlyChildOfTheSameNameIsAbsorbed() {
        QCOMPARE(tableOf({{"div", 1, 0, 10}, {"div", 1, 1, 8}, {"div", 1, 2, 6}, {"to", 1, 3, 1}}),
                 (Table{{"div", 1, 9, 10}, {"to", 1, 1, 1}}));
        QCOMPARE(tableOf({{"div", 1, 0, 10}, {"div", 1, 1, 2}, {"to", 1, 5, 1}}),
                 (Table{{"div", 2, 9, 12}, {"to", 1, 1, 1}}));
    }

    void stepsFoldIntoOneRow() {
        QCOMPARE(tableOf({{"ProfilerStep#1", 1, 0, 2}, {"ProfilerStep#2", 1, 2, 3}}),
                 (Table{{"ProfilerStep*", 2, 5, 5}}));
    }

    void deviceTimeAddsUpTheTree() {
        QCOMPARE(tableOf({{"linear", 1, 0, 10, 1}, {"mm", 1, 1, 2, 30}}),
                 (Table{{"linear", 1, 8, 10, 1, 31}, {"mm", 1, 2, 2, 30, 30}}));
    }
};

GFNPROF_SUITE(OperatorTable);

}  // namespace gfnprof::test

#include "operator_table_test.moc"
