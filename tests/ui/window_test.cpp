#include <QClipboard>
#include <QSettings>
#include <QSignalSpy>
#include <QTemporaryDir>

#include "compare/verdict.h"
#include "pages/options_panel.h"
#include "pages/python_dialog.h"
#include "record/result_file.h"
#include "support/cases.h"
#include "support/suite.h"
#include "support/window_driver.h"

namespace gfnprof::test {

class WindowTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> folder_;
    std::unique_ptr<WindowDriver> driver_;

    Library library(const QString& name = "library") const { return Library(folder_->filePath(name).toStdString()); }
    void openWindow(const QString& libraryName = "library") {
        driver_.reset();
        driver_ = std::make_unique<WindowDriver>(makeBackend(), library(libraryName));
    }
    QString text(const QString& label) const { return driver_->find<QLabel>(label).text(); }
    QString bannerText() const {
        const auto& banner = driver_->find<QFrame>("banner");
        return banner.isVisible() ? banner.findChild<QLabel*>()->text() : QString();
    }
    QString command() const {
        driver_->find<QAction>("copy command").trigger();
        return QApplication::clipboard()->text();
    }
    void chooseShortRuns() const {
        driver_->type("warmup_iters", "2");
        driver_->type("n_iterations", "10");
        driver_->type("repeats", "1");
    }

private Q_SLOTS:
    void init() {
        QSettings().clear();
        folder_ = std::make_unique<QTemporaryDir>();
        openWindow();
    }
    void cleanup() { driver_.reset(); }

    void theFirstLaunchComparesEagerWithStep() {
        QCOMPARE(text("case count"), "2 cases, repeated until precise");
        QCOMPARE(command(), "gfnprof run --compile eager step --device cpu --repeats auto --profile on");
    }

    void chooseRunSortExportAndReopen() {
        driver_->click("loss tb");
        driver_->click("loss subtb");
        chooseShortRuns();
        driver_->click("run");
        QVERIFY(driver_->waitUntilIdle());
        QCOMPARE(text("status"), "2 completed");
        QTRY_COMPARE(driver_->lastCharted(1), 12);
        const Run step = library().load(library().list().runs.at(1).id);
        QCOMPARE(step.config[opt::loss], "subtb");
        QCOMPARE(driver_->charts().front()->graph(1)->dataMainValue(11), step.timed.ms.back());
        QTRY_COMPARE(text("median").toStdString(), text::significant(step.summary.medianMs) + " ms");
        QTRY_VERIFY(text("live verdict").contains("as fast as eager"));

        driver_->showPage("Profile");
        const auto& table = driver_->find<QTableView>("operators");
        const QAbstractItemModel& rows = *table.model();
        QTRY_VERIFY(rows.rowCount() > 10 && text("findings").contains("A step takes"));
        const QHeaderView& header = *table.horizontalHeader();
        const auto calls = [&](int row) { return rows.index(row, 5).data().toString().remove(',').toInt(); };
        QTest::mouseClick(header.viewport(), Qt::LeftButton, {}, {header.sectionViewportPosition(5) + 20, 5});
        for (int row = 1; row < rows.rowCount(); ++row) QVERIFY(calls(row - 1) <= calls(row));
        QVERIFY(calls(0) < calls(rows.rowCount() - 1));
        driver_->type("operators filter", "FUSED::ADAM");
        QCOMPARE(rows.rowCount(), 1);
        QCOMPARE(calls(0), 10);

        driver_->chooseFile("export table", folder_->filePath("table.png"));
        QTRY_COMPARE(text("status"), "Wrote the table to " + folder_->filePath("table.png"));
        driver_->find<QAction>("export figure").trigger();
        QTRY_VERIFY(driver_->window.findChild<QComboBox*>("figure kind"));
        driver_->find<QComboBox>("figure kind").setCurrentText("iterations");
        driver_->click("save figure");
        driver_->answerFileDialog(folder_->filePath("figure.png"));
        QTRY_COMPARE(text("status"), "Wrote the figure to " + folder_->filePath("figure.png"));
        for (const char* name : {"table.png", "figure.png"}) {
            const QImage image(folder_->filePath(name));
            QCOMPARE(image.width(), 2025);
            QCOMPARE(qRound(image.dotsPerMeterX() * 0.0254), 300);
            QVERIFY(!image.allGray());
        }
        const QString json = folder_->filePath("my runs é.json");
        driver_->chooseFile("export runs", json);
        QTRY_COMPARE(text("status"), "Wrote the runs to " + json);

        openWindow("another library");
        driver_->chooseFile("open", json);
        QTRY_COMPARE(driver_->lastCharted(1), 12);
        QCOMPARE(driver_->charts().front()->graph(1)->dataMainValue(11), step.timed.ms.back());
        driver_->showPage("Training");
        QTRY_VERIFY(text("training state").startsWith("After 12 iterations"));
    }

    void pointsArriveAndEscapeKeepsTheRun() {
        driver_->type("n_iterations", "100000");
        QTest::keyClick(&driver_->window, Qt::Key_R, Qt::ControlModifier);
        QTRY_VERIFY_WITH_TIMEOUT(driver_->lastCharted() > 0, 30'000);
        const int seen = driver_->lastCharted();
        QTRY_VERIFY_WITH_TIMEOUT(driver_->lastCharted() > seen, 30'000);
        QTest::keyClick(&driver_->window, Qt::Key_Escape);
        QVERIFY(driver_->waitUntilIdle(10'000));
        QCOMPARE(text("status"), "2 stopped");
        const Run run = library().load(library().list().runs.at(0).id);
        QCOMPARE(run.status, Status::Stopped);
        QTRY_COMPARE(driver_->lastCharted(), static_cast<int>(run.warmup.size() + run.timed.size()));
        GFNPROF_VERIFY_CONTAINS(driver_->find<QPlainTextEdit>("log").toPlainText(), "Stopped HyperGrid");
    }

    void closingKeepsTheRunAndTheOptions() {
        driver_->type("n_iterations", "100000");
        driver_->click("run");
        QTRY_VERIFY_WITH_TIMEOUT(driver_->lastCharted() > 0, 30'000);
        driver_->window.close();
        QTRY_VERIFY(!driver_->window.isVisible());
        QCOMPARE(library().list().runs.at(0).status, Status::Stopped);

        openWindow();
        GFNPROF_VERIFY_CONTAINS(command(), "--n-iterations 100000");
        QTRY_COMPARE(driver_->runs().rowCount(), 1);
        QCOMPARE(driver_->runs().rowCount(driver_->sweepAt()), 2);
        driver_->clickRow(driver_->sweepAt(), true);
        QTRY_VERIFY(driver_->lastCharted() > 0);
    }

    void anotherProgramsRunIsDrawnLiveWithItsCompilations() {
        const auto journal = library().begin({"theirs", timestamp(), {{"backend", "script"}, {"name", "<b>mine"}}});
        journal->append(Iteration{false, 30'000});
        journal->append(Compilation{1, 29.9, 2, "first call"});
        journal->append(Prepared{.compiled = {.seconds = 29.9, .graphs = 2, .graphBreaks = 1, .recompilations = 1}});
        QTRY_COMPARE(driver_->lastCharted(), 1);
        journal->append(Iteration{false, 10});
        journal->append(Iteration{false, 20});
        QTRY_COMPARE(driver_->lastCharted(), 3);
        QTRY_COMPARE(text("median"), "20.0 ms");
        QCOMPARE(text("remarks"),
                 "torch.compile compiled 2 graphs in 29.9 s, with 1 graph break and 1 recompilation while timed.");
        const QCustomPlot& chart = *driver_->charts().front();
        QCOMPARE(chart.findChild<QCPItemText*>()->position->key(), 1.0);
        QVERIFY(chart.yAxis->range().contains(20) && !chart.yAxis->range().contains(100));
        QCOMPARE(driver_->cell(0, ui::RunNode::Name), "<b>mine");
        journal->append(Finished{});
        QTRY_COMPARE(driver_->cell(0, ui::RunNode::State), "completed");
    }

    void torchgfnRunsBesideNativeInTheUsersPython() {
        driver_->click("backend torchgfn");
        driver_->click("compile step");
        driver_->click("profile");
        driver_->click("section Python and processes");
        driver_->type("python", "/My Python's/home");
        GFNPROF_VERIFY_CONTAINS(command(), R"(--python '/My Python'\''s/home')");
        driver_->window.close();
        openWindow();
        QCOMPARE(driver_->find<QLineEdit>("python").text(), "/My Python's/home");
        driver_->type("python", GFNPROF_TEST_PYTHON);
        chooseShortRuns();
        driver_->click("run");
        QVERIFY(driver_->waitUntilIdle());
        QCOMPARE(text("status"), "2 completed");
        QTRY_COMPARE(driver_->lastCharted(1), 12);
        QCOMPARE(driver_->cell(1, ui::RunNode::Name), "torchgfn · HyperGrid · TB · eager");
    }

    void aCaseInAChildPausesBetweenIterationsWithoutTimingOut() {
        driver_->find<ui::OptionsPanel>().setRequest(
            requestOf("env=line isolate=on n_iterations=1000000 child_timeout=4"));
        driver_->click("run");
        QTRY_VERIFY_WITH_TIMEOUT(driver_->lastCharted() > 60, 30'000);
        const auto made = [&] { return library().list().runs.at(0).summary.iterations; };
        driver_->find<QAction>("pause").trigger();
        QTest::qWait(1000);
        const std::int64_t before = made();
        QTest::qWait(4000);
        QCOMPARE(made(), before);
        driver_->find<QAction>("pause").trigger();
        QTRY_VERIFY(made() > before);
        driver_->click("stop");
        QVERIFY(driver_->waitUntilIdle());
        QCOMPARE(text("status"), "1 stopped");
    }

    void aGroupAdvancesTogetherAndIsPausedAndSkippedAsOne() {
        driver_->find<ui::OptionsPanel>().setRequest(
            requestOf("env=line,bitseq_mlp compile=eager,step n_iterations=1000000"));
        driver_->click("run");
        QTRY_VERIFY_WITH_TIMEOUT(text("speed-up caption").contains("so far, 95% interval"), 30'000);
        const auto made = [&](std::size_t index) { return library().list().runs.at(index).summary.iterations; };
        driver_->find<QAction>("pause").trigger();
        QTest::qWait(1000);
        const std::int64_t before = made(0);
        QTest::qWait(1000);
        QCOMPARE(made(0), before);
        QCOMPARE(made(1), before);
        QTRY_COMPARE(driver_->lastCharted(0), driver_->lastCharted(1));

        driver_->find<QAction>("skip").trigger();
        QTRY_VERIFY_WITH_TIMEOUT(library().list().runs.size() == 4 && made(3) > 0, 30'000);
        driver_->click("stop");
        QVERIFY(driver_->waitUntilIdle());
        QCOMPARE(text("status"), "4 stopped");
    }

    void liveGivesTheFiguresOfTheComparisonOverAllRepeats() {
        chooseShortRuns();
        driver_->click("profile");
        driver_->type("repeats", "3");
        driver_->click("run");
        QVERIFY(driver_->waitUntilIdle());
        std::vector<Run> runs;
        for (const Run& listed : library().list().runs) runs.push_back(library().load(listed.id));
        const compare::Comparison comparison = compare::compareRuns(pointersTo(runs));
        const compare::Row& step = comparison.rows.at(1);
        QCOMPARE(step.speedup.pairs.size(), 3U);
        QTRY_COMPARE(text("speed-up").toStdString(), text::ratio(step.speedup.typical.value));
        QTRY_COMPARE(text("median caption"), "median of 3 × 10");
        QCOMPARE(text("median").toStdString(), text::significant(step.candidate->medianMs().value) + " ms");
        QVERIFY(text("live verdict").toStdString().starts_with(compare::verdictSentence(step, {})));
    }

    void whatCannotRunIsDisabledWithItsReason() {
        driver_->type("repeats", "1");
        driver_->click("env line");
        QVERIFY(driver_->find<QCheckBox>("loss modified_db").isEnabled());
        driver_->click("loss modified_db");
        QCOMPARE(text("case count"), "8 cases, of which 2 cannot run and will be skipped");
        driver_->click("env hypergrid");
        QVERIFY(!driver_->find<QCheckBox>("loss modified_db").isEnabled());
        GFNPROF_VERIFY_CONTAINS(driver_->find<QCheckBox>("loss modified_db").toolTip(), "needs an exit");
        QCOMPARE(text("case count"), "2 cases");
        QVERIFY(driver_->find<QCheckBox>("device cpu").isEnabled());
        QVERIFY(!driver_->find<QCheckBox>("device cpu").parent()->findChild<QCheckBox*>("device mps"));
    }

    void aBadValueIsExplainedInPlace() {
        driver_->type("repeats", "1");
        driver_->type("batch_size", "8 x");
        GFNPROF_VERIFY_CONTAINS(text("case count"), "--batch-size: 'x' is not allowed");
        QVERIFY(!driver_->find<QPushButton>("run").isEnabled());
        driver_->type("batch_size", "8 16");
        QCOMPARE(text("case count"), "4 cases");
    }

    void theFormCountsCasesApartFromRepeatsAndEstimatesTheirTime() {
        driver_->type("repeats", "3");
        QCOMPARE(text("case count"), "2 cases, 3 repeats each");
        QVERIFY(text("time estimate").startsWith("Takes roughly "));
        for (const QLabel* label : driver_->find<ui::OptionsPanel>().findChildren<QLabel*>())
            QVERIFY2(label->buddy() == nullptr || QKeySequence::mnemonic(label->text()).isEmpty(),
                     qPrintable(label->text()));
    }

    void theFoldedFormLeavesAButtonToStop() {
        driver_->type("n_iterations", "100000");
        QTest::keyClick(&driver_->window, Qt::Key_F9);
        QVERIFY(!driver_->find<QPushButton>("run").isVisible());
        QTest::keyClick(&driver_->window, Qt::Key_R, Qt::ControlModifier);
        const QList<QToolButton*> buttons = driver_->window.statusBar()->findChildren<QToolButton*>();
        const auto stop = std::ranges::find(buttons, "Stop", &QToolButton::text);
        QVERIFY(stop != buttons.end() && (*stop)->isVisible());
        (*stop)->click();
        QVERIFY(driver_->waitUntilIdle());
    }

    void eachPageOpensItsPartOfTheManual() {
        for (const auto& [page, heading] :
             {std::pair{"Live", "Live"}, {"Compare", "Compare"}, {"Profile", "Views"}, {"Training", "Training"}}) {
            driver_->showPage(page);
            driver_->find<QAction>("page help").trigger();
            const QTextBlock block = driver_->find<QTextBrowser>("manual text").textCursor().block();
            QCOMPARE(block.text(), heading);
            QCOMPARE(block.blockFormat().headingLevel(), 2);
        }
    }

    void noDownloadStartsOnReturnOrIsOfferedInVain() {
        ui::PythonDialog needed(config::pythonNeeds().front(), std::nullopt);
        needed.setAttribute(Qt::WA_DeleteOnClose, false);
        needed.show();
        auto& install = *needed.findChild<QPushButton*>("install python");
        install.disconnect();
        const QSignalSpy started(&install, &QPushButton::clicked);
        QVERIFY(install.isVisible());
        QTest::keyClick(&needed, Qt::Key_Return);
        QVERIFY(started.isEmpty() && !needed.isVisible());

        driver_->type("python", GFNPROF_TEST_PYTHON);
        driver_->find<QAction>("set up python").trigger();
        QVERIFY(!driver_->find<QPushButton>("install python").isVisible());
        GFNPROF_VERIFY_CONTAINS(text("python intro"), "nothing needs to be downloaded");
    }

    void theLibrariesPresetKeepsItsTiesAndOffersEachPython() {
        auto& form = driver_->find<ui::OptionsPanel>();
        const auto cases = [&] { return form.request().value_or(config::Request()).cases(); };
        form.setRequest(requestOf("preset=libraries python=" GFNPROF_TEST_PYTHON));
        QCOMPARE(cases().size(), 3 * 7);
        QCOMPARE(driver_->find<QLineEdit>("grad_clip").text(), "off");
        auto& offer = driver_->find<QPushButton>("set up python");
        QVERIFY(offer.isVisible());
        QCOMPARE(offer.text(), "Set up Python for gfnx…");
        offer.click();
        GFNPROF_VERIFY_CONTAINS(text("python intro"), "JAX and gfnx");
        driver_->click("backend gfnx");
        QVERIFY(!offer.isVisible());
        QCOMPARE(cases().size(), 2 * 7);

        // Without the preset, the ticked modes are what runs, whatever a backend's default is.
        form.setRequest(requestOf("backend=native compile=eager"));
        driver_->click("backend gfnx");
        QCOMPARE(cases().back().config[opt::compile], "eager");
        form.setRequest(requestOf("backend=gfnx"));
        QCOMPARE(cases().size(), 1);
        QCOMPARE(cases().back().config[opt::compile], "step");
    }

    void aMessageGoesWithItsCause() {
        chooseShortRuns();
        driver_->click("profile");
        driver_->click("run");
        QVERIFY(driver_->waitUntilIdle());
        driver_->select(driver_->caseAt(0));
        driver_->find<QAction>("send").trigger();
        GFNPROF_VERIFY_CONTAINS(bannerText(), "Choose a tracker first");
        driver_->find<ui::OptionsPanel>().setRequest(
            requestOf("tensorboard=" + folder_->filePath("board").toStdString() + " python=" GFNPROF_TEST_PYTHON));
        QCOMPARE(bannerText(), "");
        driver_->find<QAction>("send").trigger();
        QCOMPARE(text("status"), "Sending 1 run…");
        QTRY_COMPARE_WITH_TIMEOUT(text("status"), "Sent 1 run", 60'000);

        driver_->window.openFiles({folder_->filePath("missing.zip")});
        QTRY_VERIFY(bannerText().contains("missing.zip"));
        driver_->chooseFile("export runs", folder_->filePath("runs.json"));
        QTRY_COMPARE(bannerText(), "");
    }

    void aPresetIsOneChoice() {
        auto& preset = driver_->find<QComboBox>("preset");
        QTest::keyClick(&preset, Qt::Key_Down);
        GFNPROF_VERIFY_CONTAINS(text("case count"), "72 cases, of which 16 cannot run");
        QTest::keyClick(&preset, Qt::Key_Down);
        QCOMPARE(text("case count"), "36 cases");
        QCOMPARE(command(), "gfnprof run --preset tuning --device cpu --profile on");
    }

    void failuresAppearInTheWindow() {
        chooseShortRuns();
        driver_->type("batch_size", "100000000");
        driver_->click("run");
        QVERIFY(driver_->waitUntilIdle());
        GFNPROF_VERIFY_CONTAINS(bannerText(), "--batch-size 100000000");

        const QString path = folder_->filePath("bad.json");
        writeFileAtomically(path.toStdString(), R"({"format": "gfnprof", "version": 9})");
        driver_->window.openFiles({path});
        QTRY_VERIFY(bannerText().contains("format version 9"));
    }

    void everyWorkloadCanBeShown() {
        for (const char* env : {"discrete_ebm", "line", "bitseq_mlp", "bitseq_recurrent", "diffusion", "graph_ring"})
            driver_->click(QString("env ") + env);
        driver_->click("compile eager");
        driver_->click("profile");
        chooseShortRuns();
        driver_->showPage("Training");
        driver_->click("run");
        QVERIFY(driver_->waitUntilIdle());
        auto& picker = *driver_->find<QTabWidget>("pages").currentWidget()->findChild<QComboBox*>();
        QTRY_COMPARE(picker.count(), 7);
        driver_->find<QTabBar>("training view").setCurrentIndex(2);
        for (int index = 6; index >= 0; --index) {
            const bool continuous = picker.currentText() == "Line" || picker.currentText() == "Diffusion";
            QTRY_COMPARE(text("training state").contains("L1"), !continuous);
            QTRY_VERIFY(driver_->find<QCustomPlot>("learned distribution").plottableCount() > 0);
            QTest::keyClick(&picker, Qt::Key_Up);
        }
    }
};

GFNPROF_SUITE(Window);

}  // namespace gfnprof::test

#include "window_test.moc"
