#include "report/gpu_tables.h"

#include <cmath>
#include <memory>

#include "base/text.h"

namespace gfnprof::report {
namespace {

using trace::GpuTime;

/// Makes a table whose columns share its rows. A column of numbers is left out if none of them is known.
template <typename Row>
class TableOf {
public:
    explicit TableOf(std::vector<Row> rows) : rows_(std::make_shared<const std::vector<Row>>(std::move(rows))) {}

    void addText(std::string title, std::string help, const std::function<std::string(const Row&)>& text) {
        columns_.push_back(Column::ofText(std::move(title), std::move(help),
                                          [rows = rows_, text](std::size_t index) { return text((*rows)[index]); }));
    }
    void add(std::string title, std::string help, const std::function<double(const Row&)>& value,
             decltype(Column::ofNumbers) make = Column::ofNumbers) {
        if (!rows_->empty() && std::ranges::all_of(*rows_, [&](const Row& row) { return std::isnan(value(row)); }))
            return;
        columns_.push_back(make(std::move(title), std::move(help),
                                [rows = rows_, value](std::size_t index) { return value((*rows)[index]); }));
    }
    Table finish(std::string caption = {}) && {
        Table table = Table::of(rows_->size(), std::move(columns_));
        table.caption = std::move(caption);
        return table;
    }

private:
    std::shared_ptr<const std::vector<Row>> rows_;
    std::vector<Column> columns_;
};

struct SplitColumn {
    const char* title;
    const char* help;
    double (*us)(const GpuTime&);
};

constexpr std::array<SplitColumn, 4> kSplitColumns{
    {{"Compute ms", "While a kernel or a memset runs that is no communication",
      [](const GpuTime& gpu) { return gpu.computeUs; }},
     {"Exposed comm. ms", "While it communicates and computes nothing",
      [](const GpuTime& gpu) { return gpu.exposedCommunicationUs; }},
     {"Exposed copy ms", "While it only copies", [](const GpuTime& gpu) { return gpu.exposedCopyUs; }},
     {"Idle ms", "While no stream has work", [](const GpuTime& gpu) { return gpu.idleUs(); }}}};

}  // namespace

std::string gpuLabel(const GpuTime& gpu, bool withRank) {
    return (withRank && gpu.rank ? "Rank " + std::to_string(*gpu.rank) + ", " : "") + "GPU " + gpu.device +
           (gpu.name.empty() ? "" : " (" + gpu.name + ")");
}

bool spanRanks(const std::vector<GpuTime>& gpus) {
    return !gpus.empty() && gpus.front().rank != gpus.back().rank;
}

Table kernelTable(std::vector<trace::Kernel> kernels, double steps) {
    using trace::Kernel;
    double allUs = 0;
    for (const Kernel& row : kernels) allUs += row.totalUs;
    TableOf table(std::move(kernels));
    table.addText("Kernel", "Copies and memsets count too", &Kernel::name);
    table.addText("Launched by", "The operator with the most of its time, and how many others launch it",
                  [](const Kernel& row) {
                      return row.launcher() +
                             (row.usByLauncher.size() > 1 ? " +" + std::to_string(row.usByLauncher.size() - 1) : "");
                  });
    table.add(
        "Share %", "Of the time of all kernels", [allUs](const Kernel& row) { return 100 * row.totalUs / allUs; },
        Column::ofShares);
    table.add("Total ms", "", [](const Kernel& row) { return row.totalUs / 1000; });
    table.add("Calls", "", [](const Kernel& row) { return static_cast<double>(row.calls); }, Column::ofCounts);
    table.add("Mean µs", "Of a call", [](const Kernel& row) { return row.totalUs / static_cast<double>(row.calls); });
    table.add("TFLOP/s", "Of the matrix products whose longest kernel it is, over the time of all their kernels",
              [](const Kernel& row) { return row.teraflopsPerS.value(); });
    table.add("GB/s", "The same for their inputs and results, each moved once",
              [](const Kernel& row) { return row.gigabytesPerS.value(); });
    if (steps >= 1) table.add("ms/step", "The mean", [steps](const Kernel& row) { return row.totalUs / 1000 / steps; });
    table.add("Min µs", "Its shortest call", &Kernel::leastUs);
    table.add("Max µs", "Its longest call", &Kernel::greatestUs);
    table.add("Blocks/SM", "Weighted by duration. Under 1, some multiprocessors have no work",
              [](const Kernel& row) { return row.blocksPerSm.value(); });
    table.add("Occup. %", "The profiler's estimate of the achieved occupancy, weighted by duration",
              [](const Kernel& row) { return row.occupancyPercent.value(); });
    return std::move(table).finish();
}

Table productTable(std::vector<trace::Product> products) {
    using trace::Product;
    TableOf table(std::move(products));
    table.addText("Product", "With the type of its left matrix", [](const Product& row) {
        return text::sentences({text::replaced(row.name, "aten::", ""), row.shape.type});
    });
    for (const auto& [title, size] : {std::pair{"Batch", &trace::ProductShape::batch},
                                      {"M", &trace::ProductShape::m},
                                      {"N", &trace::ProductShape::n},
                                      {"K", &trace::ProductShape::k}})
        table.add(
            title, "It multiplies M × K by K × N, Batch times",
            [field = size](const Product& row) { return row.shape.*field; }, Column::ofCounts);
    table.add("Calls", "", [](const Product& row) { return static_cast<double>(row.calls); }, Column::ofCounts);
    table.add("Total ms", "Of its kernels", [](const Product& row) { return row.totalUs / 1000; });
    table.add("TFLOP/s", "2 M N K, and M N for a bias, over the time of its kernels", &Product::teraflopsPerS);
    table.add("GB/s", "Its inputs and its result, each moved once, over that time", &Product::gigabytesPerS);
    table.add("Mean µs", "Of a call", [](const Product& row) { return row.totalUs / static_cast<double>(row.calls); });
    return std::move(table).finish();
}

Table gpuTable(std::vector<GpuTime> gpus) {
    const bool withRank = spanRanks(gpus);
    TableOf table(std::move(gpus));
    table.addText("GPU", "", [withRank](const GpuTime& gpu) { return gpuLabel(gpu, withRank); });
    table.add("Span ms", "From its first work to its last", [](const GpuTime& gpu) { return gpu.spanUs / 1000; });
    for (const SplitColumn& column : kSplitColumns)
        table.add(column.title, column.help, [us = column.us](const GpuTime& gpu) { return us(gpu) / 1000; });
    table.add("All comm. ms", "With what compute overlaps",
              [](const GpuTime& gpu) { return gpu.communicationUs / 1000; });
    return std::move(table).finish("Compute, the exposed parts and idle add up to the span.");
}

Table idleTable(const std::vector<GpuTime>& gpus) {
    struct Row {
        std::string gpu;
        std::string reason;
        double us = 0;
        double spanUs = 0;
    };
    std::vector<Row> rows;
    for (const GpuTime& gpu : gpus) {
        const auto first = std::ssize(rows);
        const auto add = [&](const std::string& reason, double us) {
            if (us > 0) rows.push_back({gpuLabel(gpu, spanRanks(gpus)), reason, us, gpu.spanUs});
        };
        for (const trace::IdleCause& cause : gpu.causes) add("CPU: " + cause.name, cause.us);
        add("Gaps under 30 µs between queued kernels", gpu.idleBetweenKernelsUs);
        add("Longer gaps before queued work", gpu.idleOtherUs);
        std::ranges::stable_sort(rows.begin() + first, rows.end(), std::greater(), &Row::us);
    }
    TableOf table(std::move(rows));
    if (gpus.size() > 1) table.addText("GPU", "", &Row::gpu);
    table.addText("Idle because of", "For the CPU, what the thread that launched the next work was doing",
                  &Row::reason);
    table.add(
        "Span %", "Of the time from the GPU's first work to its last",
        [](const Row& row) { return 100 * row.us / row.spanUs; }, Column::ofShares);
    table.add("Idle ms", "", [](const Row& row) { return row.us / 1000; });
    return std::move(table).finish("The rows add up to the idle time.");
}

bool allMarkSteps(const std::vector<trace::RankTime>& ranks) {
    return std::ranges::all_of(ranks, [](const trace::RankTime& time) { return time.steps > 0; });
}

Table rankTable(const std::vector<trace::RankTime>& ranks, const std::vector<GpuTime>& gpus) {
    using trace::RankTime;
    const bool isByStep = allMarkSteps(ranks);
    const auto inMs = [isByStep](const RankTime& time, double us) { return us / 1000 / (isByStep ? time.steps : 1); };
    const auto matchedMs = [isByStep](const RankTime& time, double us) {
        return (isByStep ? time.perStep(us) : us) / 1000;
    };
    const std::optional<std::size_t> straggler = trace::stragglerAmong(ranks);
    const std::int64_t last = straggler ? ranks[*straggler].rank : -1;
    TableOf table(ranks);
    table.addText("Rank", "The straggler waits least", [last](const RankTime& time) {
        return std::to_string(time.rank) + (time.rank == last ? " (straggler)" : "");
    });
    table.add("Steps", "", &RankTime::steps, Column::ofCounts);
    table.add("Step ms", "The mean", &RankTime::stepMs);
    table.add("Collectives ms", "The durations of those that have partners, added up",
              [matchedMs](const RankTime& time) {
                  return matchedMs(time, time.matched > 0 ? time.collectivesUs : time.waitUs);
              });
    table.add("Wait ms", "In each collective, its duration less the shortest of any rank",
              [matchedMs](const RankTime& time) { return matchedMs(time, time.waitUs); });
    for (const SplitColumn& column : kSplitColumns) {
        std::map<std::int64_t, double> usByRank;
        for (const GpuTime& gpu : gpus) usByRank[gpu.rank.value_or(0)] += column.us(gpu);
        table.add(column.title, std::string(column.help) + ", added up over the rank's GPUs",
                  [inMs, usByRank](const RankTime& time) {
                      return usByRank.contains(time.rank) ? inMs(time, usByRank.at(time.rank)) : std::nan("");
                  });
    }
    return std::move(table).finish(isByStep ? "Times of a mean step, with the profiler's overhead."
                                            : "Sums over the whole traces, since not all mark their steps.");
}

}  // namespace gfnprof::report
