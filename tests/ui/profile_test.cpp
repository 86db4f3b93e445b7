#include <QSettings>
#include <QTemporaryDir>
#include <QTextBrowser>

#include "charts/flame_view.h"
#include "charts/timeline_view.h"
#include "support/fake_backend.h"
#include "support/suite.h"
#include "support/traces.h"
#include "support/window_driver.h"

namespace gfnprof::test {

class ProfilePageTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> folder_;
    std::unique_ptr<WindowDriver> driver_;

    QString write(const QString& name, const std::string& text) const {
        writeFileAtomically(folder_->filePath(name).toStdString(), text);
        return folder_->filePath(name);
    }
    void open(const std::vector<Call>& calls, const QString& name = "trace.json") const {
        driver_->window.openFiles({write(name, traceText(calls))});
        QTRY_VERIFY(driver_->find<QComboBox>("profile shown").currentText() == name && !label("findings").isEmpty());
    }
    QString label(const QString& name) const { return driver_->find<QLabel>(name).text(); }
    /// "name value; ..." for one column of a table.
    QString column(const QString& table, int index) const {
        const QAbstractItemModel& rows = *driver_->find<QAbstractItemView>(table).model();
        QStringList cells;
        for (int row = 0; row < rows.rowCount(); ++row)
            cells << rows.index(row, 0).data().toString() + " " + rows.index(row, index).data().toString();
        return cells.join("; ");
    }
    void showView(const QString& title) const {
        auto& views = driver_->find<QTabWidget>("profile views");
        while (views.tabText(views.currentIndex()) != title)
            views.setCurrentIndex((views.currentIndex() + 1) % views.count());
        QCoreApplication::processEvents();
    }

    /// The GPU works from 100 to 300 and from 800 to 1000, and waits for the reward in between.
    static std::vector<Call> gpuCalls(std::int64_t gemmUs = 200) {
        return {{"aten::mm", 1, 0, 50},
                {"cudaLaunchKernel", 1, 10, 20, "cuda_runtime", 1},
                {"gemm", 7, 100, gemmUs, "kernel", 1},
                {"<b>reward", 1, 300, 450, "user_annotation"},
                {"aten::relu", 1, 750, 50},
                {"cudaLaunchKernel", 1, 760, 20, "cuda_runtime", 2},
                {"clamp", 7, 800, 200, "kernel", 2}};
    }
    void showEvidenceOf(const QString& words) const {
        const QString html = label("findings");
        QVERIFY2(html.contains(words), qPrintable(html));
        const QString link = html.mid(html.indexOf("href='", html.indexOf(words)) + 6).section('\'', 0, 0);
        Q_EMIT driver_->find<QLabel>("findings").linkActivated(link);
    }
    QString details() const { return driver_->find<QTextBrowser>("call details").toPlainText(); }

private Q_SLOTS:
    void init() {
        QSettings().clear();
        folder_ = std::make_unique<QTemporaryDir>();
        driver_ = std::make_unique<WindowDriver>(std::make_unique<FakeBackend>(nullptr),
                                                 Library(folder_->filePath("library").toStdString()));
    }
    void cleanup() { driver_.reset(); }

    void aVeryDeepCallTreeCanBeExpandedAndKeepsItsTime() {
        constexpr int kDepth = 30'000;
        std::vector<Call> calls(kDepth);
        for (int depth = 0; depth < kDepth; ++depth)
            calls[depth] = {"call " + std::to_string(depth), 1, depth, std::int64_t{2} * (kDepth - depth)};
        open(calls);
        showView("Call tree");
        auto& tree = driver_->find<QTreeView>("calls");
        QModelIndex call = tree.model()->index(0, 0);
        tree.setCurrentIndex(call);
        QTest::keyClick(&tree, Qt::Key_Asterisk);
        int depth = 1;
        for (; tree.isExpanded(call) && tree.model()->hasChildren(call); ++depth)
            call = tree.model()->index(0, 0, call);
        QCOMPARE(depth, 300);
        QCOMPARE(call.siblingAtColumn(4).data(ui::SortRole).toDouble(), 2 * (kDepth - 299) / 1000.0);
    }

    void aDroppedTraceIsShownGroupedAndExported() {
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(write("no extension", cudaTraceText()))});
        QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent drop({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(&driver_->window, &enter);
        QApplication::sendEvent(&driver_->window, &drop);
        QTRY_VERIFY(label("findings").contains("is idle for 0%"));
        QVERIFY(!driver_->find<QPushButton>("run").isVisible());
        showView("My code");
        QVERIFY(driver_->find<QTableView>("my code").isVisible());  // The trace has a frame of the user's.
        showView("Operators");
        QVERIFY(driver_->find<QTableView>("operators").isVisible());
        QCOMPARE(column("calls", 2), "step (train.py:7) 0.0380");
        driver_->find<QCheckBox>("python frames").setChecked(false);
        QTRY_COMPARE(column("calls", 2), "ProfilerStep* 0.100; MmBackward0 0.0100");
        QCOMPARE(driver_->find<QCustomPlot>("memory chart").graph(1)->dataMainValue(0), 0.001512);

        driver_->find<QComboBox>("grouping").setCurrentText("By module");
        QTRY_COMPARE(column("operators", 2), "[none] 0.0800; Linear_0 0.0300; [memory] 0");
        driver_->type("operators filter", "linear");
        for (const QString extension : {"csv", "md", "tex", "json"}) {
            const QString path = folder_->filePath("table." + extension);
            driver_->chooseFile("export table", path);
            QTRY_COMPARE(label("status"), "Wrote the table to " + path);
            const QString text = QString::fromStdString(readFile(path.toStdString()));
            QVERIFY2(text.contains("Linear") && !text.contains("none"), qPrintable(text));
        }
    }

    void aRangeDraggedOnTheTimelineFiltersTheTable() {
        open({{"left", 1, 0, 400}, {"right", 1, 600, 400}});
        showView("Timeline");
        auto& timeline = driver_->find<ui::TimelineView>();
        const int width = timeline.viewport()->width();
        const int y = 5 * (timeline.fontMetrics().height() + 3) / 2;
        GFNPROF_VERIFY_CONTAINS(timeline.readOut({width / 4, y}), "left\n400 µs");
        QTest::mousePress(timeline.viewport(), Qt::LeftButton, {}, {width / 2, y});
        QTest::mouseMove(timeline.viewport(), {width + 50, y});
        QTest::mouseRelease(timeline.viewport(), Qt::LeftButton, {}, {width + 50, y});
        QTRY_COMPARE(column("operators", 2), "right 0.400");
        QCOMPARE(column("operators in range", 2), "right 0.400");
        driver_->click("clear range");
        QTRY_COMPARE(column("operators", 2), "left 0.400; right 0.400");

        QTest::keyClick(&timeline, Qt::Key_W);
        const trace::Range zoomed = timeline.inView();
        QVERIFY(std::abs(zoomed.lengthNs() - 666'667) < 2);
        QTest::keyClick(&timeline, Qt::Key_A);
        const std::int64_t moved = timeline.inView().beginNs;
        QTest::keyClick(&timeline, Qt::Key_D);
        QVERIFY(timeline.inView().beginNs > moved);
        QTest::keyClick(&timeline, Qt::Key_F);
        QCOMPARE(timeline.inView(), (trace::Range{0, 1'000'000}));
    }

    void theGpuViewHasKernelsAndCausesAndExportsThem() {
        open(gpuCalls());
        QVERIFY(driver_->find<QTableView>("gpu table").isVisible());
        QCOMPARE(column("gpu table", 1), "gemm aten::mm; clamp aten::relu");
        driver_->find<QTabBar>("gpu table shown").setCurrentIndex(2);
        QVERIFY(column("gpu table", 2).startsWith("CPU: <b>reward 0.450;"));
        const QString path = folder_->filePath("idle.csv");
        driver_->chooseFile("export table", path);
        QTRY_COMPARE(label("status"), "Wrote the table to " + path);
        GFNPROF_VERIFY_CONTAINS(ui::qt(readFile(path.toStdString())), "CPU: <b>reward,50,0.45");

        showView("Flame graph");
        driver_->find<QCheckBox>("flame of gpu time").setChecked(true);
        auto& flame = dynamic_cast<ui::FlameView&>(driver_->find<QWidget>("flame graph"));
        const QPoint leaf(10, (2 * (flame.fontMetrics().height() + 7)) + 2);
        QTRY_VERIFY(flame.readOut(leaf).contains("gemm\n200 µs, 50.0% of the GPU time"));

        open(gpuCalls(50), "after.json");
        showView("Diff");
        QTRY_VERIFY(driver_->find<QComboBox>("diff unit").isVisible());
        driver_->find<QComboBox>("diff unit").setCurrentText("By kernel");
        QCOMPARE(column("differences", 2), "gemm faster; clamp same");
    }

    void kernelsArePickedFoundAndTiedToTheirLaunches() {
        open(gpuCalls());
        showView("Timeline");
        auto& timeline = driver_->find<ui::TimelineView>();
        const int width = timeline.viewport()->width();
        const int y = 5 * (timeline.fontMetrics().height() + 3) / 2;
        QTest::mousePress(timeline.viewport(), Qt::LeftButton, {}, {7 * width / 100, y});
        QTest::mouseMove(timeline.viewport(), {29 * width / 100, y});
        QTest::mouseRelease(timeline.viewport(), Qt::LeftButton, {}, {29 * width / 100, y});
        QTRY_COMPARE(column("kernels in range", 1), "gemm aten::mm");
        QVERIFY(driver_->find<QTableView>("kernels in range").isVisible());
        QCOMPARE(column("operators", 2), "aten::mm 0");

        QCOMPARE(timeline.kernelsWithArrows().size(), 2);
        QTest::mouseClick(timeline.viewport(), Qt::LeftButton, {}, {9 * width / 10, y});
        GFNPROF_VERIFY_CONTAINS(details(), "Launched by: aten::relu\nLaunch: cudaLaunchKernel, 40.0 µs earlier");
        QCOMPARE(timeline.kernelsWithArrows(), std::vector{timeline.pickedCall()});

        driver_->type("timeline search", "ATEN::");
        QCOMPARE(label("matches"), "2 found");
        for (const char* name : {"aten::mm", "aten::relu", "aten::mm"}) {
            QTest::keyClick(&driver_->find<QLineEdit>("timeline search"), Qt::Key_Return);
            GFNPROF_VERIFY_CONTAINS(details(), QString("Name: ") + name);
        }
        GFNPROF_VERIFY_CONTAINS(details(), "Self time: 30.0 µs\nOn the GPU: 200 µs in 1 kernel");
    }

    void aFindingShowsItsEvidenceOnTheTimeline() {
        open(gpuCalls());
        showEvidenceOf("most of all for &lt;b&gt;reward");
        const auto& timeline = driver_->find<ui::TimelineView>();
        QVERIFY(timeline.isVisible());
        const trace::Range view = timeline.inView();
        QVERIFY(view.beginNs > 100'000 && view.beginNs < 300'000 && view.endNs > 750'000 && view.endNs < 950'000);
        showEvidenceOf("The largest kernel");
        GFNPROF_VERIFY_CONTAINS(details(), "Name: gemm");
    }

    void ranksOpenAsOneJobAndUnrelatedFilesEachByItself() {
        QStringList files;
        for (const int rank : {0, 1}) {
            const std::string text = traceText({{"ProfilerStep#1", 1, 0, 1000},
                                                {"reward", 1, 0, rank == 1 ? 800 : 100, "user_annotation"},
                                                {"gloo:all_reduce", 2, rank == 1 ? 800 : 100, rank == 1 ? 50 : 750}});
            files << write(QString("%1.json").arg(rank),
                           R"({"distributedInfo": {"rank": )" + std::to_string(rank) + "}, " + text.substr(1));
        }
        driver_->window.openFiles(files);
        QTRY_VERIFY(label("findings").contains("The straggler is rank 1"));
        QVERIFY(driver_->find<QTableView>("ranks").isVisible());
        QCOMPARE(column("ranks", 4), "0 0.700; 1 (straggler) 0");
        QVERIFY(column("operators", 2).startsWith("reward 0.800"));
        showEvidenceOf("The straggler");
        QTRY_VERIFY(details().contains("Name: gloo:all_reduce\nDuration: 750 µs"));
        QCOMPARE(driver_->find<QComboBox>("rank shown").currentText(), "Rank 0");
        QTRY_VERIFY(column("operators", 2).contains("reward 0.100"));

        driver_->window.openFiles({write("a.json", traceText(gpuCalls())), write("b.json", traceText(gpuCalls(9)))});
        QTRY_COMPARE(driver_->find<QComboBox>("profile shown").currentText(), "b.json");
        QCOMPARE(driver_->find<QComboBox>("profile shown").count(), 3);
    }

    void theFlameGraphZoomsToACall() {
        open({{"wide", 1, 0, 90}, {"narrow", 1, 90, 10}, {"inner", 1, 90, 5}});
        showView("Flame graph");
        auto& flame = dynamic_cast<ui::FlameView&>(driver_->find<QWidget>("flame graph"));
        const int row = flame.fontMetrics().height() + 7;
        GFNPROF_VERIFY_CONTAINS(flame.readOut({10, row + 2}), "wide\n90.0 µs, 90.0%");
        QTest::mouseClick(&flame, Qt::LeftButton, {}, {flame.width() - 5, row + 2});
        GFNPROF_VERIFY_CONTAINS(flame.readOut({10, (2 * row) + 2}), "inner\n5.00 µs, 5.0%");
    }

    void twoTracesAreDiffed() {
        open({{"a", 1, 0, 1000}, {"b", 1, 1000, 500}}, "before.json");
        open({{"a", 1, 0, 4000}, {"c", 1, 4000, 1500}}, "after.json");
        showView("Diff");
        QTRY_COMPARE(column("differences", 2), "a slower; c added; b removed");
        QCOMPARE(column("differences", 1), "a 75.0; c 37.5; b -12.5");
        GFNPROF_VERIFY_CONTAINS(label("diff sentence"), "from 1.50 ms to 5.50 ms");
    }

    void repairsRefusalsAndCancellingAreSaidInPlace() {
        open({{R"(f("x"))", 1, 0, 1}});
        GFNPROF_VERIFY_CONTAINS(label("trace notice"), "texts with unescaped quotes, kept as written: 1");
        driver_->window.openFiles({write("other.json", R"({"nodes": []})")});
        QTRY_VERIFY(label("trace notice").contains("other.json: it is an execution trace"));
        QCOMPARE(column("operators", 1), "");

        auto& cancel = driver_->find<QPushButton>("cancel loading");
        driver_->window.openFiles({write("long.json", traceText(std::vector<Call>(400'000, {"a", 1, 0, 0})))});
        while (!cancel.isVisible()) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        cancel.click();
        QTest::qWait(500);
        GFNPROF_VERIFY_CONTAINS(label("trace notice"), "cancelled");
        QCOMPARE(column("operators", 1), "");
    }

    void theFormShowsWhichStepsAreRecorded() {
        GFNPROF_VERIFY_CONTAINS(label("schedule"), "steps 30–39");
        driver_->type("profile_repeat_steps", "2");
        GFNPROF_VERIFY_CONTAINS(label("schedule"), "steps 30–39, 60–69");
    }
};

GFNPROF_SUITE(ProfilePage);

}  // namespace gfnprof::test

#include "profile_test.moc"
