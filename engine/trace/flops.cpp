#include "trace/flops.h"

#include <charconv>
#include <cmath>
#include <numeric>
#include <vector>

#include "base/text.h"

namespace gfnprof::trace {
namespace {

using Numbers = std::vector<double>;

/// The whole numbers in each entry of a list, such as [[2, 3], []] or ["", "[1, 1]", "2"].
std::vector<Numbers> entriesOf(std::string_view list) {
    std::vector<Numbers> entries(1);
    int depth = 0;
    for (const char *at = list.data(), *end = at + list.size(); at < end; ++at) {
        depth += static_cast<int>(*at == '[') - static_cast<int>(*at == ']');
        if (*at == ',' && depth == 1) entries.emplace_back();
        long long number = 0;
        if (const auto parsed = std::from_chars(at, end, number); parsed.ec == std::errc()) {
            entries.back().push_back(static_cast<double>(number));
            at = parsed.ptr - 1;
        }
    }
    return entries;
}

double productOf(const Numbers& shape) {
    return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies{});
}

double matrixProduct(const std::vector<Numbers>& shapes, std::size_t first) {
    if (shapes.size() < first + 2 || shapes[first].size() < 2 || shapes[first + 1].size() < 2) return 0;
    return 2 * productOf(shapes[first]) * shapes[first + 1].back();
}

/// The inputs are x, weight, bias, stride, padding, dilation and groups.
double convolution(const std::vector<Numbers>& shapes, const std::vector<Numbers>& values) {
    if (shapes.size() < 2 || shapes[0].size() != 4 || shapes[1].size() != 4 || values.size() < 6) return 0;
    double flops = 2 * shapes[0][0] * productOf(shapes[1]);
    for (const std::size_t axis : {0U, 1U}) {
        if (values[3].size() != 2 || values[4].size() != 2 || values[5].size() != 2 || values[3][axis] <= 0) return 0;
        const double reach = (values[5][axis] * (shapes[1][2 + axis] - 1)) + 1;
        flops *= std::floor((shapes[0][2 + axis] + (2 * values[4][axis]) - reach) / values[3][axis]) + 1;
    }
    return flops;
}

/// The first input of these is added to the product.
bool hasBias(std::string_view name) {
    return name == "aten::addmm" || name == "aten::baddbmm" || name == "aten::_addmm_activation";
}

double bytesOfElement(std::string_view type) {
    if (type == "double") return 8;
    if (type == "float") return 4;
    return type == "Half" || type == "BFloat16" ? 2 : 0;
}

}  // namespace

bool isMatrixProduct(std::string_view name) {
    return name == "aten::mm" || name == "aten::bmm" || name == "aten::_scaled_mm" || name == "aten::_int_mm" ||
           hasBias(name);
}

std::optional<ProductShape> productShapeOf(std::string_view name, std::string_view shapes, std::string_view types) {
    if (!isMatrixProduct(name)) return std::nullopt;
    const std::vector<Numbers> inputs = entriesOf(shapes);
    const std::size_t first = hasBias(name) ? 1 : 0;
    const double flops = matrixProduct(inputs, first);
    if (std::isnan(flops) || flops <= 0 || flops >= 1e30) return std::nullopt;
    const Numbers& left = inputs[first];
    const Numbers& right = inputs[first + 1];
    ProductShape product{.m = left[left.size() - 2], .n = right.back(), .k = left.back()};
    product.batch = productOf(left) / (product.m * product.k);
    // Between the quotes of a list, every second part is an entry.
    if (const std::vector<std::string> parts = text::split(types, '"'); parts.size() > (2 * first) + 1)
        product.type = text::replaced(parts[(2 * first) + 1], "c10::", "");
    const double results = product.batch * product.m * product.n;
    product.flops = flops + (hasBias(name) ? results : 0);
    // The results of these two have a wider type, which the trace does not name.
    if (name == "aten::_scaled_mm" || name == "aten::_int_mm") return product;
    product.bytes = bytesOfElement(product.type) *
                    (productOf(left) + productOf(right) + results + (hasBias(name) ? productOf(inputs[0]) : 0));
    return product;
}

bool countsFlops(std::string_view name) {
    return name == "aten::mm" || name == "aten::addmm" || name == "aten::bmm" || name == "aten::baddbmm" ||
           name == "aten::conv2d" || name == "aten::add" || name == "aten::mul" || name.starts_with("fused::linear");
}

double flopsOf(std::string_view name, std::string_view shapes, std::string_view values) {
    const std::vector<Numbers> inputs = entriesOf(shapes);
    double flops = matrixProduct(inputs, name == "aten::addmm" || name == "aten::baddbmm" ? 1 : 0);
    if (name == "aten::add" || name == "aten::mul") flops = inputs.size() < 2 ? 0 : productOf(inputs[0]);
    if (name == "aten::conv2d") flops = convolution(inputs, entriesOf(values));
    return flops > 0 && flops < 1e30 ? flops : 0;
}

}  // namespace gfnprof::trace
