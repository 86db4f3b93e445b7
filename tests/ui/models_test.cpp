#include <QAbstractItemModelTester>
#include <algorithm>

#include "figure/curve.h"
#include "models/call_tree_model.h"
#include "models/selection.h"
#include "models/table_model.h"
#include "report/profile_tables.h"
#include "support/cases.h"
#include "support/suite.h"
#include "support/traces.h"

namespace gfnprof::test {

class ModelsTest : public QObject {
    Q_OBJECT

    static QString rowText(const QAbstractItemModel& model, int row, int lastColumn) {
        QStringList cells;
        for (int column = 0; column <= lastColumn; ++column) cells << model.index(row, column).data().toString();
        return cells.join("|");
    }

private Q_SLOTS:
    void operatorSharesAreOfAllSelfTime() {
        ui::TableModel model;
        const QAbstractItemModelTester tester(&model);
        model.setTable(report::operatorTable({{{"<b>a</b>", 2, 1000, 4000}, {"b", 1200, 3000, 3000}}}));
        QCOMPARE(model.columnCount(), 7);
        QCOMPARE(rowText(model, 0, 6), "<b>a</b>|25.0|1.00|100.0|4.00|2|2,000");
        QCOMPARE(rowText(model, 1, 6), "b|75.0|3.00|75.0|3.00|1,200|2.50");
        GFNPROF_VERIFY_CONTAINS(model.index(0, 0).data(Qt::ToolTipRole).toString(), "&lt;b&gt;a");
        model.setTable(report::operatorTable({{{"a", 4, 1000, 1000, 2000, 8000, 0, 0, 0, 0, 16e6}}, 2}));
        QCOMPARE(rowText(model, 0, 16),
                 "a|100.0|1.00|100.0|1.00|4|250|0.500|2|100.0|2.00|400.0|8.00|2,000|1.00|16.0|2.00");
    }

    void theCallTreeIsASoundModel() {
        ui::CallTreeModel model;
        const QAbstractItemModelTester tester(&model);
        const trace::Trace trace = traceOf({{"a", 1, 0, 4000}, {"b", 1, 0, 1000}, {"c", 1, 1000, 2000}});
        model.setTree(std::make_shared<const std::vector<trace::CallNode>>(trace::callTree(trace)), 2);
        QCOMPARE(rowText(model, 0, 5), "a|100.0|2.00|25.0|0.500|0.500");
        QCOMPARE(model.index(1, 0, model.index(0, 0)).data(), "b");
    }

    void aNamedBaselineThatIsRestartedAndStoppedGivesWayToTheDefault() {
        const auto baselineAmong = [](const Run& named) {
            const ui::RunSnapshot runs{{std::make_shared<const Run>(runOf("a", "", {8})),
                                        std::make_shared<const Run>(runOf("b", "compile=step", {2})),
                                        std::make_shared<const Run>(named)}};
            return ui::Selection(runs, {.baseline = "c", .prefersEager = true}, 1).comparison().rows.front().label;
        };
        Run named = runOf("c", "compile=loss", {4});
        QCOMPARE(baselineAmong(named), "loss");
        named.config.set(opt::nIterations, std::int64_t{5});
        named.status = Status::Stopped;
        QCOMPARE(baselineAmong(named), "eager");
    }

    void theEnvelopeKeepsEverySpike() {
        std::vector<double> ms(100'000, 2);
        ms[12'344] = 90;
        ms[77'776] = 0.5;
        const Run run = runOf("a", "", ms);
        const figure::Points points = figure::Curve(run, figure::Measure::Time).envelope(0, 200'000, 100);
        QVERIFY(points.x.size() <= 200);
        QCOMPARE(points.x.at(std::ranges::find(points.y, 90) - points.y.begin()), 12'345.0);
        QCOMPARE(points.x.at(std::ranges::find(points.y, 0.5) - points.y.begin()), 77'777.0);
    }

    void theRollingMedianIsCentredAndSpansTheWarmUp() {
        Run run = runOf("a", "", {900, 200, 300, 400});
        run.apply(Iteration{true, 100, 0, 100});
        const figure::Curve curve(run, figure::Measure::TimePerTransition);
        for (std::int64_t iteration = 1; const double expected : {5.0, 2.0, 3.0, 3.0, 3.5})
            QCOMPARE(curve.medianAround(iteration++, 3), expected);
    }
};

GFNPROF_SUITE(Models);

}  // namespace gfnprof::test

#include "models_test.moc"
