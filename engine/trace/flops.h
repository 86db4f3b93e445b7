#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gfnprof::trace {

bool countsFlops(std::string_view name);

/// As torch.profiler counts them, from a call's "Input Dims" and "Concrete Inputs". 0 where those do not say enough.
double flopsOf(std::string_view name, std::string_view shapes, std::string_view values);

/// `batch` products of an m × k matrix with a k × n one.
struct ProductShape {
    double batch = 1;
    double m = 0;
    double n = 0;
    double k = 0;
    std::string type;  ///< Is empty if the trace does not say.
    double flops = 0;  ///< With the addition of a bias, which torch.profiler does not count.
    double bytes = 0;  ///< If each input is read and the result is written once. Is 0 for an unknown type.
};

bool isMatrixProduct(std::string_view name);
/// From a call's "Input Dims" and "Input type".
std::optional<ProductShape> productShapeOf(std::string_view name, std::string_view shapes, std::string_view types);

}  // namespace gfnprof::trace
