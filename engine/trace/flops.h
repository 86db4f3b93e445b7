#pragma once

#include <string_view>

namespace gfnprof::trace {

bool countsFlops(std::string_view name);

/// As torch.profiler counts them, from a call's "Input Dims" and "Concrete Inputs". 0 where those do not say enough.
double flopsOf(std::string_view name, std::string_view shapes, std::string_view values);

}  // namespace gfnprof::trace
