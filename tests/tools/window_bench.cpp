// window_bench LIBRARY 'KEY=VALUE ...'  runs those cases in the real window, into the library.
// window_bench LIBRARY --first on|off   presses Run on the first form, with turns on or off, and prints the seconds
//                                       until Live gives a verdict with an interval.
// window_bench LIBRARY --overlay        prints the seconds until the library is listed, and the ms of a redraw.
// window_bench LIBRARY --open FILE      opens a result file, looks at each page and tab, and ticks one case. It prints
// the UI
//                                       thread's seconds of work, its longest pause in ms, and the MB that it added.
// window_bench LIBRARY                  charts 1,000,000 points, and prints the UI thread's longest pause in ms while
//                                       they arrive, while the chart is worked with, and while they are loaded again.

#include <QSettings>
#include <QTemporaryDir>
#include <chrono>
#include <iostream>
#include <random>
#include <thread>

#include "base/system.h"
#include "charts/plot.h"
#include "pages/options_panel.h"
#include "support/cases.h"
#include "support/fake_backend.h"
#include "support/window_driver.h"

namespace gfnprof::test {
namespace {

constexpr int kPoints = 1'000'000;

/// Runs the event loop as the application does, asleep between events.
void loopUntil(const std::function<bool()>& done) {
    QEventLoop loop;
    QTimer poll;
    QObject::connect(&poll, &QTimer::timeout, &loop, [&] {
        if (done()) loop.quit();
    });
    poll.start(50);
    loop.exec();
}

void runInWindow(const WindowDriver& driver, const std::string& options) {
    driver.find<ui::OptionsPanel>().setRequest(requestOf(options));
    driver.click("run");
    const auto& stop = driver.find<QPushButton>("stop");
    loopUntil([&] { return !stop.isEnabled(); });
}

void measureFirstVerdict(const WindowDriver& driver, bool takesTurns) {
    if (!takesTurns) driver.find<QCheckBox>("turns").click();
    QElapsedTimer clock;
    clock.start();
    driver.click("run");
    const QRegularExpression verdict("is (faster|slower|the same).*95% interval");
    const auto isGiven = [&] { return driver.find<QLabel>("live verdict").text().contains(verdict); };
    loopUntil([&] { return isGiven() || !driver.find<QPushButton>("stop").isEnabled(); });
    std::cout << (isGiven() ? static_cast<double>(clock.elapsed()) / 1000 : HUGE_VAL) << '\n';
}

/// The longest gap between the ticks of a 1 ms timer while `action` runs.
double longestPauseMs(const std::function<void()>& action) {
    QElapsedTimer clock;
    double longest = 0;
    QTimer heartbeat;
    heartbeat.setTimerType(Qt::PreciseTimer);
    QObject::connect(&heartbeat, &QTimer::timeout, [&] {
        longest = std::max(longest, static_cast<double>(clock.nsecsElapsed()) / 1e6);
        clock.start();
    });
    clock.start();
    heartbeat.start(1);
    action();
    QTest::qWait(1200);
    return longest;
}

/// Noisy iterations, ten times as fast as the fastest workload makes them.
Iteration streamPoint(const config::Case& /*toRun*/, std::int64_t index) {
    static std::mt19937 random(0);  // NOLINT(bugprone-random-generator-seed): the picture should repeat
    static const auto start = std::chrono::steady_clock::now();
    std::lognormal_distribution<double> noise(0, 0.3);
    if (index % 100 == 0) std::this_thread::sleep_until(start + (index * std::chrono::microseconds(20)));
    const double ms = noise(random);
    return {false, ms, noise(random),
            100,   50, {{"sample", ms / 2}, {"loss", ms / 8}, {"backward", ms / 4}, {"optimizer", ms / 8}}};
}

void workWithChart(WindowDriver& driver) {
    QCustomPlot& chart = *driver.charts().front();
    const QPoint centre = chart.rect().center();
    for (int notch = 0; notch < 10; ++notch) {
        QWheelEvent wheel(centre, chart.mapToGlobal(centre), {}, {0, 120}, Qt::NoButton, Qt::NoModifier,
                          Qt::NoScrollPhase, false);
        QApplication::sendEvent(&chart, &wheel);
        QTest::qWait(30);
    }
    QTest::mousePress(&chart, Qt::LeftButton, {}, centre);
    for (int step = 1; step < 20; ++step) {
        QTest::mouseMove(&chart, centre + QPoint(10 * step, 0));
        QTest::qWait(30);
    }
    QTest::mouseRelease(&chart, Qt::LeftButton);
    QTest::mouseDClick(&chart, Qt::LeftButton);
    for (const char* box : {"per transition", "log axis"}) {
        QTest::qWait(200);
        driver.click(box);
    }
    QTest::qWait(200);
    driver.window.resize(1200, 680);
}

void measurePauses(const Library& library) {
    auto driver = std::make_unique<WindowDriver>(std::make_unique<FakeBackend>(streamPoint), library);
    const auto allCharted = [&] { return driver->lastCharted() > kPoints - 2000; };
    QTest::qWait(500);
    std::cout << longestPauseMs([&] {
        runInWindow(*driver, "warmup_iters=0 checkpoint_period=0 n_iterations=" + std::to_string(kPoints));
        loopUntil(allCharted);
    });
    std::cout << ' ' << longestPauseMs([&] { workWithChart(*driver); });

    driver = std::make_unique<WindowDriver>(std::make_unique<FakeBackend>(streamPoint), Library(library.folder()));
    QAbstractItemModel& runs = driver->runs();
    loopUntil([&] { return runs.rowCount() > 0; });
    std::cout << ' ' << longestPauseMs([&] {
        runs.setData(runs.index(0, 0), Qt::Checked, Qt::CheckStateRole);
        loopUntil(allCharted);
    }) << '\n';
}

/// The seconds until the library is listed, and the median ms of redrawing the time chart with as many lines as it
/// shows.
void measureOverlay(const Library& library) {
    std::mt19937 random(0);  // NOLINT(bugprone-random-generator-seed): the picture should repeat
    const auto script = [&](const config::Case& toRun, std::int64_t /*index*/) {
        std::lognormal_distribution<double> noise(0.03 * static_cast<double>(toRun.config[opt::seed]), 0.1);
        return Iteration{false, noise(random), noise(random), 100};
    };
    QElapsedTimer clock;
    clock.start();
    const WindowDriver driver(std::make_unique<FakeBackend>(script), library);
    loopUntil([&] { return driver.runs().rowCount() > 0; });
    std::cout << static_cast<double>(clock.elapsed()) / 1000 << ' ';

    std::string seeds = "seed=0";
    for (int seed = 1; seed < 24; ++seed) seeds += "," + std::to_string(seed);
    runInWindow(driver, seeds);
    loopUntil([&] { return driver.lastCharted(23) == 250; });
    auto& chart = dynamic_cast<ui::Plot&>(*driver.charts().front());
    std::vector<double> ms(21);
    for (double& each : ms) {
        clock.start();
        chart.refresh();
        chart.replot(QCustomPlot::rpImmediateRefresh);
        each = static_cast<double>(clock.nsecsElapsed()) / 1e6;
    }
    std::cout << stats::quantile(ms, 0.5) << '\n';
}

void measureOpening(const Library& library, const QString& file) {
    WindowDriver driver(std::make_unique<FakeBackend>(streamPoint), library);
    QTest::qWait(500);
    const auto threadSeconds = [] {
        timespec time{};
        ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
        return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_nsec) / 1e9);
    };
    const PeakMemory peak;
    const double startMb = peak.megabytes();
    const double start = threadSeconds();
    auto& pages = driver.find<QTabWidget>("pages");
    const double pauseMs = longestPauseMs([&] {
        driver.window.openFiles({file});
        loopUntil([&] { return driver.lastCharted() > 0; });
        QTest::qWait(1100);
        for (int page = 1; page <= pages.count(); ++page) {
            pages.setCurrentIndex(page % pages.count());
            QTest::qWait(1100);
            for (QTabBar* tabs : pages.currentWidget()->findChildren<QTabBar*>()) {
                for (int tab = 1; tabs->isVisible() && tab <= tabs->count(); ++tab) {
                    if (tabs->isTabVisible(tab % tabs->count())) tabs->setCurrentIndex(tab % tabs->count());
                    QTest::qWait(700);
                }
            }
        }
        driver.tree().expand(driver.sweepAt());
        QTest::qWait(100);
        driver.tree().selectAll();
        QTest::qWait(700);
        driver.select(driver.caseAt(0));
        driver.find<QAction>("tick selected").trigger();
    });
    std::cout << threadSeconds() - start << ' ' << pauseMs << ' ' << peak.megabytes() - startMb << '\n';
}

}  // namespace
}  // namespace gfnprof::test

int main(int argc, char** argv) try {
    using namespace gfnprof;
    if (argc < 2)
        throw std::invalid_argument(
            "usage: window_bench LIBRARY ['KEY=VALUE ...' | --first on|off | --overlay | --open FILE]");
    const QApplication application(argc, argv);
    const QTemporaryDir settings;
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, settings.path());
    const Library library(argv[1]);
    if (argc > 2 && std::string_view(argv[2]) == "--overlay") {
        test::measureOverlay(library);
    } else if (argc > 3 && std::string_view(argv[2]) == "--open") {
        test::measureOpening(library, argv[3]);
    } else if (argc > 3 && std::string_view(argv[2]) == "--first") {
        test::measureFirstVerdict(test::WindowDriver(makeBackend(), library), std::string_view(argv[3]) == "on");
    } else if (argc > 2) {
        test::runInWindow(test::WindowDriver(makeBackend(), library), argv[2]);
    } else {
        test::measurePauses(library);
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
