#include "trace/kernel_table.h"

#include <cmath>
#include <tuple>
#include <unordered_map>

#include "base/utf8.h"

namespace gfnprof::trace {
namespace {

template <typename Row>
void sortByTotal(std::vector<Row>& rows) {
    std::ranges::stable_sort(rows, std::greater(), [](const Row& row) { return row.totalUs; });
}

void addCall(Kernel& row, const Trace& trace, const DeviceWork& work) {
    const Span& kernel = trace[work.place];
    const double us = static_cast<double>(work.time.lengthNs()) / 1000;
    if (row.calls++ == 0 || us > row.greatestUs) row.longest = work.place;
    row.work = kernel.work;
    row.totalUs += us;
    row.leastUs = std::min(row.leastUs, us);
    row.greatestUs = std::max(row.greatestUs, us);
    if (work.launch.owner) row.usByLauncher[trace.nameOf(launcherOf(trace, work.launch))] += us;
    row.blocksPerSm.add(trace.inputs[kernel.inputs].blocksPerSm, us);
    row.occupancyPercent.add(trace.inputs[kernel.inputs].occupancyPercent, us);
}

/// Gives each matrix product's longest kernel, by its track and its span. The others clear or add up its parts.
std::vector<std::vector<SpanRef>> mainKernelsOfProducts(const Trace& trace) {
    std::vector<std::vector<SpanRef>> kernels(trace.tracks.size());
    for (std::int32_t track = 0; track < std::ssize(trace.tracks); ++track) {
        for (std::int32_t index = 0; const Launch& launch : trace.tracks[track].launches) {
            const SpanRef kernel{track, index++};
            if (!launch.owner || trace.inputs[trace[launch.owner].inputs].shapes == 0 ||
                !isMatrixProduct(trace.nameOf(launch.owner)))
                continue;
            kernels[launch.owner.track].resize(trace.tracks[launch.owner.track].spans.size());
            SpanRef& longest = kernels[launch.owner.track][launch.owner.index];
            if (!longest || trace[kernel].durationNs > trace[longest].durationNs) longest = kernel;
        }
    }
    return kernels;
}

/// Finds or adds the rows of a table of products.
class ProductRows {
public:
    ProductRows(const Trace& trace, std::vector<Product>& rows) : trace_(&trace), rows_(&rows) {
        for (std::size_t index = 0; index < rows.size(); ++index) byShape_[keyOf(rows[index])] = index;
    }

    /// Is null if the call's shapes are not those of a product.
    Product* of(const Span& call) {
        const auto [known, isNew] = byCall_.try_emplace({call.name, call.inputs});
        if (isNew) {
            const Inputs& inputs = trace_->inputs[call.inputs];
            const std::string& name = trace_->texts[call.name];
            if (const auto shape = productShapeOf(name, trace_->texts[inputs.shapes], trace_->texts[inputs.types])) {
                const auto [row, isNewRow] = byShape_.try_emplace(keyOf({name, *shape}), rows_->size());
                if (isNewRow) rows_->push_back({name, *shape});
                known->second = row->second;
            }
        }
        return known->second ? &(*rows_)[*known->second] : nullptr;
    }

private:
    using Key = std::tuple<std::string, double, double, double, double, std::string, double>;
    static Key keyOf(const Product& row) {
        return {row.name, row.shape.batch, row.shape.m, row.shape.n, row.shape.k, row.shape.type, row.shape.bytes};
    }

    const Trace* trace_;
    std::vector<Product>* rows_;
    std::map<Key, std::size_t> byShape_;
    std::map<std::pair<TextId, std::uint32_t>, std::optional<std::size_t>> byCall_;
};

}  // namespace

void WeightedMean::add(double value, double itsWeight) {
    if (std::isnan(value)) return;
    sum += value * itsWeight;
    weight += itsWeight;
}

std::string Kernel::launcher() const {
    const auto most = std::ranges::max_element(usByLauncher, {}, [](const auto& entry) { return entry.second; });
    return most != usByLauncher.end() ? most->first : "";
}

double Product::gigabytesPerS() const {
    return shape.bytes > 0 ? shape.bytes * static_cast<double>(calls) / totalUs / 1000 : std::nan("");
}

void KernelTable::add(const Trace& trace, const std::vector<DeviceWork>& work) {
    std::unordered_map<std::string, std::size_t> byName;
    for (std::size_t index = 0; index < kernels.size(); ++index) byName[kernels[index].name] = index;
    std::unordered_map<TextId, std::size_t> byId;
    const std::vector<std::vector<SpanRef>> mainKernels = mainKernelsOfProducts(trace);
    ProductRows productRows(trace, products);
    for (const DeviceWork& each : work) {
        const auto [id, isNew] = byId.try_emplace(trace[each.place].name);
        if (isNew) id->second = byName.try_emplace(trace.nameOf(each.place), kernels.size()).first->second;
        if (id->second == kernels.size()) kernels.emplace_back().name = trace.nameOf(each.place);
        Kernel& row = kernels[id->second];
        addCall(row, trace, each);

        const SpanRef owner = each.launch.owner;
        if (!owner || mainKernels[owner.track].empty() || mainKernels[owner.track][owner.index] != each.place) continue;
        const double us = static_cast<double>(trace.tracks[owner.track].deviceNs[owner.index]) / 1000;
        Product* product = us > 0 ? productRows.of(trace[owner]) : nullptr;
        if (product == nullptr) continue;
        ++product->calls;
        product->totalUs += us;
        product->callRates.add(product->shape.flops / us / 1e6, 1);
        row.teraflopsPerS.add(product->shape.flops / us / 1e6, us);
        if (product->shape.bytes > 0) row.gigabytesPerS.add(product->shape.bytes / us / 1000, us);
    }
    sortByTotal(kernels);
    sortByTotal(products);
}

std::string shortKernelName(const std::string& name) {
    constexpr std::size_t kMostLetters = 100;
    const std::u32string letters = utf8::decode(name);
    return letters.size() <= kMostLetters ? name : utf8::encode(letters.substr(0, kMostLetters)) + "…";
}

std::vector<KernelTime> kernelTimes(const Trace& trace) {
    KernelTable table;
    table.add(trace, deviceWork(trace));
    return table.times();
}

void addKernelTimes(std::vector<KernelTime>& times, const std::vector<KernelTime>& other) {
    std::unordered_map<std::string, std::size_t> places;
    for (std::size_t index = 0; index < times.size(); ++index) places[times[index].name] = index;
    for (const KernelTime& row : other) {
        const auto [place, isNew] = places.try_emplace(row.name, times.size());
        if (isNew) times.push_back({row.name});
        times[place->second].calls += row.calls;
        times[place->second].totalUs += row.totalUs;
    }
    sortByTotal(times);
}

StepTable asStepTable(const std::vector<KernelTime>& kernels, double steps) {
    StepTable table{.steps = steps};
    for (const KernelTime& row : kernels)
        table.operators.push_back(
            {.name = row.name, .calls = row.calls, .selfCpuUs = row.totalUs, .selfDeviceUs = row.totalUs});
    return table;
}

std::vector<Difference> diffKernels(const std::vector<KernelTime>& base, double baseSteps,
                                    const std::vector<KernelTime>& other, double otherSteps) {
    if (base.empty() || other.empty()) return {};
    return diffTables(asStepTable(base, baseSteps), asStepTable(other, otherSteps), true);
}

}  // namespace gfnprof::trace
