#include <QClipboard>
#include <QSettings>
#include <QTemporaryDir>
#include <thread>

#include "base/utf8.h"
#include "charts/figure_files.h"
#include "compare/output.h"
#include "pages/figure_view.h"
#include "record/result_file.h"
#include "support/cases.h"
#include "support/fake_backend.h"
#include "support/suite.h"
#include "support/window_driver.h"

namespace gfnprof::test {

/// Sweeps, the Compare page and the export dialogs, with a backend whose times are known.
class CompareTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> folder_;
    std::unique_ptr<WindowDriver> driver_;
    std::atomic<bool> stepFails_ = false;

    Library library() const { return Library(folder_->filePath("library").toStdString()); }
    QString label(const QString& name) const { return driver_->find<QLabel>(name).text(); }
    int cases() const { return driver_->runs().rowCount() > 0 ? driver_->runs().rowCount(driver_->sweepAt()) : 0; }
    void trigger(const QString& action) const { driver_->find<QAction>(action).trigger(); }
    void sweep() const {
        driver_->click("run");
        QVERIFY(driver_->waitUntilIdle());
    }
    Iteration train(const config::Case& toRun, std::int64_t /*index*/) const {
        const bool isStep = toRun.config[opt::compile] == "step";
        if (isStep && stepFails_) throw std::runtime_error("broken");
        const double ms = (isStep ? 2 : 8) * (1 + (0.001 * static_cast<double>(toRun.settings[opt::repeat])));
        std::this_thread::sleep_for(std::chrono::microseconds(200));
        return {false, ms, 1, 100, 100, {{"sample", 1}, {"backward", ms - 1}}};
    }

private Q_SLOTS:
    void init() {
        QSettings().clear();
        stepFails_ = false;
        folder_ = std::make_unique<QTemporaryDir>();
        driver_ = std::make_unique<WindowDriver>(
            std::make_unique<FakeBackend>(std::bind_front(&CompareTest::train, this)), library());
        driver_->type("warmup_iters", "0");
        driver_->type("n_iterations", "20");
        driver_->type("repeats", "1");
    }
    void cleanup() { driver_.reset(); }

    void namesStayOnTheirLineAndTurnNoNumberAround() {
        const std::string name = "two\nlines" + utf8::encode(U"\u2028\u202E");
        for (const char* id : {"a", "b"}) {
            const auto journal = library().begin({id, timestamp(), {{"name", name + id}}});
            journal->append(Iteration{.ms = 12.5, .phases = {{name, 12.5}}});
            journal->append(Finished{});
        }
        QTRY_VERIFY(label("live verdict").contains("as fast as two lines"));
        QStringList shown{driver_->cell(0, ui::RunNode::Name)};
        for (const QLabel* text : driver_->window.findChildren<QLabel*>()) shown << text->text();
        QTRY_COMPARE(driver_->lines().size(), 2);
        for (const QCPGraph* line : driver_->lines()) shown << line->name();
        for (const figure::Series& phase : driver_->find<ui::FigureView>("phase chart").figure().legend)
            shown << ui::qt(phase.name);
        QVERIFY(shown.back().startsWith("two"));
        QCOMPARE(shown.filter(QRegularExpression(R"(two\n|\x{2028}|\x{202E})")), QStringList());
    }

    void aRunThatGoesOnAfterItsEndIsFollowed() {
        const auto journal = library().begin({"a", timestamp(), {{"name", std::string("epochs")}}});
        for (int epoch = 1; epoch <= 3; ++epoch) {
            journal->append(Resumed{.locked = true, .continues = true});
            library().giveNotice("a");
            for (int index = 0; index < 5; ++index) journal->append(Iteration{.ms = 1});
            journal->append(Finished{});
            QTRY_COMPARE(driver_->lastCharted(), 5 * epoch);
        }
    }

    void noChartKeepsALegendOfItsOwn() {
        sweep();
        QTRY_COMPARE(driver_->lastCharted(), 20);
        for (const QCustomPlot* chart : driver_->window.findChildren<QCustomPlot*>())
            QCOMPARE(chart->legend->itemCount(), 0);
    }

    void tooFewRepeatsAreSaidAndMoreCanBeRun() {
        driver_->find<QCheckBox>("turns").click();
        driver_->showPage("Compare");
        sweep();
        QTRY_VERIFY(label("verdict").contains("4.00× as fast as eager, but one repeat is too few"));
        driver_->click("more repeats");
        QVERIFY(driver_->waitUntilIdle());
        QCOMPARE(label("status"), "10 completed");
        QTRY_VERIFY(label("verdict").startsWith("step is faster: 4.00×") &&
                    driver_->find<QPlainTextEdit>("comparison details").toPlainText().contains("in 6 repeats"));
        GFNPROF_VERIFY_CONTAINS(driver_->find<QPlainTextEdit>("comparison details").toPlainText(),
                                "backward −6.01 ms (100%)");
        QVERIFY(!driver_->find<QPushButton>("more repeats").isVisible());

        auto& baseline = driver_->find<QComboBox>("baseline");
        QTest::keyClick(&baseline, Qt::Key_End);
        QTRY_VERIFY(label("verdict").contains("eager is slower: it takes 4.00× as long as step"));
        QCOMPARE(driver_->find<QTableView>("cases").currentIndex().siblingAtColumn(1).data(), "▼ 4.00× slower");
        trigger("export comparison");
        QTRY_VERIFY(driver_->window.findChild<QPushButton*>("save table"));
        driver_->type("table label", "tab:mine");
        driver_->find<QListWidget>("table columns")
            .findItems("p95 ms", Qt::MatchExactly)
            .at(0)
            ->setCheckState(Qt::Checked);
        driver_->click("save table");
        driver_->answerFileDialog(folder_->filePath("table.tex"));
        QTRY_VERIFY(label("status").startsWith("Wrote the comparison"));
        const QString table = ui::qt(readFile(folder_->filePath("table.tex").toStdString()));
        for (const char* part : {"0.250$\\times$", "\\label{tab:mine}", "p95 ms"}) GFNPROF_VERIFY_CONTAINS(table, part);
    }

    void moreRepeatsAreOfTheSelectedGroupAlone() {
        driver_->find<QCheckBox>("turns").click();
        driver_->click("env line");
        driver_->showPage("Compare");
        sweep();
        auto& table = driver_->find<QTableView>("cases");
        QTRY_COMPARE(table.model()->rowCount(), 5);
        table.selectRow(3);
        QTRY_VERIFY(label("verdict").startsWith("Line: step"));
        driver_->click("more repeats");
        QVERIFY(driver_->waitUntilIdle());
        const std::vector<Run> all = library().list().runs;
        QCOMPARE(all.size(), 4U + 10);
        for (const Run& run : std::span(all).subspan(4)) QCOMPARE(run.config[opt::env], "line");

        const auto journal = library().begin({"theirs", timestamp(), {{"name", std::string("mine")}}});
        journal->append(Iteration{.ms = 1});
        journal->append(Finished{});
        driver_->type("seed", "7");
        sweep();
        QTRY_VERIFY(driver_->find<QPushButton>("more repeats").isVisible());
        driver_->clickRow(driver_->sweepAt(1), true);
        QTRY_COMPARE(table.model()->rowCount(), 6);
        table.setCurrentIndex(table.model()->match(table.model()->index(0, 1), Qt::DisplayRole, "mine").at(0));
        QTRY_VERIFY(!driver_->find<QPushButton>("more repeats").isVisible());
    }

    void theReasonsLeadFromTheBaselineToTheCase() {
        driver_->type("repeats", "3");
        driver_->showPage("Compare");
        sweep();
        driver_->find<QTabWidget>("compare views").setCurrentIndex(1);
        const figure::Figure& shown = driver_->find<ui::FigureView>("reasons chart").figure();
        QTRY_VERIFY(!shown.panels.empty());
        QStringList rows;
        for (const figure::Bar& bar : shown.panels[0].bars) rows << ui::qt(bar.label + " " + bar.text);
        QCOMPARE(rows, (QStringList{"eager 8.01", "backward −6.01", "step 2.00"}));
    }

    void aSweepCanBePausedAndACaseSkipped() {
        driver_->find<QCheckBox>("turns").click();
        driver_->type("n_iterations", "1000000");
        driver_->click("run");
        QTRY_VERIFY(driver_->lastCharted() > 0);
        trigger("pause");
        QTest::qWait(200);
        const auto made = [&] { return library().list().runs.back().summary.iterations; };
        const std::int64_t before = made();
        QTest::qWait(200);
        QCOMPARE(made(), before);
        trigger("pause");
        QTRY_VERIFY(made() > before);
        trigger("skip");
        QTRY_COMPARE(label("status"), "case 2 of 2");
        trigger("pause");
        trigger("stop");
        QVERIFY(driver_->waitUntilIdle());
        QCOMPARE(label("status"), "2 stopped");
    }

    void aTestRunIsShownThoughTheLibraryLacksIt() {
        driver_->find<QCheckBox>("test_run").click();
        sweep();
        QCOMPARE(cases(), 2);
        QTRY_COMPARE(driver_->lastCharted(1), 1);
        QVERIFY(library().list().runs.empty());
    }

    void anOlderExportDoesNotHideTheLibrarysRun() {
        sweep();
        Run early = library().load(library().list().runs.back().id);
        early.timed.keepFirst(5);
        early.status = Status::Stopped;
        const QString path = folder_->filePath("early.json");
        writeFileAtomically(path.toStdString(), compare::encodeRuns(std::array<const Run*, 1>{&early}));
        driver_->click("untick all");
        driver_->window.openFiles({path});
        QTRY_VERIFY(label("status").startsWith("Opened 1 run"));
        QCOMPARE(driver_->cell(1, ui::RunNode::State), "completed");
        QTRY_COMPARE(driver_->tickedRuns(), 1U);
    }

    void aSweepOfManyCasesStaysTickedTogether() {
        driver_->type("seed", "1 2 3 4 5 6");
        sweep();
        QCOMPARE(driver_->tickedRuns(), 12U);
    }

    void onlyTheFailedCasesAreRunAgain() {
        stepFails_ = true;
        sweep();
        stepFails_ = false;
        trigger("rerun failed");
        QVERIFY(driver_->waitUntilIdle());
        QCOMPARE(label("status"), "1 completed");
        const std::vector<Run> all = library().list().runs;
        QCOMPARE(all.at(2).config, all.at(1).config);
        QVERIFY(!driver_->find<QAction>("rerun failed").isEnabled());
    }

    void aSweepIsSavedAndLoaded() {
        driver_->type("batch_size", "8 16");
        driver_->type("seed", "1 2 3");
        driver_->chooseFile("save sweep", folder_->filePath("sweep.json"));
        QTRY_VERIFY(label("status").startsWith("Wrote the sweep"));
        driver_->type("seed", "0");
        driver_->chooseFile("load sweep", folder_->filePath("sweep.json"));
        QTRY_COMPARE(label("case count"), "12 cases");
    }

    void aRunIsNamedFoundDeletedAndBroughtBack() {
        sweep();
        driver_->select(driver_->caseAt(1));
        trigger("edit runs");
        driver_->type("run name", "ours");
        driver_->type("run tags", "paper");
        driver_->find<QDialog>("notes").accept();
        QTRY_COMPARE(driver_->cell(1, ui::RunNode::Name), "ours");
        QCOMPARE(library().list().runs.at(1).notes, (Notes{"ours", {"paper"}}));
        driver_->window.activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&driver_->window));
        driver_->tree().setFocus();
        QTest::keySequence(&driver_->window, QKeySequence::Copy);
        GFNPROF_VERIFY_CONTAINS(QApplication::clipboard()->text(), "Started\nours\tcompleted\t2.00");

        driver_->type("runs filter", "#PAPER hypergrid");
        QTRY_COMPARE(cases(), 1);

        driver_->select(driver_->caseAt(0));
        trigger("delete runs");
        QTRY_COMPARE(cases(), 0);
        QCOMPARE(library().list().runs.size(), 1);
        trigger("undo delete");
        QTRY_VERIFY(cases() == 1 && driver_->cell(0, ui::RunNode::Name) == "ours");
        driver_->select(driver_->caseAt(0));
        trigger("rerun");
        QVERIFY(driver_->waitUntilIdle());
        QCOMPARE(library().list().runs.size(), 3);
    }

    void theDialogSavesAndCopiesWhatTheCommandLineDraws() {
        sweep();
        trigger("export figure");
        QTRY_VERIFY(driver_->window.findChild<QComboBox*>("figure kind"));
        driver_->find<QComboBox>("figure kind").setCurrentText("speedup");
        driver_->find<QDoubleSpinBox>("figure width").setValue(3.25);
        driver_->type("figure title", "Mine");
        driver_->type("name of step", "ours");
        driver_->find<QCheckBox>("figure data").setChecked(true);
        driver_->click("copy figure");

        const std::vector<Run> listed = library().list().runs;
        const std::vector<Run> all = library().gather({listed[0].id, listed[1].id});
        const figure::Figure expected = figure::makeFigure({.kind = figure::Kind::Speedup,
                                                            .widthInches = 3.25,
                                                            .title = "Mine",
                                                            .comparison = {.names = {{{"step", "ours"}}}}},
                                                           pointersTo(all));
        QCOMPARE(QApplication::clipboard()->image(), ui::drawImage(expected));
        driver_->click("copy caption");
        GFNPROF_VERIFY_CONTAINS(QApplication::clipboard()->text(), "C++ engine · HyperGrid · TB");
        const QString path = folder_->filePath("figure.svg");
        driver_->click("save figure");
        driver_->answerFileDialog(path);
        QTRY_COMPARE(label("status"), "Wrote the figure to " + path);
        QCOMPARE(readFile(path.toStdString()), ui::encodeFigure(expected, ".svg"));
        GFNPROF_VERIFY_CONTAINS(QString::fromStdString(readFile(path.toStdString() + ".csv")),
                                ",ours,,speed-up over eager,,4,3.");
        trigger("export comparison");
        QTRY_VERIFY(driver_->window.findChild<QPlainTextEdit*>("table preview"));
        GFNPROF_VERIFY_CONTAINS(driver_->find<QPlainTextEdit>("table preview").toPlainText(), "\nours & ");
    }
};

GFNPROF_SUITE(Compare);

}  // namespace gfnprof::test

#include "compare_test.moc"
