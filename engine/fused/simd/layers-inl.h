// Activations, LayerNorm and the LSTM cell, with their gradients. Included once per instruction set, by kernels.cpp.
#if defined(GFNPROF_FUSED_LAYERS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef GFNPROF_FUSED_LAYERS_INL_H
#undef GFNPROF_FUSED_LAYERS_INL_H
#else
#define GFNPROF_FUSED_LAYERS_INL_H
#endif

#include <cmath>
#include <numbers>

#include "fused/simd/vector-inl.h"
#include "gfn/objective.h"

HWY_BEFORE_NAMESPACE();
namespace gfnprof::fused::HWY_NAMESPACE {

HWY_INLINE Vec elu(Vec x) {
    return hn::IfThenElse(x > splat(0), x, decay(hn::Neg(hn::Abs(x))) - splat(1));
}

/// x·Φ(x). Φ comes from Abramowitz and Stegun's 7.1.26, as in ATen's vectorised erf; it is off by less than 1e-7.
HWY_INLINE Vec gelu(Vec x, float* slope) {
    constexpr float rootHalf = std::numbers::sqrt2_v<float> / 2;
    const Vec bell = decay(splat(-0.5F) * x * x);
    const Vec t = splat(1) / hn::MulAdd(splat(0.3275911F * rootHalf), hn::Abs(x), splat(1));
    Vec series = hn::MulAdd(splat(1.061405429F / 2), t, splat(-1.453152027F / 2));
    series = hn::MulAdd(series, t, splat(1.421413741F / 2));
    series = hn::MulAdd(series, t, splat(-0.284496736F / 2));
    series = hn::MulAdd(series, t, splat(0.254829592F / 2));
    const Vec tail = series * t * bell;
    const Vec cumulative = hn::IfThenElse(x < splat(0), tail, splat(1) - tail);
    store(slope, hn::MulAdd(x * bell, splat(std::numbers::inv_sqrtpi_v<float> * rootHalf), cumulative));
    return x * cumulative;
}

HWY_INLINE Vec sigmoid(Vec x) {
    const Vec small = decay(hn::Neg(hn::Abs(x)));
    return hn::IfThenElse(x < splat(0), small, splat(1)) / (splat(1) + small);
}

HWY_INLINE Vec hyperbolicTangent(Vec x) {
    // Expm1 keeps the relative precision near zero.
    const Vec grown = hn::Expm1(kTag, hn::Min(splat(2) * hn::Abs(x), splat(40)));
    return hn::IfThenElse(x == x, hn::CopySignToAbs(grown / (grown + splat(2)), x),
                          x);  // NOLINT(misc-redundant-expression)
}

inline void activate(gfn::Activation activation, Matrix x, Matrix slope) {
    for (Index row = 0; row < x.rows; ++row) {
        float* values = x[row];
        if (activation == gfn::Activation::Relu) {
            for (Index i = 0; i < x.cols; i += kLanes) store(values + i, relu(load(values + i)));
        } else if (activation == gfn::Activation::Elu) {
            for (Index i = 0; i < x.cols; i += kLanes) store(values + i, elu(load(values + i)));
        } else if (activation == gfn::Activation::Gelu) {
            for (Index i = 0; i < x.cols; i += kLanes) store(values + i, gelu(load(values + i), slope[row] + i));
        }
    }
}

inline void activateBackward(gfn::Activation activation, Matrix output, Matrix slope, Matrix gradient) {
    for (Index row = 0; row < gradient.rows; ++row) {
        const float* y = output[row];
        float* g = gradient[row];
        if (activation == gfn::Activation::Relu) {
            for (Index i = 0; i < gradient.cols; i += kLanes)
                store(g + i, hn::IfThenElseZero(load(y + i) > splat(0), load(g + i)));
        } else if (activation == gfn::Activation::Elu) {
            for (Index i = 0; i < gradient.cols; i += kLanes)
                store(g + i, load(g + i) * (hn::Min(load(y + i), splat(0)) + splat(1)));
        } else if (activation == gfn::Activation::Gelu) {
            for (Index i = 0; i < gradient.cols; i += kLanes) store(g + i, load(g + i) * load(slope[row] + i));
        }
    }
}

/// Zeroes the lanes that lie in a row's padding.
HWY_INLINE Vec within(Index remaining, Vec value) {
    if (remaining >= kLanes) return value;
    return hn::IfThenElseZero(hn::FirstN(kTag, static_cast<std::size_t>(remaining)), value);
}

inline void layerNorm(Matrix x, const NormTables& tables, const float* bias) {
    const auto count = static_cast<float>(x.cols);
    for (Index row = 0; row < x.rows; ++row) {
        float* values = x[row];
        Vec total = splat(0);
        for (Index i = 0; i < x.cols; i += kLanes) total += load(values + i);
        const Vec mean = splat(sumOf(total) / count);
        Vec squares = splat(0);
        for (Index i = 0; i < x.cols; i += kLanes) {
            const Vec centred = within(x.cols - i, load(values + i) - mean);
            squares = hn::MulAdd(centred, centred, squares);
        }
        const float scale = 1 / std::sqrt((sumOf(squares) / count) + static_cast<float>(gfn::kLayerNormEpsilon));
        tables.scales[row][0] = scale;
        for (Index i = 0; i < x.cols; i += kLanes) {
            const Vec standard = within(x.cols - i, (load(values + i) - mean) * splat(scale));
            store(tables.standardized[row] + i, standard);
            store(values + i, hn::MulAdd(standard, load(tables.weight + i), load(bias + i)));
        }
    }
}

/// With g = weight·gradient and z the standardised input: (g − mean g − z·mean(g·z)) / deviation.
inline void layerNormBackward(Matrix gradient, const NormTables& tables) {
    const auto count = static_cast<float>(gradient.cols);
    for (Index row = 0; row < gradient.rows; ++row) {
        float* g = gradient[row];
        const float* z = tables.standardized[row];
        Vec total = splat(0);
        Vec along = splat(0);
        for (Index i = 0; i < gradient.cols; i += kLanes) {
            const Vec weighted = load(g + i) * load(tables.weight + i);
            total += weighted;
            along = hn::MulAdd(weighted, load(z + i), along);
        }
        const Vec mean = splat(sumOf(total) / count);
        const Vec meanAlong = splat(sumOf(along) / count);
        for (Index i = 0; i < gradient.cols; i += kLanes) {
            const Vec centred = load(g + i) * load(tables.weight + i) - mean - load(z + i) * meanAlong;
            store(g + i, within(gradient.cols - i, centred * splat(tables.scales[row][0])));
        }
    }
}

inline void lstmCell(const LstmTables& tables, Matrix hidden) {
    const Index width = tables.gates.cols / 4;
    for (Index row = 0; row < hidden.rows; ++row) {
        for (Index i = 0; i < hidden.cols; i += kLanes) {
            float* gate = tables.gates[row] + i;
            const Vec input = sigmoid(load(gate));
            const Vec forget = sigmoid(load(gate + width));
            const Vec candidate = hyperbolicTangent(load(gate + (2 * width)));
            const Vec output = sigmoid(load(gate + (3 * width)));
            const Vec cell = hn::MulAdd(forget, load(tables.previousCell[row] + i), input * candidate);
            store(gate, input);
            store(gate + width, forget);
            store(gate + (2 * width), candidate);
            store(gate + (3 * width), output);
            store(tables.cell[row] + i, cell);
            store(hidden[row] + i, output * hyperbolicTangent(cell));
        }
    }
}

inline void lstmCellBackward(const LstmTables& tables, Matrix hiddenGradient, Matrix cellGradient,
                             Matrix gatesGradient) {
    const Index width = tables.gates.cols / 4;
    const Vec one = splat(1);
    for (Index row = 0; row < hiddenGradient.rows; ++row) {
        for (Index i = 0; i < hiddenGradient.cols; i += kLanes) {
            const float* gate = tables.gates[row] + i;
            const Vec input = load(gate);
            const Vec forget = load(gate + width);
            const Vec candidate = load(gate + (2 * width));
            const Vec output = load(gate + (3 * width));
            const Vec squashed = hyperbolicTangent(load(tables.cell[row] + i));
            const Vec fromHidden = load(hiddenGradient[row] + i) * output;
            const Vec cell = hn::MulAdd(fromHidden, one - squashed * squashed, load(cellGradient[row] + i));
            float* out = gatesGradient[row] + i;
            store(out, cell * candidate * input * (one - input));
            store(out + width, cell * load(tables.previousCell[row] + i) * forget * (one - forget));
            store(out + (2 * width), cell * input * (one - candidate * candidate));
            store(out + (3 * width), fromHidden * squashed * (one - output));
            store(cellGradient[row] + i, cell * forget);
        }
    }
}

inline void keepExceptions(Matrix x, const std::int32_t* columns, const float* usual, Matrix values) {
    const hn::RebindToSigned<decltype(kTag)> indices;
    for (Index row = 0; row < x.rows; ++row) {
        float* value = values[row];
        for (Index i = 0; i < values.cols; i += kLanes) {
            const Vec output = hn::GatherIndex(kTag, x[row], hn::LoadU(indices, columns + i));
            store(value + i, load(value + i) * (hn::IfThenElseZero(output > splat(0), splat(1)) - load(usual + i)));
        }
    }
}

inline Softmax maskedSoftmax(const float* logits, const bool* allowed, Index count, float* p) {
    const hn::RebindToSigned<decltype(kTag)> wide;
    const hn::Rebind<std::uint8_t, decltype(kTag)> bytes;
    const auto isAllowed = [&](Index i) HWY_ATTR {
        const auto flags = hn::PromoteTo(wide, hn::LoadU(bytes, reinterpret_cast<const std::uint8_t*>(allowed + i)));
        return hn::And(hn::RebindMask(kTag, flags > hn::Zero(wide)),
                       hn::FirstN(kTag, static_cast<std::size_t>(std::min(count - i, kLanes))));
    };
    const Vec nothing = splat(-std::numeric_limits<float>::infinity());
    Vec largest = nothing;
    for (Index i = 0; i < count; i += kLanes) {
        const Vec masked = hn::IfThenElse(isAllowed(i), load(logits + i), nothing);
        store(p + i, masked);
        largest = hn::Max(largest, masked);
    }
    largest = hn::MaxOfLanes(kTag, largest);
    Vec totals = splat(0);
    for (Index i = 0; i < count; i += kLanes) {
        const Vec weight = hn::IfThenZeroElse(load(p + i) == nothing, decay(load(p + i) - largest));
        store(p + i, weight);
        totals = totals + weight;
    }
    const float total = sumOf(totals);
    const Vec scale = splat(1 / total);
    for (Index i = 0; i < count; i += kLanes)
        store(p + i, hn::IfThenZeroElse(load(p + i) == splat(0), load(p + i) * scale));
    return {hn::GetLane(largest), std::log(total)};
}

}  // namespace gfnprof::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
