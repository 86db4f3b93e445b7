#include <QSettings>
#include <QTemporaryDir>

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
        QTRY_VERIFY(label("findings").contains("GPU idle for 61%"));
        QVERIFY(!driver_->find<QPushButton>("run").isVisible());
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
