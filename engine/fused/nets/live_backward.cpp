#include "fused/nets/live_backward.h"

#include <algorithm>

#include "fused/ops.h"
#include "fused/parallel.h"
#include "gfn/scope.h"

namespace gfnprof::fused {
namespace {

/// With fewer rows, or more of the matrix live, packing costs more than it saves.
constexpr Index kMinLiveRows = 96;
constexpr double kMaxLiveShare = 0.88;

template <typename Move>
void moveRows(const char* name, Index rows, Index cols, const Move& move) {
    const Scope scope(name);
    forEach({0, rows}, 0.15 * static_cast<double>(cols), move);
}

}  // namespace

LiveBackward::Units::Units(Index width)
    : width_(width), chosen_(1, width), numbers_(4 * chosen_.stride), packed_(kMaxRows, width + kMaxLanes) {
    const auto part = [&](Index index) { return &numbers_[index * chosen_.stride]; };
    choice_ = {chosen_.data, part(0), part(1), part(2), part(3)};
}

Matrix LiveBackward::Units::pack(Matrix table) const {
    if (areAllLive()) return table;
    moveRows("fused::pack_live_units", table.rows, width_, [&](Index row) { packRow(table[row], packed_[row]); });
    return room(table.rows);
}

LiveBackward::LiveBackward(Index inputs, Index outputs)
    : inputs_(inputs), outputs_(outputs), weight_(inputs, outputs + kMaxLanes), transposed_(outputs, inputs) {}

bool LiveBackward::run(Matrix x, Matrix yGradient, Matrix weight, Matrix weightGradient, Matrix xGradient) {
    if (x.rows < kMinLiveRows || x.rows > kMaxRows) return false;
    {
        const Scope scope("fused::find_live_units");
        inputs_.findIn(x);
        outputs_.findIn(yGradient);
    }
    const auto live = static_cast<double>(inputs_.count() * outputs_.count());
    if (live == 0 || live > kMaxLiveShare * static_cast<double>(x.cols * yGradient.cols)) return false;

    const Matrix small{weight_.data, inputs_.count(), outputs_.count(), weight_.stride};
    const Matrix transposed{transposed_.data, small.cols, small.rows, transposed_.stride};
    moveRows("fused::pack_live_units", small.rows, weight.cols,
             [&](Index row) { outputs_.packRow(weight[inputs_[row]], small[row]); });
    transpose(small, transposed);
    for (Index row = 0; row < transposed.rows; ++row)
        std::fill(transposed[row] + transposed.cols, transposed[row] + roundUp(transposed.cols, kMaxLanes), 0.0F);

    const Matrix gradient = outputs_.pack(yGradient);
    multiply("fused::linear_weight_gradient",
             {.a = inputs_.pack(x), .b = gradient, .c = small, .transposeA = true, .sparseA = inputs_.isSparse()});
    moveRows("fused::unpack_live_units", small.rows, weight.cols,
             [&](Index row) { outputs_.unpackRow(small[row], weightGradient[inputs_[row]], true); });

    const Matrix result = inputs_.areAllLive() ? xGradient : inputs_.room(x.rows);
    multiply("fused::linear_input_gradient",
             {.a = gradient, .b = transposed, .c = result, .sparseA = outputs_.isSparse()});
    if (!inputs_.areAllLive()) {
        moveRows("fused::unpack_live_units", x.rows, x.cols,
                 [&](Index row) { inputs_.unpackRow(result[row], xGradient[row], false); });
    }
    return true;
}

}  // namespace gfnprof::fused
