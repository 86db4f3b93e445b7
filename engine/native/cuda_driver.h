#pragma once

// Private to the native backend: NVIDIA's driver, through its C interface, which needs no toolkit.

#include <string>

namespace gfnprof::native::driver {

bool isInstalled();
/// Starts the driver, and says whether it has a GPU. The functions about a GPU need this first.
bool start();
/// Gives the newest CUDA that the driver supports, such as "12.8", or nothing.
std::string cudaVersion();

std::string gpuModel(int index);
/// Gives the bytes that no process has taken, or NaN. That needs a context, which is given up again.
double freeMemory(int index);

}  // namespace gfnprof::native::driver
