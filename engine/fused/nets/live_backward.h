#pragma once

#include "fused/simd/kernels.h"

namespace gfnprof::fused {

/// The backward pass of a matrix between two ReLUs, without the units that are zero in every row. Those are a fifth to
/// a half of a layer, and they neither give nor take a gradient.
class LiveBackward {
public:
    /// Passes over more rows than this are left to the plain products.
    static constexpr Index kMaxRows = 1024;

    LiveBackward(Index inputs, Index outputs);

    /// Adds to `weightGradient`, and overwrites `xGradient`, with zeros for dead inputs. Does nothing and returns false
    /// if leaving units out would not pay.
    bool run(Matrix x, Matrix yGradient, Matrix weight, Matrix weightGradient, Matrix xGradient);

private:
    /// One side of the matrix.
    class Units {
    public:
        explicit Units(Index width);

        void findIn(Matrix table) { count_ = kernels().chooseNonzeroColumns(table, choice_); }
        Index count() const { return count_; }
        Index operator[](Index index) const { return choice_.columns[index]; }
        bool areAllLive() const { return count_ == width_; }
        /// Whether the zeros are spread over the live units, and so remain after packing.
        bool isSparse() const { return 8 * count_ > 7 * width_; }
        /// Room for rows of live units.
        Matrix room(Index rows) const { return {packed_.data, rows, count_, packed_.stride}; }
        /// Into `room`, unless there is nothing to leave out.
        Matrix pack(Matrix table) const;
        void packRow(const float* from, float* to) const { kernels().packRow(from, width_, choice_, to, count_); }
        void unpackRow(const float* from, float* to, bool accumulate) const {
            kernels().unpackRow(from, choice_, to, width_, accumulate);
        }

    private:
        Index width_;
        Index count_ = 0;
        Table chosen_;
        Buffer<std::int32_t> numbers_;
        ColumnChoice choice_;
        Table packed_;
    };

    Units inputs_;
    Units outputs_;
    Table weight_;  ///< Live rows and columns of the weight, and then of its gradient.
    Table transposed_;
};

}  // namespace gfnprof::fused
