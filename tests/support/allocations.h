#pragma once

#include <cstdint>

namespace gfnprof::test {

/// How often this thread has called operator new.
std::int64_t allocationCount();

}  // namespace gfnprof::test
