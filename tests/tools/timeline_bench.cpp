// Prints a trace's number of spans, and the median and longest time in ms of its timeline's frames while the view
// zooms in, moves and zooms out.

#include <QApplication>
#include <QElapsedTimer>
#include <QTest>
#include <iostream>

#include "charts/timeline_view.h"
#include "stats/summary.h"
#include "trace/reader.h"

int main(int argc, char** argv) try {
    using namespace gfnprof;
    if (argc != 2) throw std::invalid_argument("usage: timeline_bench TRACE");
    const std::filesystem::path path = argv[1];
    const QApplication application(argc, argv);
    const auto loaded =
        std::make_shared<const ui::LoadedTrace>(std::make_shared<const ui::LoadedJob>(trace::readJob({&path, 1})), 0);
    ui::TimelineView view;
    view.setTrace(loaded);
    view.resize(1280, 700);
    view.show();
    if (!QTest::qWaitForWindowExposed(&view)) throw std::runtime_error("the window did not appear");

    std::vector<double> frames;
    for (const Qt::Key key : {Qt::Key_F, Qt::Key_W, Qt::Key_D, Qt::Key_S}) {
        for (int press = 0; press < 30; ++press) {
            QElapsedTimer clock;
            clock.start();
            QTest::keyClick(&view, key);
            view.viewport()->repaint();
            frames.push_back(static_cast<double>(clock.nsecsElapsed()) / 1e6);
        }
    }
    std::size_t spans = 0;
    for (const trace::Track& track : loaded->trace.tracks) spans += track.spans.size();
    std::cout << spans << ' ' << stats::quantile(frames, 0.5) << ' ' << stats::quantile(frames, 1) << '\n';
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
