#pragma once

#include <deque>
#include <string>

#include "fused/table.h"
#include "gfn/objective.h"

namespace gfnprof::fused {

/// The fused copy of the model's parameter of the same name.
struct Weight {
    std::string name;
    gfn::Rate rate = gfn::Rate::Policy;
    /// A linear layer's matrix is kept as inputs × outputs, the transpose of PyTorch's.
    bool transposed = false;
    /// The columns are this many equal parts, each padded by itself, as the gates of an LSTM are.
    Index parts = 1;
    Index partWidth = 0;
    Table value;
    Table gradient;     ///< Backward passes add to it.
    Index version = 0;  ///< Grows whenever `value` changes, for layers that keep something derived from it.

    /// Part `index` of a table shaped like `value`.
    Matrix part(Matrix table, Index index) const {
        const Index first = index * roundUp(partWidth, kMaxLanes);
        return table.columns({first, first + partWidth});
    }
};

/// The parameters that fused networks use. One that cannot get a gradient is left out, as Adam would never move it.
class Weights {
public:
    Weight& matrix(std::string name, Index inputs, Index outputs, gfn::Rate rate, Index parts = 1);
    Weight& rows(std::string name, Index count, Index width, gfn::Rate rate, Index parts = 1);
    Weight& vector(std::string name, Index width, gfn::Rate rate, Index parts = 1);

    auto begin() { return all_.begin(); }
    auto end() { return all_.end(); }
    auto begin() const { return all_.begin(); }
    auto end() const { return all_.end(); }

private:
    std::deque<Weight> all_;
};

}  // namespace gfnprof::fused
