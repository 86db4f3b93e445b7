#include "compare/comparison.h"
#include "config/request.h"
#include "config/schedule.h"
#include "record/result_file.h"
#include "report/findings.h"
#include "report/latex.h"
#include "report/profile_tables.h"
#include "report/run_details.h"
#include "report/table_formats.h"
#include "support/suite.h"
#include "support/trace_helpers.h"
#include "support/traces.h"

namespace gfnprof::test {

class ReportTest : public QObject {
    Q_OBJECT

    static QString findingsOf(const trace::Trace& trace) {
        QStringList lines;
        for (const report::Finding& finding : report::findings({trace, {}}))
            lines << QString::fromStdString(finding.text);
        return lines.join('\n');
    }
    static report::Table tableNamed(const std::string& name) {
        return report::operatorTable({{{name, 1200, 1234.5, 2000}}, 2}).only({"Operator", "Self ms", "Calls/step"});
    }

private Q_SLOTS:
    void wideAndCombiningCharactersLineUpInATerminal() {
        const std::vector<std::string> names{"日本", "e\u0301"};
        const auto name = report::Column::ofText("name", "", [&](std::size_t row) { return names[row]; });
        const auto mark = report::Column::ofText("|", "", [](std::size_t /*row*/) { return std::string("|"); });
        QCOMPARE(report::toPlainText(report::Table::of(2, {name, mark})), "name  |\n日本  |\ne\u0301     |\n");
    }

    void aSweepOfLibrariesIsGroupedByScenarioAndHasItsCommand() {
        std::vector<Run> runs;
        for (config::Case& each : config::Request({{"preset", {"libraries"}}, {"env", {"hypergrid"}}}).cases()) {
            each.settings.set(opt::sweep, "one");
            runs.push_back({.config = each.config, .settings = each.settings});
        }
        const compare::Grouping grouping = compare::groupRuns(pointersTo(runs), {});
        std::vector<compare::Runs> groups(grouping.groups.size());
        std::ranges::transform(grouping.groups, groups.begin(),
                               [](const auto& group) { return compare::representatives(group); });
        QCOMPARE(text::join(groupLabels(groups), "; "),
                 "hypergrid-ndim 2 · hypergrid-height 8; hypergrid-ndim 4 · hypergrid-height 16; hypergrid-ndim 4 · "
                 "hypergrid-height 32");
        QCOMPARE(text::join(distinguishingLabels(groups.front()), "; "),
                 "native · step; torchgfn · eager; gfnx · step");
        QCOMPARE(compare::defaultBaselines(pointersTo(runs), false),
                 (std::vector<std::size_t>{3, 4, 5, 3, 4, 5, 3, 4, 5}));
        QVERIFY(report::commandFor(pointersTo(runs)).starts_with("gfnprof run --preset libraries "));
    }

    void aPartOfAStepIsNotScaledUpToAWholeOne() {
        const auto header = [](double steps) {
            return QString::fromStdString(report::toCsv(report::operatorTable({{{"mm", 3, 10, 10}}, steps})));
        };
        QVERIFY(header(1).contains("/step"));
        QVERIFY(!header(0.25).contains("/step"));
    }
    void theGpuIsIdleWhereNoStreamWorks() {
        // Kernels cover 20–50 and 45–59 of a step of 100 µs, and only their span counts. The annotation on the GPU is
        // no work.
        const QString text = findingsOf(trace::parseTrace(cudaTraceText()));
        GFNPROF_VERIFY_CONTAINS(text, "A step takes 100 µs");
        GFNPROF_VERIFY_CONTAINS(text, "is idle for 0% of the 39.0 µs");
        GFNPROF_VERIFY_CONTAINS(text, "GPU 0 tensor memory peaks at 1.51 kB, in aten::mm");
    }

    void dispatchDominatesOnlyIfShortCallsTakeTheTime() {
        std::vector<Call> calls{{"ProfilerStep#0", 1, 0, 20'000}};
        for (std::int64_t index = 0; index < 4100; ++index) {
            calls.push_back({"aten::add", 1, 4 * index, 3});
            calls.push_back({"aten::empty", 1, (4 * index) + 1, 1});
        }
        GFNPROF_VERIFY_CONTAINS(findingsOf(traceOf(calls)),
                                "4,100 operators a step, median 3.00 µs: dispatch dominates");
        calls[0].durationUs = 100'000;
        calls.push_back({"aten::mm", 1, 20'000, 70'000});
        GFNPROF_VERIFY_CONTAINS(findingsOf(traceOf(calls)),
                                "4,101 operators a step, median 3.00 µs.\naten::mm is the largest operator, with 70%");
    }

    void namesStayTextInEveryFormat() {
        QCOMPARE(report::toCsv(tableNamed("=1+1, \"x\"")),
                 "Operator,Self ms,Calls/step\n\"'=1+1, \"\"x\"\"\",1.2345,600\n");
        QCOMPARE(report::toMarkdown(tableNamed("<b>a_b|c")),
                 "| Operator | Self ms | Calls/step |\n| --- | ---: | ---: |\n| \\<b\\>a\\_b\\|c | 1.23 | 600 |\n");
        GFNPROF_VERIFY_CONTAINS(QString::fromStdString(report::toLatex(tableNamed("[a_b] \\input{x} 5% é字"))),
                                R"({[}a\_b{]} \textbackslash{}input\{x\} 5\% é{[}U+5B57{]} & 1.23 & 600 \\)");
        QCOMPARE(report::toPlainText(tableNamed("a\x1b[2J\xFF")),
                 "Operator  Self ms  Calls/step\na [2J\uFFFD       1.23         600\n");
    }

    void theScheduleNamesItsSteps() {
        QCOMPARE((config::Schedule{10, 10, 10, 10, 1}.describe()),
                 "Records steps 30–39 of a pass that goes on from the timed state, counting from 0.");
        QCOMPARE((config::Schedule{1, 0, 1, 2, 5, true}.describe()),
                 "Records steps 2–3, 5–6, …, 14–15 of a separate pass from the same seed, counting from 0.");
    }
};

GFNPROF_SUITE(Report);

}  // namespace gfnprof::test

#include "report_test.moc"
