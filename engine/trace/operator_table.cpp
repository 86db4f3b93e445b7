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
    TableBuilder(const Trace& trace, Grouping grouping, Part part)
        : trace_(&trace),
          groups_(findGroups(trace, grouping)),
          merges_(grouping == Grouping::Module || grouping == Grouping::Phase),
          part_(part),
          range_(part.range) {}

    void addThread(std::size_t track) {
        const Track& thread = trace_->tracks[track];
        const std::vector<TextId>& groups = groups_.byTrack[track];
        const Costs costs(*trace_, thread, part_);
        std::vector<std::uint32_t> rowOf(thread.spans.size());
        for (std::size_t index = 0; index < thread.spans.size(); ++index) {
            const Span& span = thread.spans[index];
            if (!costs.counts(index)) continue;
            rowOf[index] = span.absorbed ? rowOf[span.parent] : rowFor(span, groups.empty() ? 0 : groups[index]);
            Operator& row = rows_[rowOf[index]];
            row.selfCpuUs += static_cast<double>(costs.selfNs[index]);
            row.selfDeviceUs += costs.deviceNs.selfOf(index);
            row.selfCpuBytes += costs.cpuBytes.selfOf(index);
            row.selfDeviceBytes += costs.deviceBytes.selfOf(index);
            if (span.absorbed) continue;
            if (!span.continues || span.startNs <= range_.beginNs || row.calls == 0) ++row.calls;
            const auto inRange = static_cast<double>(range_.overlapNs(span));
            if (const double flops = trace_->inputs[span.inputs].flops; flops > 0 && !span.continues)
                row.flops += flops * shareOf(thread, index, costs);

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

    /// No thread is busy with these ranges, so they have a total and no self time.
    void addAsync(std::size_t track) {
        const std::vector<Span>& spans = trace_->tracks[track].spans;
        const std::vector<TextId>& groups = groups_.byTrack[track];
        for (std::size_t index = 0; !merges_ && index < spans.size(); ++index) {
            if (!range_.touches(spans[index])) continue;
            const std::uint32_t row = rowFor(spans[index], groups.empty() ? 0 : groups[index]);
            ++rows_[row].calls;
            rows_[row].cpuTotalUs += static_cast<double>(range_.overlapNs(spans[index]));
        }
    }

    void addStream(const Track& stream) {
        for (std::size_t index = 0; index < stream.spans.size(); ++index) {
            if (stream.launches[index].owner || !range_.touches(stream.spans[index])) continue;
            ++orphans_.calls;
            orphans_.selfDeviceUs += static_cast<double>(range_.overlapNs(stream.spans[index]));
            orphans_.deviceTotalUs = orphans_.selfDeviceUs;
        }
    }

    std::vector<Operator> finish() && {
        for (Operator& row : rows_) {
            if (!merges_) break;
            row.cpuTotalUs = row.selfCpuUs;
            row.deviceTotalUs = row.selfDeviceUs;
            row.cpuBytes = row.selfCpuBytes;
            row.deviceBytes = row.selfDeviceBytes;
        }
        for (const Operator* extra : {&orphans_, &loose_}) {
            if (extra->calls > 0) rows_.push_back(*extra);
        }
        for (Operator& row : rows_) {
            for (double* time : {&row.selfCpuUs, &row.cpuTotalUs, &row.selfDeviceUs, &row.deviceTotalUs}) *time /= 1000;
        }
        sortBySelfTime(rows_);
        return std::move(rows_);
    }

private:
    /// How much of a call's arithmetic lies in the part, so that its rate stays right.
    double shareOf(const Track& thread, std::size_t index, const Costs& costs) const {
        if (!thread.deviceNs.empty() && thread.deviceNs[index] > 0)
            return costs.deviceNs.selfOf(index) / static_cast<double>(thread.deviceNs[index]);
        const Span& span = thread.spans[index];
        return span.durationNs > 0 ? static_cast<double>(range_.overlapNs(span)) / static_cast<double>(span.durationNs)
                                   : 1;
    }

    std::uint32_t rowFor(const Span& span, TextId group) {
        const TextId name = merges_ || span.kind == Kind::Step ? 0 : span.name;
        // Mostly a name has the group that it had before.
        auto& [lastGroup, lastRow] = lastRows_[name];
        if (std::exchange(lastGroup, group) == group) return lastRow;
        const auto [entry, isNew] = rowByKey_.try_emplace((std::uint64_t{group} << 32U) | name, rows_.size());
        if (isNew && merges_)
            rows_.push_back(
                {.name = group == 0 ? std::string(kUngrouped) : groups_.names[group], .isRest = group == 0});
        if (isNew && !merges_) rows_.push_back({.name = rowName(*trace_, span), .group = groups_.names[group]});
        return lastRow = entry->second;
    }

    const Trace* trace_;
    Groups groups_;
    bool merges_;
    Part part_;
    Range range_;
    std::vector<Operator> rows_;
    std::unordered_map<std::uint64_t, std::uint32_t> rowByKey_;
    std::vector<std::pair<TextId, std::uint32_t>> lastRows_{trace_->texts.size(), {~TextId{0}, 0}};
    Operator loose_{.name = std::string(kLooseMemory), .isRest = true};
    Operator orphans_{.name = std::string(kLooseKernels), .isRest = true};
};

}  // namespace

std::vector<Operator> operatorTable(const Trace& trace, Grouping grouping, Part part) {
    TableBuilder builder(trace, grouping, part);
    for (std::size_t track = 0; track < trace.tracks.size(); ++track) {
        if (trace.tracks[track].type == Track::Type::Thread) builder.addThread(track);
        if (trace.tracks[track].type == Track::Type::Async) builder.addAsync(track);
        if (trace.tracks[track].type == Track::Type::Stream) builder.addStream(trace.tracks[track]);
    }
    return std::move(builder).finish();
}

void addTable(std::vector<Operator>& table, const std::vector<Operator>& other) {
    std::map<std::tuple<std::string, std::string, bool>, std::size_t> places;
    for (std::size_t index = 0; index < table.size(); ++index)
        places[{table[index].name, table[index].group, table[index].isRest}] = index;
    for (const Operator& row : other) {
        const auto [place, isNew] = places.try_emplace({row.name, row.group, row.isRest}, table.size());
        if (isNew) table.push_back({.name = row.name, .group = row.group, .isRest = row.isRest});
        table[place->second].calls += row.calls;
        for (const auto& [key, field] : kOperatorSums) table[place->second].*field += row.*field;
    }
    sortBySelfTime(table);
}

}  // namespace gfnprof::trace
