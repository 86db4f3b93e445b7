#include "figure/trace_figures.h"

#include <cmath>
#include <utility>

#include "base/text.h"
#include "report/finding.h"
#include "report/gpu_tables.h"
#include "report/table_formats.h"

namespace gfnprof::figure {
namespace {

struct GpuPart {
    const char* name;
    int slot;  ///< Among the colours of parts.
    double trace::GpuTime::* us;
};

constexpr std::array<GpuPart, 6> kGpuParts{{{"compute", 0, &trace::GpuTime::computeUs},
                                            {"exposed communication", 3, &trace::GpuTime::exposedCommunicationUs},
                                            {"exposed copies", 2, &trace::GpuTime::exposedCopyUs},
                                            {"idle: waits for the CPU", 4, &trace::GpuTime::idleHostUs},
                                            {"idle: between kernels", 7, &trace::GpuTime::idleBetweenKernelsUs},
                                            {"idle: other", 6, &trace::GpuTime::idleOtherUs}}};

/// Names the largest things that the CPU did while the GPU waited for it.
std::string describeCauses(const trace::GpuTime& gpu) {
    std::vector<std::string> parts;
    for (const trace::IdleCause& cause : gpu.causes) {
        if (parts.size() == 3 || cause.us < 0.01 * gpu.spanUs) break;
        parts.push_back(trace::shortKernelName(cause.name) + " " + report::wholePercent(cause.us / gpu.spanUs));
    }
    return parts.empty() ? "" : "It waits for " + text::join(parts, ", ") + ".";
}

}  // namespace

Figure gpuFigure(const std::string& title, const std::vector<trace::GpuTime>& gpus) {
    Figure figure{.request = {.kind = Kind::Phases},
                  .title = report::printable(title),
                  .legendKind = Figure::Legend::Boxes,
                  .caption =
                      "From each GPU's first work to its last, with the profiler's overhead. Communication and "
                      "copies count where no compute overlaps them."};
    Panel& panel = figure.panels.emplace_back(Panel{.x = {"ms in all"}});
    for (const trace::GpuTime& gpu : gpus) {
        panel.bars.push_back({.label = report::printable(report::gpuLabel(gpu, report::spanRanks(gpus))),
                              .text = report::wholePercent(gpu.idleUs() / gpu.spanUs) + " idle"});
    }
    for (const GpuPart& part : kGpuParts) {
        if (std::ranges::none_of(gpus, [&](const trace::GpuTime& gpu) { return gpu.*part.us > 0; })) continue;
        const Series& series = figure.legend.emplace_back(Series{part.name, kFirstPartSlot + part.slot});
        for (std::size_t index = 0; Bar& bar : panel.bars) {
            const double from = bar.parts.empty() ? 0 : bar.parts.back().to;
            bar.parts.push_back({series, from, from + (gpus[index++].*part.us / 1000)});
        }
    }
    fitAxes(panel);
    if (gpus.size() == 1) figure.key = report::printable(describeCauses(gpus.front()));
    figure.caption = text::sentences({figure.key, figure.caption});
    figure.allPanels = 1;
    return figure;
}

Figure rankFigure(const std::string& title, const std::vector<trace::RankTime>& ranks) {
    const bool isByStep = report::allMarkSteps(ranks);
    const std::optional<std::size_t> straggler = trace::stragglerAmong(ranks);
    Figure figure{.request = {.kind = Kind::Phases},
                  .title = report::printable(title),
                  .caption =
                      "A rank's wait in a collective is its duration less the shortest of any rank, and the "
                      "straggler waits least. Times include the profiler's overhead."};
    const auto addPanel = [&](const char* heading, const std::string& label, int slot, const auto& msOf) {
        Panel& panel = figure.panels.emplace_back(Panel{.title = heading, .x = {label}});
        for (std::size_t index = 0; index < ranks.size(); ++index) {
            const double ms = msOf(ranks[index]);
            panel.bars.push_back(
                {.label = "rank " + std::to_string(ranks[index].rank) + (index == straggler ? " (straggler)" : ""),
                 .parts = {{{label, slot}, 0, std::isnan(ms) ? 0 : ms}},
                 .text = text::significant(ms)});
        }
        fitAxes(panel);
    };
    if (isByStep) addPanel("Step", "ms per step", 0, [](const trace::RankTime& time) { return time.stepMs; });
    addPanel("Wait", isByStep ? "ms of waiting per step" : "ms of waiting", 5,
             [&](const trace::RankTime& time) { return (isByStep ? time.perStep(time.waitUs) : time.waitUs) / 1000; });
    figure.panelsPerRow = figure.allPanels = figure.panels.size();
    return figure;
}

}  // namespace gfnprof::figure
