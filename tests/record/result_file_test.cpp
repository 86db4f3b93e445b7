#include "record/result_file.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTemporaryDir>
#include <cmath>

#include "base/files.h"
#include "compare/baseline.h"
#include "compare/fairness.h"
#include "compare/output.h"
#include "record/sweep_file.h"
#include "report/labels.h"
#include "support/cases.h"
#include "support/suite.h"

namespace gfnprof::test {

class ResultFileTest : public QObject {
    Q_OBJECT

    static std::string documentWith(const std::string& run) {
        return R"({"format": "gfnprof", "version": 1, "runs": [{"id": "a", "status": "completed", )" + run + "}]}";
    }

    static QString labelsOf(const std::vector<Run>& runs) {
        return QString::fromStdString(text::join(distinguishingLabels(pointersTo(runs)), " | "));
    }

private Q_SLOTS:
    void everythingSurvivesARoundTrip() {
        std::vector runs{runOf("a", "compile=step lr=1", {0.1 + 0.2, 1e-7})};
        runs[0].reason = "<b>\"é\"\n";
        runs[0].apply(Evaluation{2, 0.5, 1.5, 2.5, kNaN});
        runs[0].apply(Samples{2,
                              "path",
                              "x",
                              "y",
                              0,
                              {{-1, {0, 1}, {1, 1}, {0, 0, 1, 1}}},
                              Distribution{"histogram", "x", "", {0, 1}, {}, {0.25, 0.75}}});
        runs[0].apply(Profile{30, 10, {{"aten::mm", 3, 1.5, 2.5}}});
        const std::string text = compare::encodeRuns(pointersTo(runs));
        const std::vector<Run> read = decodeResults(text);
        QCOMPARE(read.at(0).config, runs[0].config);
        QVERIFY(read[0].timed.ms == runs[0].timed.ms);
        QCOMPARE(read[0].reason, runs[0].reason);
        QCOMPARE(read[0].samples.at(0).distribution.value_or(Distribution{}).learned, (std::vector{0.25, 0.75}));
        QCOMPARE(compare::encodeRuns(pointersTo(read)), text);
    }

    void whatIsNotFiniteIsNull() {
        const std::vector runs{runOf("a", "", {0})};  // Its loss is infinite.
        const QJsonValue run =
            QJsonDocument::fromJson(QByteArray::fromStdString(compare::encodeRuns(pointersTo(runs))))["runs"][0];
        QVERIFY(run["timed"]["loss"][0].isNull());
        QVERIFY(run["summary"]["std_ms"].isNull());
        QCOMPARE(run["timed"]["transitions"][0].toInt(), 100);
    }

    void unknownKeysAreIgnoredAndTheSummaryFollowsTheSeries() {
        const Run run =
            decodeResults(documentWith(R"("new": {"x": [1]}, "timed": {"ms": [1, 3]}, "summary": {"median_ms": 99})"))
                .at(0);
        QCOMPARE(run.summary.medianMs, 2.0);
        QVERIFY(std::isnan(run.summary.transitionsPerS));
    }

    void aBadFileIsRefusedWithItsCause() {
        const std::vector<std::pair<std::string, const char*>> files{
            {R"({"format": "gfnprof", "version": 2, "runs": []})", "format version 2"},
            {R"({"traceEvents": []})", R"("format" should be "gfnprof")"},
            {"{\n\"format\": ", "line 2"},
            {"[1]", "should be an object"},
            {std::string(100'000, '['), "nested"},
            {documentWith(R"("timed": {"ms": [1, "2 ms"]})"), "line 1: runs[0].timed.ms[1] should be a number"},
            {documentWith(R"("timed": {"ms": [1, 2], "loss": [1]})"), "runs[0].timed.loss has 1 entries"},
            {documentWith(R"("samples": [{"distribution": {"kind": "heatmap", "x": [0, 1], "learned": [1]}}])"),
             "learned does not match"},
        };
        for (const auto& file : files)
            GFNPROF_VERIFY_CONTAINS(errorOf([&] { decodeResults(file.first); }), file.second);
    }

    void aFileIsKnownByItsTopLevelKeys() {
        const QTemporaryDir folder;
        const std::filesystem::path path = folder.filePath("file").toStdString();
        const auto kindOf = [&](const std::string& bytes) {
            writeFileAtomically(path, bytes);
            return QString(looksLikeResults(path) ? "results" : "") + (looksLikeSweepFile(path) ? "sweep" : "");
        };
        QCOMPARE(kindOf("\xEF\xBB\xBF{\"FORMAT\": \"GFNPROF\", oops"), "results");
        QCOMPARE(kindOf(R"({"runs": [")" + std::string(100'000, 'x') + R"("], "format": "gfnprof"})"), "results");
        QCOMPARE(kindOf(std::string("\xFF\xFE{\0\"\0l\0r\0\"\0:\0"
                                    "1\0}\0",
                                    18)),
                 "sweep");
        QCOMPARE(kindOf(R"({"env": hypergrid})"), "sweep");
        QCOMPARE(kindOf(R"({"version": 1, "format": "gfnprof-sweep"})"), "sweep");
        QCOMPARE(kindOf(R"({"traceName": "gfnprof", "about": {"runs": 1}, "traceEvents": []})"), "");
        QCOMPARE(kindOf(R"({"device": "cpu", "traceEvents": []})"), "");
        QCOMPARE(kindOf(R"([{"ph": "X", "name": "runs"}])"), "");
    }

    void speedupNeedsTheSameWorkOnTheSameMachine() {
        std::vector runs{runOf("step", "compile=step", {2, 2}), runOf("batch", "batch_size=8", {5, 5}),
                         runOf("elsewhere", "", {7, 7}), runOf("short", "", {9, 9})};
        runs[2].machine.set("cpu", "Another");
        runs[3].summary.iterations = 1;
        QVERIFY(!EagerRuns(pointersTo(runs)).versus(runs[0]));
        runs.push_back(runOf("eager", "", {12, 12}));
        runs.back().prepared.reset();
        const VersusEager versus = EagerRuns(pointersTo(runs)).versus(runs[0]).value_or(VersusEager{});
        QCOMPARE(versus.speedup.value, 6.0);
        QCOMPARE(versus.payoffIterations, 10.0);
    }

    void anOptionThatAnOldRunLacksHasItsDefault() {
        std::vector runs{runOf("old", "", {12}), runOf("new", "", {12}), runOf("clipped", "grad_clip=2", {12}),
                         runOf("step", "compile=step", {2})};
        runs[0].config.erase(opt::gradClip);
        const compare::Comparison comparison = compare::compareRuns(pointersTo(runs));
        QCOMPARE(comparison.cases->size(), 3);
        QCOMPARE(comparison.cases->front().runs.size(), 2);
        QCOMPARE(compare::differingOptions(comparison.rows.at(1)), std::vector<std::string>{"grad_clip 1 → 2"});
        QCOMPARE(compare::differingOptions(comparison.rows.at(2)), std::vector<std::string>{"compile eager → step"});
        QCOMPARE(labelsOf({runs[0], runs[3]}), "eager | step");
        QCOMPARE(versusEager(std::array<const Run*, 2>{runs.data(), &runs[3]})[1].speedup.value, 6.0);

        // A script's options are its own, whatever they are called.
        for (Run& run : runs) run.config.set(opt::backend, "script");
        QCOMPARE(compare::casesOf(pointersTo(runs)).size(), 4);
    }

    void theTitleNamesUnusualOptionsThatAllRunsShare() {
        const std::vector runs{runOf("a", "env=diffusion debug=on seed=1", {1}),
                               runOf("b", "env=diffusion debug=on", {1})};
        QCOMPARE(sharedLabel(pointersTo(runs)), "Diffusion · TB · eager · CPU · batch 32 · 1 thread · debug on");
    }

    void labelsNameOnlyWhatDiffers() {
        QCOMPARE(labelsOf({runOf("a", "", {1}), runOf("b", "compile=step", {1})}), "eager | step");
        QCOMPARE(labelsOf({runOf("a", "", {1}), runOf("b", "env=line loss=db batch_size=8", {1})}),
                 "HyperGrid · TB · batch 32 | Line · DB · batch 8");
        QCOMPARE(labelsOf({runOf("a", "", {1}), runOf("b", "", {1})}), "eager #1 | eager #2");
    }
};

GFNPROF_SUITE(ResultFile);

}  // namespace gfnprof::test

#include "result_file_test.moc"
