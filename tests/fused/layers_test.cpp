#include "fused/nets/factored_gradient.h"
#include "support/suite.h"
#include "support/tables.h"

namespace gfnprof::test {

/// The shortcuts of linear layers on each instruction set, against plain products in double precision.
class LayersTest : public RandomTables {
    Q_OBJECT

    struct Layer {
        fused::Linear linear;
        at::Tensor weight;
        at::Tensor bias;
    };
    fused::Weights weights_;

    Layer randomLayer(std::int64_t in, std::int64_t out, std::int64_t oneHot = 0, fused::Sparsity sparsity = {}) {
        Layer layer{fused::Linear(weights_, "test", in, out, gfn::Rate::Policy, oneHot, sparsity),
                    numbers(in * std::max<std::int64_t>(oneHot, 1), out), numbers(1, out)};
        fill(layer.linear.projection().weight().value, layer.weight);
        fill(layer.linear.bias().value, layer.bias);
        return layer;
    }

    static bool hasGradients(const Layer& layer, const at::Tensor& x, const at::Tensor& gradient, double units) {
        return matches(layer.linear.projection().weight().gradient, x.t().mm(gradient), units) &&
               matches(layer.linear.bias().gradient, gradient.sum(0, true), units);
    }

    /// The output of a trained ReLU layer: most units are on in all rows or in none, and the others have exceptions.
    static at::Tensor habitual(std::int64_t rows, std::int64_t units, double mixed) {
        const at::Tensor flips = (at::rand({rows, units}) < 0.1).logical_and(at::rand({1, units}) < mixed);
        return numbers(rows, units).abs() * (at::rand({1, units}) < 0.6).logical_xor(flips);
    }

private Q_SLOTS:
    static void initTestCase_data() { addInstructionSets(); }
    static void init() { useInstructionSet(); }

    void narrowAndMaskedHeads() {
        for (int trial = 0; trial < kShapes; ++trial) {
            const std::int64_t inputs = trial % 4 == 0 ? size() : fused::roundUp(size(), fused::kMaxLanes);
            const Layer head = randomLayer(inputs, trial % 2 == 0 ? size() : 1 + (trial % 5), 0, {true, true, true});
            const at::Tensor x = numbers(size() + (trial % 3 == 0 ? 200 : 0), inputs).relu();
            const at::Tensor gradient = numbers(x.size(0), head.bias.size(1)).relu();
            const fused::Table y(x.size(0), head.bias.size(1));
            const fused::Table xGradient(x.size(0), inputs);
            head.linear.forward(tableOf(x), y);
            head.linear.backward(tableOf(x), tableOf(gradient), xGradient);
            QVERIFY(matches(y, x.mm(head.weight) + head.bias, 64));
            QVERIFY(matches(xGradient, gradient.mm(head.weight.t()), 64));
            QVERIFY(hasGradients(head, x, gradient, 64));
        }
    }

    void oneHotInputs() {
        for (int trial = 0; trial < kShapes; ++trial) {
            const std::int64_t values = size();
            const at::Tensor x = at::randint(values, {size(), 1 + (trial % 5)}, at::kLong);
            const Layer layer = randomLayer(x.size(1), size(), values);
            const at::Tensor encoded = at::one_hot(x, values).flatten(1).to(at::kDouble);
            const at::Tensor exact = encoded.mm(layer.weight) + layer.bias;
            const at::Tensor gradient = numbers(exact.size(0), exact.size(1));
            const fused::Table y(exact.size(0), exact.size(1));
            layer.linear.forward(tableOf(x), y, trial % 2 == 0);
            layer.linear.backward(tableOf(x), tableOf(gradient));
            QVERIFY(matches(y, trial % 2 == 0 ? exact.relu() : exact, 8));
            QVERIFY(hasGradients(layer, encoded, gradient, 64));
        }
    }

    void rowsThatStepFromTheirNeighbours() {
        for (int trial = 0; trial < kShapes; ++trial) {
            const at::Tensor x = at::randint(-1, 3, {1 + size(), size()}, at::kDouble);
            const at::Tensor neighbours = (at::rand({x.size(0)}) * (at::arange(x.size(0)) + 1)).to(at::kLong) - 1;
            for (std::int64_t row = 1; row < x.size(0); ++row) {
                // A row differs from its neighbour in no, one or two numbers.
                if (const auto neighbour = neighbours[row].item<std::int64_t>(); neighbour >= 0) x[row] = x[neighbour];
                for (std::int64_t change = 0; change < row % 3; ++change) x[row][size() % x.size(1)] += 1;
            }
            const Layer layer = randomLayer(x.size(1), size());
            const fused::Table states = tableOf(x);
            const fused::StateRows input{.states = states, .neighbours = neighbours.const_data_ptr<std::int64_t>()};
            const fused::Table sums(states.rows, layer.bias.size(1));
            const fused::Table y(sums.rows, sums.cols);
            layer.linear.stepForward(input, {0, y.rows / 2}, sums, y);
            layer.linear.stepForward(input, {y.rows / 2, y.rows}, sums, y);
            const at::Tensor gradient = numbers(y.rows, y.cols);
            layer.linear.stepBackward(input, tableOf(gradient));
            const double rounding = 32 * kRounding;
            QVERIFY(matches(y, (x.mm(layer.weight) + layer.bias).relu(),
                            rounding * (x.abs().mm(layer.weight.abs()) + layer.bias.abs()).max()));
            QVERIFY(hasGradients(layer, x, gradient, 64));
        }
    }

    void aFactoredGradientPassesThroughTwoLayers() {
        // One object serves all shapes, so that what an earlier pass left behind would show.
        fused::FactoredGradient factors(700);
        for (int trial = 0; trial < kShapes / 2; ++trial) {
            const std::int64_t rows = 300 + size();
            const double mixed = trial % 4 * 0.05;
            const std::array outputs{habitual(rows, 100 + size(), 1), habitual(rows, 100 + size(), mixed),
                                     habitual(rows, 100 + size(), mixed)};
            factors.reset(rows, outputs[2].size(1));
            at::Tensor gradient = at::zeros_like(outputs[2]);
            for (const int logits : {1 + (trial % 7), 1}) {
                const Layer head = randomLayer(outputs[2].size(1), logits);
                const at::Tensor ofLogits = numbers(rows, logits) * (at::rand({rows, logits}) < 0.7);
                factors.addHead(head.linear, tableOf(ofLogits));
                gradient += ofLogits.mm(head.weight.t());
            }
            for (std::size_t index = 2; index > 0; --index) {
                const at::Tensor& x = outputs.at(index - 1);
                const at::Tensor& y = outputs.at(index);
                const Layer layer = randomLayer(x.size(1), y.size(1));
                QVERIFY(factors.passThrough(layer.linear, tableOf(x), tableOf(y)));
                gradient *= y > 0;
                QVERIFY(hasGradients(layer, x, gradient, 64));
                gradient = gradient.mm(layer.weight.t());
            }
            const fused::Table expanded(rows, gradient.size(1));
            factors.expand(expanded);
            QVERIFY(matches(expanded, gradient, 64));
        }
    }

    void aFactoredGradientDeclinesALayerWithoutHabits() {
        fused::FactoredGradient factors(256);
        const Layer head = randomLayer(256, 3);
        const Layer layer = randomLayer(256, 256);
        const at::Tensor ofLogits = numbers(500, 3);
        factors.reset(500, 256);
        factors.addHead(head.linear, tableOf(ofLogits));
        const at::Tensor x = numbers(500, 256).relu();
        QVERIFY(!factors.passThrough(layer.linear, tableOf(x), tableOf(numbers(500, 256).relu())));
        QVERIFY(hasGradients(layer, x, at::zeros_like(x), 0));
        const fused::Table expanded(500, 256);
        factors.expand(expanded);
        QVERIFY(matches(expanded, ofLogits.mm(head.weight.t()), 8));
    }
};

GFNPROF_SUITE(Layers);

}  // namespace gfnprof::test

#include "layers_test.moc"
