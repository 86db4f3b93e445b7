#include "fused/weights.h"

#include <utility>

namespace gfnprof::fused {

Weight& Weights::rows(std::string name, Index count, Index width, gfn::Rate rate, Index parts) {
    const Index cols = parts == 1 ? width : parts * roundUp(width, kMaxLanes);
    return all_.emplace_back(
        Weight{std::move(name), rate, false, parts, width, Table(count, cols), Table(count, cols)});
}

Weight& Weights::matrix(std::string name, Index inputs, Index outputs, gfn::Rate rate, Index parts) {
    Weight& weight = rows(std::move(name), inputs, outputs, rate, parts);
    weight.transposed = true;
    return weight;
}

Weight& Weights::vector(std::string name, Index width, gfn::Rate rate, Index parts) {
    return rows(std::move(name), 1, width, rate, parts);
}

}  // namespace gfnprof::fused
