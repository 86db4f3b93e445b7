#include "report/call_details.h"

#include <cmath>

#include "base/text.h"

namespace gfnprof::report {
namespace {

std::string durationOfNs(std::int64_t nanoseconds) {
    return text::duration(static_cast<double>(nanoseconds) / 1e9);
}

std::int64_t selfNsOf(const trace::Track& track, std::int32_t index) {
    const trace::Span& call = track.spans[index];
    std::int64_t selfNs = call.durationNs;
    for (auto next = track.spans.begin() + index + 1; next != track.spans.end() && next->startNs < call.endNs(); ++next)
        selfNs -= next->parent == index ? next->durationNs : 0;
    return selfNs;
}

}  // namespace

std::vector<trace::SpanRef> kernelsOf(const trace::Trace& trace, trace::SpanRef call) {
    if (trace[call].kind == trace::Kind::Kernel) return {call};
    const trace::Range range = trace::Range::of(trace[call]);
    const auto isInside = [&](trace::SpanRef other) {
        return other.track == call.track && other.index >= call.index && range.contains(trace[other].startNs);
    };
    std::vector<trace::SpanRef> kernels;
    for (std::int32_t track = 0; track < std::ssize(trace.tracks); ++track) {
        for (std::int32_t index = 0; const trace::Launch& launch : trace.tracks[track].launches) {
            if (isInside(launch.call) || isInside(launch.owner)) kernels.push_back({track, index});
            ++index;
        }
    }
    return kernels;
}

std::vector<std::pair<std::string, std::string>> detailsOfCall(const trace::Trace& trace, trace::SpanRef call) {
    const trace::Track& track = trace.tracks[call.track];
    const trace::Span& span = trace[call];
    const trace::Inputs& inputs = trace.inputs[span.inputs];
    std::vector<std::pair<std::string, std::string>> details;
    const auto add = [&](const char* title, const std::string& value) {
        if (!value.empty()) details.emplace_back(title, value);
    };
    add("Name", trace.nameOf(call));
    add("Duration", durationOfNs(span.durationNs) + ", from " +
                        text::fixed(static_cast<double>(span.startNs - trace.extent.beginNs) / 1e6, 3) + " ms" +
                        (span.continues ? ", as the rest of a range that crossed another" : ""));
    if (track.type == trace::Track::Type::Thread) add("Self time", durationOfNs(selfNsOf(track, call.index)));
    if (span.kind == trace::Kind::Kernel) {
        const trace::Launch& launch = track.launches[call.index];
        add("Launched by", launch.owner ? trace.nameOf(launch.owner) : "nothing that the trace shows");
        if (launch.call) {
            const std::int64_t delayNs = span.startNs - trace[launch.call].startNs;
            add("Launch", trace.nameOf(launch.call) + (delayNs >= 0 ? ", " + durationOfNs(delayNs) + " earlier" : ""));
        }
        if (launch.owner) add("Its inputs", trace.texts[trace.inputs[trace[launch.owner].inputs].shapes]);
    } else if (const std::vector<trace::SpanRef> kernels = kernelsOf(trace, call); !kernels.empty()) {
        double kernelNs = 0;
        for (const trace::SpanRef kernel : kernels) kernelNs += static_cast<double>(trace[kernel].durationNs);
        add("On the GPU", text::duration(kernelNs / 1e9) + " in " + text::counted(std::ssize(kernels), "kernel"));
    }
    if (span.parent >= 0) add("Called by", trace.nameOf({call.track, span.parent}));
    add("Inputs", trace.texts[inputs.shapes]);
    if (!std::isnan(inputs.blocksPerSm)) add("Blocks per SM", text::significant(inputs.blocksPerSm));
    if (!std::isnan(inputs.occupancyPercent)) add("Occupancy", text::fixed(inputs.occupancyPercent, 0) + "%");
    add("Process group", trace.texts[inputs.processGroup]);
    add("Track", track.name);
    return details;
}

}  // namespace gfnprof::report
