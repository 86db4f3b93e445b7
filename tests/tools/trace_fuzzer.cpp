// A libFuzzer target for the trace reader and its repairs. `./dev fuzz` builds and runs it.

#include <cstdlib>
#include <iostream>
#include <optional>

#include "support/trace_helpers.h"
#include "support/trace_properties.h"
#include "trace/reader.h"

namespace {

std::optional<gfnprof::trace::Trace> readOrRefuse(std::string_view text, std::size_t bufferBytes) {
    try {
        return gfnprof::trace::parseTrace(text, {.bufferBytes = bufferBytes});
    } catch (const gfnprof::trace::TraceError&) {
        return std::nullopt;
    }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    // A small buffer puts its end into every part of an event.
    const auto trace = readOrRefuse({reinterpret_cast<const char*>(data), size}, size % 2 == 0 ? 7 : 4096);
    if (!trace) return 0;
    const std::int64_t third = trace->extent.lengthNs() / 3;
    const std::string broken =
        gfnprof::test::brokenProperty(*trace) +
        gfnprof::test::brokenProperty(*trace,
                                      {{trace->extent.beginNs + third, trace->extent.endNs - third}, size % 3 == 0});
    if (broken.empty()) return 0;
    std::cerr << broken << '\n';
    std::abort();
}
