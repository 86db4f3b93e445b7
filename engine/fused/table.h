#pragma once

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>

namespace gfnprof::fused {

using Index = std::int64_t;

struct Range {
    Index begin = 0;
    Index end = 0;

    Index size() const { return end - begin; }
    Range times(Index factor) const { return {begin * factor, end * factor}; }
};

/// The widest vector, in floats.
inline constexpr Index kMaxLanes = 16;

constexpr Index roundUp(Index value, Index multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

/// Zeroed, aligned storage that is sized once, for the worst case. Pages cost memory only once they are touched.
template <typename T>
class Buffer {
public:
    Buffer() = default;
    explicit Buffer(Index size) {
        const std::size_t bytes = static_cast<std::size_t>(size) * sizeof(T);
        std::size_t space = bytes + kAlignment;
        storage_.reset(std::calloc(space, 1));
        void* start = storage_.get();
        if (start == nullptr) throw std::bad_alloc();
        data_ = static_cast<T*>(std::align(kAlignment, bytes, start, space));
    }

    T* data() const { return data_; }
    T& operator[](Index index) const { return data_[index]; }

private:
    static constexpr std::size_t kAlignment = 64;
    struct Free {
        void operator()(void* storage) const { std::free(storage); }
    };

    std::unique_ptr<void, Free> storage_;
    T* data_ = nullptr;
};

/// A view of rows of floats. Unless a function says otherwise, each row is followed by zeros up to a multiple of
/// `kMaxLanes`, which kernels read and write so that they need no code for remainders.
struct Matrix {
    float* data = nullptr;
    Index rows = 0;
    Index cols = 0;
    Index stride = 0;

    float* operator[](Index row) const { return data + (row * stride); }
    Matrix operator[](Range range) const { return {(*this)[range.begin], range.size(), cols, stride}; }
    /// The result has padded rows only if `range` begins at a multiple of `kMaxLanes` and ends at one or with the row.
    Matrix columns(Range range) const { return {data + range.begin, rows, range.size(), stride}; }
    explicit operator bool() const { return data != nullptr; }
    void zero() const {
        for (Index row = 0; row < rows; ++row)
            std::memset((*this)[row], 0, static_cast<std::size_t>(cols) * sizeof(float));
    }
};

/// A matrix that owns its rows.
class Table : public Matrix {
public:
    Table() = default;
    Table(Index rowCount, Index colCount) : buffer_(rowCount * strideFor(colCount)) {
        static_cast<Matrix&>(*this) = {buffer_.data(), rowCount, colCount, strideFor(colCount)};
    }

private:
    /// A column of rows that are a large power of two apart would fall into a few sets of the cache.
    static Index strideFor(Index colCount) {
        const Index padded = roundUp(colCount, kMaxLanes);
        return padded % 128 == 0 ? padded + kMaxLanes : padded;
    }

    Buffer<float> buffer_;
};

}  // namespace gfnprof::fused
