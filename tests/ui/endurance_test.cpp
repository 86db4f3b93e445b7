#include <malloc.h>

#include <QPixmapCache>
#include <QSettings>
#include <QTemporaryDir>

#include "library/curation.h"
#include "support/suite.h"
#include "support/window_driver.h"

namespace gfnprof::test {

/// The window over a long day, and beside others.
class EnduranceTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> folder_;

    Library library() const { return Library(folder_->path().toStdString()); }
    static QString cell(const WindowDriver& driver, int column) {
        return driver.runs().rowCount() > 0 ? driver.cell(0, column) : "";
    }
    static void act(const WindowDriver& driver, const QString& action) {
        driver.tree().selectAll();
        driver.find<QAction>(action).trigger();
    }
    static void chooseOneCase(const WindowDriver& driver, const QString& iterations) {
        for (const char* box : {"env line", "env hypergrid", "compile eager", "profile"}) driver.click(box);
        driver.type("warmup_iters", "0");
        driver.type("repeats", "1");
        driver.type("n_iterations", iterations);
    }
    static bool runAndStop(const WindowDriver& driver) {
        driver.click("run");
        const bool started = QTest::qWaitFor(
            [&] { return cell(driver, ui::RunNode::State) == "running" && driver.lastCharted() > 0; }, 60'000);
        driver.click("stop");
        return started && driver.waitUntilIdle();
    }

private Q_SLOTS:
    void init() {
        QSettings().clear();
        folder_ = std::make_unique<QTemporaryDir>();
    }

    void twoWindowsShareALibrary() {
        const WindowDriver one(makeBackend(), library());
        const WindowDriver other(makeBackend(), library());
        chooseOneCase(one, "1000000");
        one.click("run");
        QTRY_VERIFY_WITH_TIMEOUT(other.lastCharted() > 0, 60'000);
        act(other, "delete runs");
        QTRY_VERIFY(other.find<QFrame>("banner").findChild<QLabel*>()->text().contains("while it is running"));
        one.click("stop");
        QTRY_VERIFY_WITH_TIMEOUT(cell(other, ui::RunNode::State).startsWith("stopped"), 60'000);
        QCOMPARE(cell(other, ui::RunNode::MedianMs), cell(one, ui::RunNode::MedianMs));

        const Run stopped = library().list().runs.at(0);
        writeNotes(library(), stopped.id, {.name = "Ours"});
        QTRY_COMPARE(cell(one, ui::RunNode::Name), "Ours");
        QTRY_COMPARE(cell(other, ui::RunNode::Name), "Ours");

        act(other, "resume");
        QTRY_VERIFY_WITH_TIMEOUT(
            cell(one, ui::RunNode::State) == "running" && one.lastCharted() > stopped.summary.iterations, 60'000);
        other.click("stop");
        QVERIFY(other.waitUntilIdle());
        QCOMPARE(library().load(stopped.id).resumes.at(0).iteration, stopped.summary.iterations);
        QTRY_VERIFY(cell(one, ui::RunNode::State).startsWith("stopped"));

        act(one, "delete runs");
        QTRY_COMPARE(other.runs().rowCount(), 0);
        QTRY_VERIFY(one.find<QAction>("undo delete").isVisible());
        one.find<QAction>("undo delete").trigger();
        QTRY_COMPARE(cell(other, ui::RunNode::Name), "Ours");
    }

    void runningAndStoppingLeavesNothingBehind() {
        const WindowDriver driver(makeBackend(), library());
        chooseOneCase(driver, "1000000");
        const auto threads = [] { return QDir("/proc/self/task").entryList().size(); };
        const auto bytes = [] {
            QPixmapCache::clear();  // Qt's pictures of buttons, which it limits to 10 MB.
            return static_cast<double>(::mallinfo2().uordblks + ::mallinfo2().hblkhd);
        };
        qsizetype threadsBefore = 0;
        std::vector<double> heaps(240);
        for (int cycle = -20; cycle < 240; ++cycle) {
            if (cycle == 0) threadsBefore = threads();
            QVERIFY(runAndStop(driver));
            // Runs and the log are meant to be kept.
            act(driver, "delete runs");
            QVERIFY(QTest::qWaitFor([&] { return driver.runs().rowCount() == 0; }));
            driver.find<QPlainTextEdit>("log").clear();
            if (cycle >= 0) heaps[cycle] = bytes();
        }
        // The hidden charts hold megabytes of pixels after some cycles and not after others, which the median ignores.
        std::vector<double> growths;
        for (const double before : std::span(heaps).first(40)) {
            for (const double after : std::span(heaps).last(40)) growths.push_back(after - before);
        }
        const double growth = stats::quantile(growths, 0.5);
        qInfo("threads %lld to %lld, heap grows by %.0f bytes in 200 cycles", threadsBefore, threads(), growth);
        QVERIFY(threads() <= threadsBefore);
        // One model takes 300 kB. Each run leaves its id, to undo its deletion.
        QVERIFY(growth < 200 * 2000);
    }
};

GFNPROF_SUITE(Endurance);

}  // namespace gfnprof::test

#include "endurance_test.moc"
