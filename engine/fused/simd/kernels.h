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

/// Some columns of a matrix. Each array has an entry per padded column; the last three are the kernels' own.
struct ColumnChoice {
    float* chosen = nullptr;          ///< 1 or 0.
    std::int32_t* columns = nullptr;  ///< The numbers of the chosen ones.
    std::int32_t* starts = nullptr;
    std::int32_t* packingLanes = nullptr;
    std::int32_t* unpackingLanes = nullptr;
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
    /// Returns how many columns have a nonzero entry.
    Index (*chooseNonzeroColumns)(Matrix x, const ColumnChoice& choice);
    /// The `count` chosen entries, and then `kMaxLanes` zeros.
    void (*packRow)(const float* from, Index cols, const ColumnChoice& choice, float* to, Index count);
    /// The reverse, with zeros for the other columns.
    void (*unpackRow)(const float* from, const ColumnChoice& choice, float* to, Index cols, bool accumulate);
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
