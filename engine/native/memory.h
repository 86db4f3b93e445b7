#pragma once

#include <c10/core/Device.h>

#include "config/keys.h"

namespace gfnprof::native {

/// Throws, naming the options to lower, if the case might not fit. It allocates no weights or activations.
void requireMemory(const Values& config, c10::Device device);

}  // namespace gfnprof::native
