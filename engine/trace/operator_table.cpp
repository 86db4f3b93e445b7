#include "trace/operator_table.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "trace/costs.h"

namespace gfnprof::trace {
namespace {

void sortBySelfTime(std::vector<Operator>& table) {
    std::ranges::sort(table, [](const Operator& a, const Operator& b) {
        return std::tie(b.selfCpuUs, a.name, a.group) < std::tie(a.selfCpuUs, b.name, b.group);
    });
}

/// Its times are nanoseconds until `finish`, so that their sums are exact.
class TableBuilder {
public:
    TableBuilder(const Trace& trace, Grouping grouping, Range range)
        : trace_(&trace),
          groups_(findGroups(trace, grouping)),
          merges_(grouping == Grouping::Module || grouping == Grouping::Phase),
          range_(range) {}

    void addThread(std::size_t track) {
        const Track& thread = trace_->tracks[track];
        const std::vector<TextId>& groups = groups_.byTrack[track];
        const Costs costs(thread, range_);
        std::vector<std::uint32_t> rowOf(thread.spans.size());
        for (std::size_t index = 0; index < thread.spans.size(); ++index) {
            const Span& span = thread.spans[index];
            if (!range_.touches(span)) continue;
            rowOf[index] = span.absorbed ? rowOf[span.parent] : rowFor(span, groups.empty() ? 0 : groups[index]);
            Operator& row = rows_[rowOf[index]];
            row.selfCpuUs += static_cast<double>(costs.selfNs[index]);
            row.selfDeviceUs += costs.deviceNs.selfOf(index);
            row.selfCpuBytes += costs.cpuBytes.selfOf(index);
            row.selfDeviceBytes += costs.deviceBytes.selfOf(index);
            if (span.absorbed) continue;
            ++row.calls;
            // In proportion to its time, so that the rate stays right.
            const auto inRange = static_cast<double>(range_.overlapNs(span));
            row.flops += trace_->inputs[span.inputs].flops *
                         (span.durationNs > 0 ? inRange / static_cast<double>(span.durationNs) : 1);

            row.cpuTotalUs += inRange;
            row.deviceTotalUs += costs.deviceNs.totalOf(index);
            row.cpuBytes += costs.cpuBytes.totalOf(index);
            row.deviceBytes += costs.deviceBytes.totalOf(index);
        }
        for (const Allocation& allocation : thread.allocations) {
            if (allocation.owner >= 0 || !range_.contains(allocation.timeNs)) continue;
            const auto bytes = static_cast<double>(allocation.bytes);
            ++loose_.calls;
            (allocation.device < 0 ? loose_.selfCpuBytes : loose_.selfDeviceBytes) += bytes;
            (allocation.device < 0 ? loose_.cpuBytes : loose_.deviceBytes) += bytes;
        }
    }

    std::vector<Operator> finish() && {
        Operator orphans{"[kernels without an operator]"};
        for (const Span& kernel : trace_->orphanKernels) {
            if (!range_.touches(kernel)) continue;
            ++orphans.calls;
            orphans.deviceTotalUs = orphans.selfDeviceUs += static_cast<double>(range_.overlapNs(kernel));
        }
        for (Operator& row : rows_) {
            if (!merges_) break;
            row.cpuTotalUs = row.selfCpuUs;
            row.deviceTotalUs = row.selfDeviceUs;
            row.cpuBytes = row.selfCpuBytes;
            row.deviceBytes = row.selfDeviceBytes;
        }
        for (const Operator* extra : {&orphans, &loose_}) {
            if (extra->calls > 0) rows_.push_back(*extra);
        }
        for (Operator& row : rows_) {
            for (double* time : {&row.selfCpuUs, &row.cpuTotalUs, &row.selfDeviceUs, &row.deviceTotalUs}) *time /= 1000;
        }
        sortBySelfTime(rows_);
        return std::move(rows_);
    }

private:
    std::uint32_t rowFor(const Span& span, TextId group) {
        const TextId name = merges_ || span.kind == Kind::Step ? 0 : span.name;
        // Mostly a name has the group that it had before.
        auto& [lastGroup, lastRow] = lastRows_[name];
        if (std::exchange(lastGroup, group) == group) return lastRow;
        const auto [entry, isNew] = rowByKey_.try_emplace((std::uint64_t{group} << 32U) | name, rows_.size());
        if (isNew && merges_) rows_.push_back({group == 0 ? std::string(kUngrouped) : groups_.names[group]});
        if (isNew && !merges_) rows_.push_back({.name = rowName(*trace_, span), .group = groups_.names[group]});
        return lastRow = entry->second;
    }

    const Trace* trace_;
    Groups groups_;
    bool merges_;
    Range range_;
    std::vector<Operator> rows_;
    std::unordered_map<std::uint64_t, std::uint32_t> rowByKey_;
    std::vector<std::pair<TextId, std::uint32_t>> lastRows_{trace_->texts.size(), {~TextId{0}, 0}};
    Operator loose_{"[memory]"};
};

}  // namespace

std::vector<Operator> operatorTable(const Trace& trace, Grouping grouping, Range range) {
    TableBuilder builder(trace, grouping, range);
    for (std::size_t track = 0; track < trace.tracks.size(); ++track) {
        if (trace.tracks[track].type == Track::Type::Thread) builder.addThread(track);
    }
    return std::move(builder).finish();
}

void addTable(std::vector<Operator>& table, const std::vector<Operator>& other) {
    std::map<std::pair<std::string, std::string>, std::size_t> places;
    for (std::size_t index = 0; index < table.size(); ++index) places[{table[index].name, table[index].group}] = index;
    for (const Operator& row : other) {
        const auto [place, isNew] = places.try_emplace({row.name, row.group}, table.size());
        if (isNew) table.push_back({.name = row.name, .group = row.group});
        table[place->second].calls += row.calls;
        for (const auto& [key, field] : kOperatorSums) table[place->second].*field += row.*field;
    }
    sortBySelfTime(table);
}

}  // namespace gfnprof::trace
