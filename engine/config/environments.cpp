#include "config/environments.h"

#include <algorithm>
#include <utility>

namespace gfnprof::config {
namespace {

constexpr double kMaxWidth = 65536;
constexpr double kMaxDepth = 256;
constexpr double kMaxSteps = 100000;

Option width(IntegerKey key, const std::string& label, const std::string& help) {
    return Option::integer(key, label, 1, kMaxWidth, help).doubled();
}

Option depth(IntegerKey key, const std::string& label, const std::string& help) {
    return Option::integer(key, label, 1, kMaxDepth, help).doubled();
}

void require(bool holds, const Values& config, std::string_view key, const std::string& rule) {
    if (!holds)
        throw UsageError(Option{std::string(key)}.flag() + ": '" + config.textOr(key) + "' is not allowed. " + rule);
}

void setDefault(Values& config, IntegerKey key, std::int64_t value) {
    if (!config.has(key)) config.set(key, value);
}

Option hiddenWidth() {
    return width(opt::hiddenDim, "Hidden width", "Width of the hidden layers");
}

Option hiddenLayers() {
    return depth(opt::nHidden, "Hidden layers", "Number of hidden layers");
}

Environment hyperGrid() {
    return {.choice = {"hypergrid", "HyperGrid", "Walks up a grid, with reward near its corners"},
            .rules = Rules::HyperGrid,
            .exitsAnywhere = true,
            .hasVectorStates = true,
            .knobs = {
                Option::integer(opt::hypergridNdim, "Dimensions", 1, 1024, "Dimensions of the grid"),
                Option::integer(opt::hypergridHeight, "Height", 2, kMaxSteps, "Cells along each dimension"),
                hiddenWidth(),
                hiddenLayers(),
                Option::toggle(opt::hypergridSharedTrunk, "Shared trunk", "P_B is a second head on P_F's trunk")
                    .unless(opt::loss, {"fm"}),
            }};
}

Environment discreteEbm() {
    return {.choice = {"discrete_ebm", "Discrete EBM", "Sets the spins of an Ising model in any order"},
            .rules = Rules::DiscreteEbm,
            .hasVectorStates = true,
            .knobs = {Option::integer(opt::ebmNdim, "Spins", 1, 1024, "Number of spins")}};
}

Environment ising() {
    return {.choice = {"ising", "Ising", "Sets the spins of a square lattice on a torus in any order"},
            .rules = Rules::Ising,
            .hasVectorStates = true,
            .knobs = {Option::integer(opt::isingSize, "Lattice size", 3, 32, "Spins along each side of the lattice"),
                      Option::real(opt::isingCoupling, "Coupling", -100, 100,
                                   "J of each pair of neighbours, in each direction"),
                      hiddenWidth(), hiddenLayers()}};
}

void resolveLine(Values& config) {
    require(config[opt::lineStdMin] <= config[opt::lineStdMax], config, opt::lineStdMin,
            "It must be at most --line-std-max, which is " + config.textOr(opt::lineStdMax) + ".");
}

Environment line() {
    return {.choice = {"line", "Line", "Gaussian steps along a line, towards two modes"},
            .rules = Rules::Line,
            .discrete = false,
            .knobs = {Option::integer(opt::lineNSteps, "Steps", 1, kMaxSteps, "Moves in a trajectory"),
                      width(opt::lineHiddenDim, "Hidden width", "Width of the hidden layers"),
                      depth(opt::lineNHidden, "Hidden layers", "Number of hidden layers"),
                      Option::real(opt::lineStdMin, "Minimum σ", 1e-6, 1e6, "Least standard deviation of a move"),
                      Option::real(opt::lineStdMax, "Maximum σ", 1e-6, 1e6, "Greatest standard deviation of a move")},
            .resolve = resolveLine};
}

void resolveBitSequence(Values& config) {
    require(config[opt::bitseqSeqSize] % config[opt::bitseqWordSize] == 0, config, opt::bitseqSeqSize,
            "It must be a multiple of --bitseq-word-size, which is " + config.textOr(opt::bitseqWordSize) + ".");
    if (!config.has(opt::bitseqNumHeads)) return;
    require(config[opt::bitseqEmbeddingDim] % config[opt::bitseqNumHeads] == 0, config, opt::bitseqEmbeddingDim,
            "It must be a multiple of --bitseq-num-heads, which is " + config.textOr(opt::bitseqNumHeads) + ".");
}

std::vector<Option> bitKnobs(const std::vector<Option>& own) {
    std::vector<Option> knobs{
        Option::integer(opt::bitseqWordSize, "Word size", 1, 16, "Bits added by one action"),
        Option::integer(opt::bitseqSeqSize, "Sequence size", 1, 10000, "Bits in a finished sequence"),
        Option::integer(opt::bitseqNModes, "Modes", 1, 1000, "Number of random target sequences"),
    };
    knobs.insert(knobs.end(), own.begin(), own.end());
    return knobs;
}

Environment bitSequenceAnyOrder() {
    return {.choice = {"bitseq_any_order", "Bits, any order", "Fills the words of a bit string in any order"},
            .rules = Rules::BitSequenceAnyOrder,
            .hasVectorStates = true,
            .knobs = bitKnobs({hiddenWidth(), hiddenLayers()}),
            .resolve = resolveBitSequence,
            .rewardsFollowSeed = true};
}

Environment bitSequence(Choice choice, const std::vector<Option>& networkKnobs) {
    std::vector<Option> knobs = bitKnobs(
        {Option::real(opt::bitseqTemperature, "Temperature", 1e-6, 1e6, "Divides the distance to the nearest mode")});
    knobs.insert(knobs.end(), networkKnobs.begin(), networkKnobs.end());
    return {.choice = std::move(choice),
            .rules = Rules::BitSequence,
            .knobs = std::move(knobs),
            .resolve = resolveBitSequence,
            .rewardsFollowSeed = true};
}

Environment bitSequenceMlp() {
    Environment entry = bitSequence({"bitseq_mlp", "Bits, MLP", "Appends words to a bit string, with an MLP policy"},
                                    {
                                        width(opt::bitseqMlpHiddenDim, "Hidden width", "Width of the hidden layers"),
                                        depth(opt::bitseqMlpNHidden, "Hidden layers", "Number of hidden layers"),
                                    });
    entry.hasVectorStates = true;
    return entry;
}

std::vector<Option> sequenceModelKnobs(const std::vector<Option>& own) {
    std::vector<Option> knobs{
        width(opt::bitseqEmbeddingDim, "Embedding", "Width of the word embedding"),
        width(opt::bitseqHiddenSize, "Hidden size", "Width of the LSTM, or of the transformer's feed-forward layers"),
        depth(opt::bitseqNumLayers, "Layers", "Number of LSTM or transformer layers")};
    knobs.insert(knobs.end(), own.begin(), own.end());
    return knobs;
}

Environment bitSequenceRecurrent() {
    return bitSequence(
        {"bitseq_recurrent", "Bits, LSTM", "Appends words to a bit string, with an LSTM policy"},
        sequenceModelKnobs({Option::real(opt::bitseqDropout, "Dropout", 0, 0.99, "Dropout between LSTM layers")}));
}

Environment bitSequenceTransformer() {
    return bitSequence(
        {"bitseq_transformer", "Bits, transformer", "Appends words to a bit string, with a causal transformer"},
        sequenceModelKnobs(
            {Option::integer(opt::bitseqNumHeads, "Heads", 1, 1024, "Attention heads"),
             Option::toggle(opt::efficientAttention, "Efficient attention",
                            "LibTorch's fused attention kernel, instead of separate products and softmax")
                 .several()}));
}

void resolveDiffusion(Values& config) {
    const std::string target = config[opt::diffusionTarget];
    if (target == "gmm2" || target == "gmm4" || target == "gmm8") {
        setDefault(config, opt::diffusionNumComponents, target.back() - '0');
    }
    if (target == "many_well") setDefault(config, opt::diffusionDim, 32);
    if (target.ends_with("funnel")) setDefault(config, opt::diffusionDim, 10);
    setDefault(config, opt::diffusionDim, 2);
    const std::int64_t dim = config[opt::diffusionDim];
    require(target != "gmm25_prior" || dim == 2, config, opt::diffusionDim, "gmm25_prior has 2 dimensions.");
    require(target != "many_well" || dim % 2 == 0, config, opt::diffusionDim, "many_well needs an even number.");
    require(config[opt::diffusionTEmbDim] == config[opt::diffusionSEmbDim], config, opt::diffusionTEmbDim,
            "It must equal --diffusion-s-emb-dim, which is " + config.textOr(opt::diffusionSEmbDim) + ".");
    if (config[opt::loss] == "db" || config[opt::loss] == "subtb") {
        setDefault(config, opt::diffusionLogfHiddenDim, config[opt::diffusionHiddenDim]);
        setDefault(config, opt::diffusionLogfNHidden, config[opt::diffusionJointLayers] + 1);
    }
}

Environment diffusion() {
    const std::vector<std::string> drawn{"gmm2", "gmm4", "gmm8"};
    const std::vector<std::string> flowLosses{"db", "subtb"};
    return {.choice = {"diffusion", "Diffusion", "A learned drift steers Brownian motion to a target density"},
            .rules = Rules::Diffusion,
            .discrete = false,
            .knobs = {Option::choice(opt::diffusionTarget, "Target",
                                     {{"gmm2", "gmm2"},
                                      {"gmm4", "gmm4"},
                                      {"gmm8", "gmm8"},
                                      {"gmm25_prior", "gmm25_prior"},
                                      {"easy_funnel", "easy_funnel"},
                                      {"hard_funnel", "hard_funnel"},
                                      {"many_well", "many_well"}},
                                     "The density to sample"),
                      Option::integer(opt::diffusionNumSteps, "Steps", 2, kMaxSteps, "K; a trajectory has K−1 moves"),
                      Option::real(opt::diffusionSigma, "Noise σ", 1e-6, 1e6, "Scale of the Brownian motion"),
                      width(opt::diffusionHiddenDim, "Hidden width", "Width of the hidden layers"),
                      depth(opt::diffusionJointLayers, "Joint layers", "Layers after time and state are joined"),
                      width(opt::diffusionHarmonicsDim, "Harmonics", "Frequencies that encode the time"),
                      width(opt::diffusionTEmbDim, "Time embedding", "Width of the time embedding"),
                      width(opt::diffusionSEmbDim, "State embedding", "Width of the state embedding"),
                      Option::toggle(opt::diffusionZeroInit, "Zero-initialise drift", "Start with almost no drift"),
                      Option::integer(opt::diffusionDim, "Dimensions", 1, kMaxDiffusionDim, "Unset: the target's own"),
                      Option::integer(opt::diffusionNumComponents, "Components", 1, 128, "Unset: the target's own")
                          .when(opt::diffusionTarget, drawn),
                      Option::integer(opt::diffusionTargetSeed, "Target seed", 0, 4294967295, "Draws the mixture")
                          .when(opt::diffusionTarget, drawn),
                      Option::toggle(opt::diffusionKeepLogprobs, "Keep log-probs",
                                     "The loss uses the log-probabilities from sampling instead of running P_F again"),
                      Option::integer(opt::diffusionLogfHiddenDim, "log F width", 1, kMaxWidth,
                                      "Width of log F; unset: the hidden width")
                          .when(opt::loss, flowLosses),
                      Option::integer(opt::diffusionLogfNHidden, "log F layers", 1, kMaxDepth,
                                      "Hidden layers of log F; unset: one more than the joint layers")
                          .when(opt::loss, flowLosses)},
            .resolve = resolveDiffusion};
}

void resolveGraphRing(Values& config) {
    require(config[opt::ringEmbeddingDim] % 2 == 0, config, opt::ringEmbeddingDim, "It must be even.");
}

Environment graphRing() {
    return {.choice = {"graph_ring", "Graph ring", "Adds directed edges to make one ring, with a GNN policy"},
            .rules = Rules::GraphRing,
            .exitsAnywhere = true,
            .knobs = {Option::integer(opt::ringNNodes, "Nodes", 2, kMaxGraphNodes, "Nodes of the graph"),
                      width(opt::ringEmbeddingDim, "Embedding", "Width of the node features"),
                      depth(opt::ringNumConvLayers, "Conv. layers", "Number of graph convolutions"),
                      Option::real(opt::ringReward, "Ring reward", 1e-30, 1e30, "Reward of a ring"),
                      Option::real(opt::ringRewardEps, "Other reward", 1e-30, 1e30, "Reward of any other graph")},
            .resolve = resolveGraphRing};
}

}  // namespace

const std::vector<Environment>& environments() {
    static const std::vector<Environment> all{hyperGrid(),
                                              discreteEbm(),
                                              line(),
                                              bitSequenceMlp(),
                                              bitSequenceRecurrent(),
                                              diffusion(),
                                              graphRing(),
                                              bitSequenceTransformer(),
                                              ising(),
                                              bitSequenceAnyOrder()};
    return all;
}

const Environment* findEnvironment(std::string_view name) {
    const auto& all = environments();
    const auto found = std::ranges::find_if(all, [&](const Environment& entry) { return entry.choice.name == name; });
    return found == all.end() ? nullptr : &*found;
}

Values rewardOptions(const Values& config) {
    const Environment& environment = *findEnvironment(config[opt::env]);
    Values options{{"env", environment.choice.name}};
    if (environment.rewardsFollowSeed) options.set("seed", config[opt::seed]);
    for (const Option& knob : environment.knobs) {
        if (!knob.doubledByLargeModels && config.has(knob.key)) options.set(knob.key, *config.find(knob.key));
    }
    return options;
}

}  // namespace gfnprof::config
