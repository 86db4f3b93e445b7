#include <QAbstractItemModelTester>
#include <QSettings>
#include <QSignalSpy>
#include <QTemporaryDir>

#include "compare/output.h"
#include "pages/figure_view.h"
#include "support/cases.h"
#include "support/fake_backend.h"
#include "support/suite.h"
#include "support/window_driver.h"

namespace gfnprof::test {

/// The tree of sweeps, its ticks and its search, and the pages with a whole sweep ticked.
class RunTreeTest : public QObject {
    Q_OBJECT

    static constexpr const char* kLastWeek = "20260101-120000-aaaaaa";
    static constexpr const char* kToday = "20260108-120000-bbbbbb";

    std::unique_ptr<QTemporaryDir> folder_;
    std::unique_ptr<WindowDriver> driver_;

    Library library() const { return Library(folder_->filePath("library").toStdString()); }
    QString label(const QString& name) const { return driver_->find<QLabel>(name).text(); }
    const figure::Figure& shown(const QString& name) const { return driver_->find<ui::FigureView>(name).figure(); }
    Qt::CheckState tickOf(const QModelIndex& row) const { return row.data(Qt::CheckStateRole).value<Qt::CheckState>(); }

    void openWindow(int sweeps) {
        driver_ = std::make_unique<WindowDriver>(std::make_unique<FakeBackend>(nullptr), library());
        new QAbstractItemModelTester(&driver_->runs(), &driver_->runs());
        QTRY_COMPARE(driver_->runs().rowCount(), sweeps);
    }

    /// An eager iteration takes 8 ms, one of `both` 4 ms and one of `step` 2 ms, all times `scale`.
    static std::vector<Run> sweepOf(const std::string& sweep, const std::string& options, double scale = 1) {
        std::vector<Run> runs;
        for (const config::Case& each : runnableCases(options + " warmup_iters=0 n_iterations=20")) {
            const std::map<std::string, double> msByMode{{"eager", 8}, {"both", 4}, {"step", 2}};
            const double ms = scale * msByMode.at(each.config[opt::compile]) *
                              (1 + (0.001 * static_cast<double>(each.settings[opt::repeat])));
            Run& run =
                runs.emplace_back(runOf(sweep + "-" + std::to_string(1000 + runs.size()), "", std::vector(20, ms)));
            run.started =
                sweep.substr(0, 4) + "-" + sweep.substr(4, 2) + "-" + sweep.substr(6, 2) + "T12:00:00.000000Z";
            run.config = each.config;
            run.settings = each.settings;
            run.settings.set(opt::sweep, sweep);
            run.profile = Profile{.steps = 1, .operators = {{"aten::mm", 1, 1000 * ms, 1000 * ms}}};
        }
        return runs;
    }
    void store(const std::vector<Run>& runs) const {
        for (const Run& run : runs) {
            std::unique_ptr<JournalWriter> journal;
            run.replay([&](const Event& event) {
                if (const auto* started = std::get_if<Started>(&event)) {
                    journal = library().begin(*started);
                } else {
                    journal->append(event);
                }
            });
        }
    }
    /// Has the command line write 10 real runs, while the window goes on.
    void sweepInAnotherProcess() const {
        QProcess other;
        other.start(QCoreApplication::applicationDirPath() + "/gfnprof-headless",
                    QString("run --device cpu --env line --compile eager step --repeats 5 --n-iterations 30 "
                            "--warmup-iters 2 --library")
                            .split(' ')
                        << ui::qt(library().folder().string()));
        QTRY_VERIFY_WITH_TIMEOUT(other.state() == QProcess::NotRunning, 120'000);
        QCOMPARE(other.exitCode(), 0);
        QTRY_COMPARE(driver_->sweepAt().siblingAtColumn(ui::RunNode::State).data(), "10 completed");
    }

private Q_SLOTS:
    void initTestCase() {
        qputenv("TZ", "UTC");
        ::tzset();
    }
    void init() {
        QSettings().clear();
        folder_ = std::make_unique<QTemporaryDir>();
    }
    void cleanup() { driver_.reset(); }

    void aSweepIsListedByItsCasesAndTheirRepeats() {
        store(sweepOf(kToday, "compile=eager,step repeats=3"));
        openWindow(1);
        QCOMPARE(driver_->sweepAt().data(), "2026-01-08 12:00 · 2 cases");
        QCOMPARE(driver_->cell(1, ui::RunNode::Name), "HyperGrid · TB · step");
        QCOMPARE(driver_->cell(1, ui::RunNode::State), "3 completed");
        QCOMPARE(driver_->cell(1, ui::RunNode::MedianMs), "2.00");
        QCOMPARE(driver_->cell(1, ui::RunNode::Verdict), "▲ 4.00× faster");
        QCOMPARE(driver_->runs().rowCount(driver_->caseAt(1)), 3);

        driver_->clickRow(driver_->runs().index(2, 0, driver_->caseAt(1)), true);
        QCOMPARE(tickOf(driver_->caseAt(1)), Qt::PartiallyChecked);
        driver_->clickRow(driver_->sweepAt(), true);
        QTRY_COMPARE(driver_->tickedRuns(), 6U);
        driver_->clickRow(driver_->sweepAt(), false);
        const auto& details = driver_->find<QTextBrowser>("run details");
        QTRY_VERIFY(details.toPlainText().contains("compile = eager, step"));
        for (const char* part :
             {"gfnprof run --compile eager step --device cpu --warmup-iters 0 --n-iterations 20 --repeats 3",
              "cpu = Test CPU"})
            GFNPROF_VERIFY_CONTAINS(details.toPlainText(), part);

        driver_->select(driver_->caseAt(1));
        driver_->tree().sortByColumn(ui::RunNode::MedianMs, Qt::AscendingOrder);
        QTRY_COMPARE(driver_->cell(0, ui::RunNode::MedianMs), "2.00");
        QCOMPARE(driver_->tree().currentIndex(), driver_->caseAt(0));
    }

    void lastWeeksSweepIsComparedWithTodaysInThreeActions() {
        store(sweepOf(kLastWeek, "env=line,hypergrid compile=eager,step repeats=3"));
        store(sweepOf(kToday, "env=line,hypergrid compile=eager,step repeats=3", 0.5));
        openWindow(2);
        driver_->clickRow(driver_->sweepAt(1), false);
        driver_->clickRow(driver_->sweepAt(0), false, Qt::ControlModifier);
        driver_->click("compare sweeps");

        QTRY_VERIFY(label("verdict").contains("2026-01-08 12:00 is faster: 2.00× as fast as 2026-01-01 12:00"));
        const QAbstractItemModel& rows = *driver_->find<QTableView>("cases").model();
        QVERIFY(driver_->find<QTableView>("cases").isVisible());
        QCOMPARE(rows.match(rows.index(0, 2), Qt::DisplayRole, "▲ 2.00× faster", -1).size(), 4 + 1);
    }

    void aSweepIsNamedAndItsCasesKeepTheirs() {
        store(sweepOf(kToday, "compile=eager,step repeats=2"));
        openWindow(1);
        driver_->select(driver_->sweepAt());
        driver_->find<QAction>("edit runs").trigger();
        driver_->type("run name", "after");
        driver_->find<QDialog>("notes").accept();
        QTRY_COMPARE(driver_->sweepAt().data(), "after · 2 cases");
        QCOMPARE(driver_->cell(1, ui::RunNode::Name), "HyperGrid · TB · step");
    }

    void undoingADeletionTicksTheRunsAgain() {
        store(sweepOf(kToday, "compile=eager,step repeats=2"));
        openWindow(1);
        driver_->clickRow(driver_->sweepAt(), true);
        driver_->select(driver_->caseAt(1));
        driver_->find<QAction>("delete runs").trigger();
        QTRY_VERIFY(label("status").startsWith("Deleted 2 runs") && driver_->tickedRuns() == 2);
        driver_->find<QAction>("undo delete").trigger();
        QTRY_COMPARE(driver_->tickedRuns(), 4U);
    }

    void sweepsAreNeverPooledInSilence() {
        store(sweepOf(kLastWeek, "compile=eager,step repeats=3"));
        store(sweepOf(kToday, "compile=eager,step repeats=3", 0.5));
        openWindow(2);
        driver_->showPage("Compare");
        for (const int sweep : {0, 1}) driver_->clickRow(driver_->sweepAt(sweep), true);
        QTRY_COMPARE(label("pooled notice"),
                     "Equal cases of 2026-01-01 12:00 and 2026-01-08 12:00 are pooled as repeats.");
        driver_->showPage("Live");
        QTRY_VERIFY(label("live notice").contains("pooled as repeats"));
        driver_->showPage("Compare");
        driver_->click("compare pooled sweeps");
        QTRY_VERIFY(label("verdict").contains("2.00× as fast as 2026-01-01 12:00"));
        QVERIFY(!driver_->find<QLabel>("pooled notice").isVisible());
    }

    void oneCaseIsFoundAmong500Runs() {
        store(sweepOf(kLastWeek,
                      "loss=tb,subtb compile=eager,step batch_size=16,64,164,640,6400 seed=0,1,2,3,4 repeats=3"));
        store(sweepOf(kToday, "env=line compile=eager,step batch_size=16,64,164,640,6400 seed=0,1,2,3,4 repeats=4"));
        openWindow(2);
        QCOMPARE(library().list().runs.size(), 500U);
        QTRY_COMPARE(driver_->cell(0, ui::RunNode::Verdict), "baseline");
        driver_->type("runs filter", "tb step batch_size=64 seed=3 2026-01-01");
        QTRY_VERIFY(driver_->runs().rowCount() == 1 && driver_->runs().rowCount(driver_->sweepAt()) == 1);
        QCOMPARE(driver_->cell(0, ui::RunNode::Name), "TB · step · batch 64 · seed 3");
        QVERIFY(driver_->tree().isExpanded(driver_->sweepAt()));
        driver_->clickRow(driver_->sweepAt(), true);
        QTRY_COMPARE(driver_->tickedRuns(), 3U);
    }

    void aSelectionIsKeptWhileAnotherProcessWritesASweep() {
        store(sweepOf(kLastWeek, "compile=eager,step repeats=2"));
        openWindow(1);
        for (const bool onBox : {true, false}) driver_->clickRow(driver_->caseAt(0), onBox);
        driver_->showPage("Profile");
        const QAbstractItemModel& operators = *driver_->find<QTableView>("operators").model();
        QTRY_COMPARE(operators.index(0, 0).data(), "aten::mm");
        const QSignalSpy resets(&operators, &QAbstractItemModel::modelReset);
        driver_->showPage("Live");

        sweepInAnotherProcess();
        QCOMPARE(driver_->tickedRuns(), 2U);
        QCOMPARE(tickOf(driver_->sweepAt(0)), Qt::Unchecked);
        QCOMPARE(tickOf(driver_->caseAt(0, 1)), Qt::Checked);
        QCOMPARE(driver_->tree().currentIndex(), driver_->caseAt(0, 1));
        driver_->showPage("Profile");
        QVERIFY(resets.isEmpty());
    }

    void aSweepFromElsewhereIsTickedWholeIfNothingIs() {
        openWindow(0);
        sweepInAnotherProcess();
        QTRY_COMPARE(driver_->tickedRuns(), 10U);
        QTRY_COMPARE(label("median caption"), "median of 5 × 30");
    }

    void aTickedSweepGrowsButForWhatTheUserHasUnticked() {
        const std::vector<Run> runs = sweepOf("29990101-120000-cccccc", "compile=eager,both,step repeats=3");
        store({runs[0], runs[1]});
        openWindow(1);
        QTRY_COMPARE(driver_->tickedRuns(), 2U);
        driver_->clickRow(driver_->caseAt(1), true);
        store({runs.begin() + 2, runs.begin() + 6});
        QTRY_COMPARE(driver_->tickedRuns(), 4U);
        QCOMPARE(tickOf(driver_->caseAt(1)), Qt::Unchecked);

        driver_->click("untick all");
        store({runs.begin() + 6, runs.end()});
        QTRY_COMPARE(driver_->sweepAt().siblingAtColumn(ui::RunNode::State).data(), "9 completed");
        QCOMPARE(tickOf(driver_->sweepAt()), Qt::Unchecked);
    }

    void aRepeatThatIsSettingUpIsNoCaseOfItsOwn() {
        const std::vector<Run> runs = sweepOf("29990101-120000-cccccc", "compile=eager,step repeats=2");
        store({runs[0], runs[1]});
        openWindow(1);
        const Run& repeat = runs[2];
        const auto journal = library().begin({repeat.id, repeat.started, repeat.config, repeat.settings});
        store({runs[3]});
        QTRY_COMPARE(driver_->tickedRuns(), 3U);
        QCOMPARE(driver_->runs().rowCount(driver_->sweepAt()), 2);
        journal->append(Described{.machine = repeat.machine});
        journal->append(Iteration{.ms = 8});
        QTRY_COMPARE(driver_->tickedRuns(), 4U);
        QCOMPARE(driver_->cell(0, ui::RunNode::State), "1 running, 1 completed");
    }

    void aSecondFileJoinsTheFirstAndNamesItsSweep() {
        openWindow(0);
        for (const auto& [name, sweep] : {std::pair{"before.json", kLastWeek}, {"after.json", kToday}}) {
            const std::vector<Run> runs = sweepOf(sweep, "compile=step repeats=3", sweep == kToday ? 2 : 1);
            writeFileAtomically(folder_->filePath(name).toStdString(), compare::encodeRuns(pointersTo(runs)));
            driver_->window.openFiles({folder_->filePath(name)});
            QTRY_VERIFY(label("status").endsWith(name));
        }
        QCOMPARE(driver_->sweepAt().data(), "after.json · 1 case");
        QTRY_VERIFY(label("live verdict").startsWith("after.json is slower: it takes 2.00× as long as before.json"));
        QCOMPARE(label("speed-up"), "2.00× slower");
    }

    void aPapersSweepHasAPanelForEachGroupAndAColourForEachMode() {
        const std::vector<Run> runs =
            sweepOf(kToday, "env=hypergrid,line,bitseq_mlp loss=tb,db compile=eager,both,step repeats=3");
        store(runs);
        openWindow(1);
        driver_->clickRow(driver_->sweepAt(), true);
        QTRY_COMPARE(driver_->lines().size(), 18);
        QCOMPARE(driver_->charts().size(), 6);
        std::map<QString, std::set<QRgb>> coloursByName;
        for (const QCPGraph* line : driver_->lines()) coloursByName[line->name()].insert(line->pen().color().rgb());
        QCOMPARE(coloursByName.size(), 3U);
        for (const auto& entry : coloursByName) QCOMPARE(entry.second.size(), 1U);

        const figure::Panel& panel = shown("time chart").panels.front();
        QCOMPARE(panel.notes.back().text, "step 4.00× faster");
        QCOMPARE(panel.lines.back().points.front().y.low, 2.0);
        QCOMPARE(panel.lines.back().points.front().y.high, 2.004);
        const int slotOfStep = panel.lines.back().series.slot;
        QCOMPARE(driver_->caseAt(2).data(ui::SlotRole).toInt(), slotOfStep);
        for (const figure::Kind kind : {figure::Kind::Iterations, figure::Kind::Speedup})
            QCOMPARE(figure::makeFigure({.kind = kind}, pointersTo(runs)).legend.back().slot, slotOfStep);
    }

    void morePanelsThanFitAreShownInPages() {
        store(sweepOf(kToday, "compile=eager,step seed=0,1,2,3,4,5,6,7,8,9"));
        openWindow(1);
        driver_->clickRow(driver_->sweepAt(), true);
        QTRY_COMPARE(shown("time chart").panels.size(), 8U);
        driver_->click("time chart next");
        QTRY_COMPARE(driver_->charts().size(), 2);
        QCOMPARE(shown("time chart").panels.back().title, "seed 9");
    }
};

GFNPROF_SUITE(RunTree);

}  // namespace gfnprof::test

#include "run_tree_test.moc"
