#include "fused/ops.h"
#include "support/suite.h"
#include "support/tables.h"

namespace gfnprof::test {

/// Each kernel on each instruction set, against ATen in double precision.
class KernelsTest : public RandomTables {
    Q_OBJECT

    static at::Tensor gradientOf(const at::Tensor& output, const at::Tensor& outputGradient, const at::Tensor& input) {
        input.mutable_grad().reset();
        output.backward(outputGradient, true);
        return input.grad();
    }

private Q_SLOTS:
    static void initTestCase_data() { addInstructionSets(); }
    static void init() { useInstructionSet(); }

    void products() {
        for (int trial = 0; trial < 4 * kShapes; ++trial) {
            const std::int64_t depth = size();
            // As after a ReLU, in some trials most of the left factor is zero.
            const at::Tensor a = trial % 5 < 2
                                     ? numbers(size(), depth)
                                     : (numbers(size(), depth) - (trial % 5 - 2)).relu().to(at::kFloat).to(at::kDouble);
            // In some, the rows have their zeros in the same places.
            if (trial % 11 < 4) a.mul_(at::rand({1, depth}) < 0.5);
            const at::Tensor b = numbers(depth, size());
            const at::Tensor start = numbers(a.size(0), b.size(1));
            const bool transposed = trial % 2 == 0;
            const bool accumulates = trial % 3 == 0;
            const bool rectifies = trial % 7 < 3;
            const fused::Table left = tableOf(transposed ? a.t() : a);
            const fused::Table right = tableOf(b);
            const fused::Table bias = tableOf(start.slice(0, 0, 1));
            const fused::Table result = tableOf(start);
            fused::multiply("test",
                            {left, right, result, transposed, accumulates, bias.data, rectifies, trial % 5 > 0});
            const at::Tensor added = accumulates ? start : start.slice(0, 0, 1);
            const at::Tensor exact = a.mm(b) + added;
            // A sum of n rounded terms is off by at most n roundings of the sum of their sizes.
            const at::Tensor bound = static_cast<double>(depth + 2) * kRounding * (a.abs().mm(b.abs()) + added.abs());
            QVERIFY2(matches(result, rectifies ? exact.relu() : exact, bound), qPrintable(QString::number(trial)));
        }
    }

    void sumsOverManyRows() {
        for (int trial = 0; trial < kShapes; ++trial) {
            const at::Tensor a = numbers(500 + (9 * size()), size());
            const at::Tensor b = numbers(a.size(0), size());
            const at::Tensor start = numbers(a.size(1), b.size(1));
            const double rounding = static_cast<double>(a.size(0) + 2) * kRounding;
            const fused::Table result = tableOf(start);
            fused::multiply("test", {tableOf(a), tableOf(b), result, true, true});
            QVERIFY(matches(result, a.t().mm(b) + start, rounding * (a.t().abs().mm(b.abs()) + start.abs())));
            fused::multiply("test", {tableOf(a), tableOf(b), result, true});
            QVERIFY(matches(result, a.t().mm(b), rounding * a.t().abs().mm(b.abs())));
            const at::Tensor first = start.slice(0, 0, 1);
            const fused::Table sums = tableOf(first);
            fused::addColumnSums(tableOf(b), sums.data);
            QVERIFY(matches(sums, b.sum(0, true) + first, rounding * (b.abs().sum(0, true) + first.abs())));
        }
    }

    void maskedSoftmaxes() {
        for (int trial = 0; trial < kShapes; ++trial) {
            const std::int64_t count = size();
            const at::Tensor logits = numbers(1, count, 10).to(at::kFloat).to(at::kDouble);
            // What follows the entries is allowed, and must not count.
            const at::Tensor flags = at::cat({at::rand({count}) < 0.6, at::ones({fused::kMaxLanes}, at::kBool)});
            flags[trial % count] = true;
            const at::Tensor masked = logits.masked_fill(flags.slice(0, 0, count).logical_not(), -INFINITY);
            const fused::Table p(1, count);
            const fused::Softmax softmax =
                fused::kernels().maskedSoftmax(tableOf(logits).data, flags.const_data_ptr<bool>(), count, p.data);
            QVERIFY(matches(p, masked.softmax(1), 16));
            QVERIFY(std::abs(softmax.logSum() - masked.logsumexp(1).item<double>()) < 1e-5);
        }
    }

    void transposes() {
        for (int trial = 0; trial < kShapes; ++trial) {
            const at::Tensor x = numbers(size(), size());
            const fused::Table result(x.size(1), x.size(0));
            fused::transpose(tableOf(x), result);
            QVERIFY(matches(result, x.t(), 0));
        }
    }

    void sums() {
        for (int trial = 0; trial < kShapes; ++trial) {
            const at::Tensor x = numbers(size(), size());
            const at::Tensor y = numbers(x.size(0), x.size(1));
            const fused::Table first = tableOf(x);
            const fused::Table second = tableOf(y);
            const fused::Table sums(1, first.cols);
            fused::addColumnSums(first, sums.data);
            fused::kernels().addColumnProducts(first, second, sums.data);
            QVERIFY(matches(sums, (x + x * y).sum(0, true), 64));
            const double rounding = static_cast<double>(first.cols + 2) * kRounding;
            QVERIFY(std::abs(fused::kernels().sumOfSquares(first) / x.square().sum().item<double>() - 1) < rounding);
            QVERIFY(std::abs(fused::kernels().dot(first[0], second[0], first.cols) - x[0].dot(y[0]).item<double>()) <=
                    rounding * x[0].abs().dot(y[0].abs()).item<double>());
            fused::kernels().addScaled(first[0], second[0], -0.5F, first.cols);
            QVERIFY(matches(first[fused::Range{0, 1}], (x - y / 2).slice(0, 0, 1), 2));
        }
    }

    void activations() {
        using gfn::Activation;
        for (int trial = 0; trial < 3 * kShapes; ++trial) {
            const Activation activation =
                std::array{Activation::Relu, Activation::Elu, Activation::Gelu}.at(static_cast<std::size_t>(trial % 3));
            const at::Tensor x = numbers(size(), size(), trial % 4 == 0 ? 100 : 2).requires_grad_();
            const at::Tensor y = std::array{x.relu(), at::elu(x), at::gelu(x)}.at(static_cast<std::size_t>(trial % 3));
            const at::Tensor incoming = numbers(x.size(0), x.size(1));
            const fused::Table values = tableOf(x);
            const fused::Table slope(values.rows, values.cols);
            const fused::Table gradient = tableOf(incoming);
            fused::activate(activation, values, slope);
            fused::activateBackward(activation, values, slope, gradient);
            QVERIFY(matches(values, y, 8 * kRounding * x.abs().clamp_min(1)));
            QVERIFY(matches(gradient, gradientOf(y, incoming, x), 8));
        }
    }

    void layerNorm() {
        for (int trial = 0; trial < kShapes; ++trial) {
            const at::Tensor x = (numbers(size(), size() + 3) + 2).to(at::kFloat).to(at::kDouble).requires_grad_();
            const at::Tensor affine = numbers(2, x.size(1));
            const at::Tensor incoming = numbers(x.size(0), x.size(1));
            const at::Tensor y = at::layer_norm(x, {x.size(1)}, affine[0], affine[1]);
            const fused::Table values = tableOf(x);
            const fused::Table gradient = tableOf(incoming);
            const fused::Table weights = tableOf(affine);
            const fused::Table standardized(values.rows, values.cols);
            const fused::Table scales(values.rows, 1);
            fused::kernels().layerNorm(values, {standardized, scales, weights[0]}, weights[1]);
            fused::kernels().layerNormBackward(gradient, {standardized, scales, weights[0]});
            QVERIFY(matches(values, y, 64));
            QVERIFY(matches(gradient, gradientOf(y, incoming, x), 64));
        }
    }

    void lstmCell() {
        for (int trial = 0; trial < kShapes; ++trial) {
            const std::int64_t rows = size();
            const std::int64_t width = size();
            const auto spread = [&](const at::Tensor& gates) {
                return at::constant_pad_nd(gates.view({rows, 4, width}),
                                           {0, fused::roundUp(width, fused::kMaxLanes) - width})
                    .flatten(1);
            };
            const at::Tensor gates = numbers(rows, 4 * width, trial % 4 == 0 ? 100 : 2).requires_grad_();
            const at::Tensor previous = numbers(rows, width).requires_grad_();
            const auto gate = gates.chunk(4, 1);
            const at::Tensor cell = gate[1].sigmoid() * previous + gate[0].sigmoid() * gate[2].tanh();
            const at::Tensor both = at::cat({gate[3].sigmoid() * cell.tanh(), cell});
            const at::Tensor incoming = numbers(2 * rows, width);

            const fused::Table gateTable = tableOf(spread(gates));
            const fused::Table previousTable = tableOf(previous);
            const fused::Table outputs(2 * rows, width);
            const fused::Table gradients = tableOf(incoming);
            const fused::Table gatesGradient(rows, gateTable.cols);
            const fused::Range hiddenRows{0, rows};
            const fused::Range cellRows{rows, 2 * rows};
            const fused::LstmTables tables{gateTable, previousTable, outputs[cellRows]};
            fused::kernels().lstmCell(tables, outputs[hiddenRows]);
            fused::kernels().lstmCellBackward(tables, gradients[hiddenRows], gradients[cellRows], gatesGradient);
            QVERIFY(matches(outputs, both, 16));
            QVERIFY(matches(gatesGradient, spread(gradientOf(both, incoming, gates)), 32));
            QVERIFY(matches(gradients[cellRows], gradientOf(both, incoming, previous), 32));
        }
    }

    void adam() {
        for (int trial = 0; trial < kShapes; ++trial) {
            const at::Tensor value = numbers(size(), size());
            const at::Tensor gradient = numbers(value.size(0), value.size(1));
            const at::Tensor mean = numbers(value.size(0), value.size(1));
            const at::Tensor meanSquare = numbers(value.size(0), value.size(1)).abs().to(at::kFloat).to(at::kDouble);
            const std::array tables{tableOf(value), tableOf(gradient), tableOf(mean), tableOf(meanSquare)};
            fused::kernels().adam({tables[0], tables[1], tables[2], tables[3]}, {0.5F, 0.25F, 2});
            const at::Tensor newMean = 0.9 * mean + 0.1 * (gradient / 2);
            const at::Tensor newMeanSquare = 0.999 * meanSquare + 0.001 * (gradient / 2).square();
            QVERIFY(matches(tables[0], value - 0.25 * newMean / (2 * newMeanSquare.sqrt() + 1e-8), 16));
            QVERIFY(matches(tables[1], at::zeros_like(value), 0));
            QVERIFY(matches(tables[2], newMean, 4));
            QVERIFY(matches(tables[3], newMeanSquare, 4));
        }
    }
};

GFNPROF_SUITE(Kernels);

}  // namespace gfnprof::test

#include "kernels_test.moc"
