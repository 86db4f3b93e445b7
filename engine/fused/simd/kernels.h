#pragma once

// The vectorised kernels, compiled once per instruction set and chosen when the program runs. Each uses one thread;
// `ops.h` spreads them over several and names them for the profiler.

#include <vector>

#include "fused/table.h"
#include "gfn/architecture.h"

namespace gfnprof::fused {

/// c = a·b, or aᵀ·b. Only `b` and `c` need padded rows.
struct Product {
    Matrix a;
    Matrix b;
    Matrix c;
    bool transposeA = false;
    bool accumulate = false;      ///< Add to what `c` holds.
    const float* bias = nullptr;  ///< Otherwise start every row from this.
    bool relu = false;
    bool sparseA = false;  ///< Much of `a` may be zero, so it is worth looking.

    Index depth() const { return b.rows; }
};

/// A product with so few columns would leave most of each vector unused.
inline constexpr Index kMaxNarrowOutputs = 4;

struct AdamStep {
    float gradientScale = 1;
    float stepSize = 0;       ///< The learning rate over 1 − β₁ᵗ.
    float varianceScale = 1;  ///< 1/√(1 − β₂ᵗ)
};

struct AdamTables {
    Matrix value;
    Matrix gradient;
    Matrix mean;
    Matrix meanSquare;
};

struct NormTables {
    Matrix standardized;  ///< (x − mean)/deviation
    Matrix scales;        ///< One column: 1/deviation.
    const float* weight = nullptr;
};

/// `gates` holds the input, forget, cell and output gates side by side, each padded as a row of `cell` is.
struct LstmTables {
    Matrix gates;
    Matrix previousCell;
    Matrix cell;
};

/// A linear layer on states that each differ in few numbers from that of an earlier row.
struct StepwiseTables {
    Matrix states;
    const Index* neighbours = nullptr;  ///< For each row, that earlier row, or −1.
    Matrix weight;                      ///< The weights, or their gradient.
    float* bias = nullptr;              ///< Likewise.
    Matrix sums;                        ///< The layer's outputs before any activation, or their gradient.
};

/// The logarithm of a softmax's denominator, in two parts so that a log-probability near 0 keeps its digits.
struct Softmax {
    float largest = 0;
    float logTotal = 0;

    float logProbability(float logit) const { return logit - largest - logTotal; }
    float logSum() const { return largest + logTotal; }
};

struct Kernels {
    const char* instructionSet;
    /// Returns the number of multiply-adds that it made.
    Index (*multiply)(const Product& product);
    /// to = fromᵀ. Neither needs padded rows.
    void (*transpose)(Matrix from, Matrix to);
    /// c = a·bᵀ + bias, where `b` has at most `kMaxNarrowOutputs` rows. All need padded rows.
    void (*multiplyNarrow)(Matrix a, Matrix b, const float* bias, Matrix c);
    /// Each row of `y` is the bias and a row of `weight` for each number of `x`, which picks one of `oneHot` rows.
    void (*oneHotForward)(Matrix x, Index oneHot, Matrix weight, const float* bias, Matrix y, bool relu);
    /// Fills those rows of `sums`, and the same rows of `y` with their ReLU.
    void (*stepwiseForward)(const StepwiseTables& tables, Range rows, Matrix y);
    /// Adds to the gradients, from all rows of `sums`, which it uses up.
    void (*stepwiseBackward)(const StepwiseTables& tables);
    /// Gives the number of positive entries in each column.
    void (*countPositive)(Matrix x, float* counts);
    /// Multiplies entry i of each row of `values` by [x > 0] − usual[i], where x is that row's entry `columns[i]`.
    /// `columns` and `usual` are padded.
    void (*keepExceptions)(Matrix x, const std::int32_t* columns, const float* usual, Matrix values);
    /// y += scale·x, over `count` floats without padding.
    void (*addScaled)(float* y, const float* x, float scale, Index count);
    /// Without padding.
    float (*dot)(const float* x, const float* y, Index count);
    void (*addColumnSums)(Matrix x, float* sums);
    /// In place. GELU also stores its derivative in `slope`.
    void (*activate)(gfn::Activation activation, Matrix x, Matrix slope);
    /// Turns the gradient of an activation's output into that of its input.
    void (*activateBackward)(gfn::Activation activation, Matrix output, Matrix slope, Matrix gradient);
    /// In place.
    void (*layerNorm)(Matrix x, const NormTables& tables, const float* bias);
    /// In place.
    void (*layerNormBackward)(Matrix gradient, const NormTables& tables);
    /// Adds the column sums of the elementwise product.
    void (*addColumnProducts)(Matrix x, Matrix y, float* sums);
    /// Squashes the gates in place, and gives the cell and the hidden state.
    void (*lstmCell)(const LstmTables& tables, Matrix hidden);
    /// Turns `cellGradient` into that of the previous cell, and gives the gradient of the gates before squashing.
    void (*lstmCellBackward)(const LstmTables& tables, Matrix hiddenGradient, Matrix cellGradient,
                             Matrix gatesGradient);
    /// Writes zeros after `count`, up to a whole vector.
    Softmax (*maskedSoftmax)(const float* logits, const bool* allowed, Index count, float* p);
    double (*sumOfSquares)(Matrix x);
    /// Also zeroes the gradient.
    void (*adam)(const AdamTables& tables, const AdamStep& step);
};

/// For the best instruction set of this machine, unless others were chosen.
const Kernels& kernels();
/// For each instruction set that was compiled and that this machine has, best first.
const std::vector<const Kernels*>& supportedKernels();
/// For tests. The table must outlive its use.
void useKernels(const Kernels& table);

}  // namespace gfnprof::fused
