#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "base/text.h"
#include "support/trace_helpers.h"
#include "trace/operator_table.h"
#include "trace/reader.h"

namespace gfnprof::test {

struct Call {
    std::string name;
    int thread = 1;
    std::int64_t startUs = 0;
    std::int64_t durationUs = 0;
    std::string category = "cpu_op";
    int correlation = 0;
};

inline std::string traceText(const std::vector<Call>& calls) {
    std::vector<std::string> events;
    events.reserve(calls.size());
    for (const Call& call : calls) {
        events.push_back(
            R"({"ph": "X", "cat": ")" + call.category + R"(", "name": ")" + call.name + R"(", "pid": 1, "tid": )" +
            std::to_string(call.thread) + R"(, "ts": )" + std::to_string(call.startUs) + R"(, "dur": )" +
            std::to_string(call.durationUs) +
            (call.correlation != 0 ? R"(, "args": {"correlation": )" + std::to_string(call.correlation) + "}}" : "}"));
    }
    return R"({"traceEvents": [)" + text::join(events, ",\n") + "]}";
}

inline trace::Trace traceOf(const std::vector<Call>& calls) {
    return trace::parseTrace(traceText(calls));
}

/// One step of 100 µs on two threads and two streams, with frames, shapes and memory.
inline std::string cudaTraceText() {
    return readFile(std::filesystem::path(GFNPROF_TEST_DATA) / "trace/seeds/cuda.json");
}

}  // namespace gfnprof::test
