#include "config/environments.h"

#include <algorithm>
#include <utility>

namespace gfnprof::config {
namespace {

constexpr double kMaxWidth = 65536;
constexpr double kMaxDepth = 256;
constexpr double kMaxSteps = 100000;

Option width(std::string key, std::string label, std::optional<std::int64_t> initial, std::string help) {
    return Option::integer(std::move(key), std::move(label), initial, 1, kMaxWidth, std::move(help)).doubled();
}

Option depth(std::string key, std::string label, std::optional<std::int64_t> initial, std::string help) {
    return Option::integer(std::move(key), std::move(label), initial, 1, kMaxDepth, std::move(help)).doubled();
}

void require(bool holds, const Values& config, const std::string& key, const std::string& rule) {
    if (!holds) throw UsageError(Option{key}.flag() + ": '" + config.textOr(key) + "' is not allowed. " + rule);
}

void setDefault(Values& config, const std::string& key, std::int64_t value) {
    if (!config.has(key)) config.set(key, value);
}

Environment hyperGrid() {
    return {.choice = {"hypergrid", "HyperGrid", "Walks up a grid, with reward near its corners"},
            .exitsAnywhere = true,
            .knobs = {
                Option::integer("hypergrid_ndim", "Dimensions", 2, 1, 1024, "Dimensions of the grid"),
                Option::integer("hypergrid_height", "Height", 32, 2, kMaxSteps, "Cells along each dimension"),
                width("hidden_dim", "Hidden width", 256, "Width of the hidden layers"),
                depth("n_hidden", "Hidden layers", 3, "Number of hidden layers"),
                Option::toggle("hypergrid_shared_trunk", "Shared trunk", true, "P_B is a second head on P_F's trunk"),
            }};
}

Environment discreteEbm() {
    return {.choice = {"discrete_ebm", "Discrete EBM", "Sets the spins of an Ising model in any order"},
            .knobs = {Option::integer("ebm_ndim", "Spins", 6, 1, 1024, "Number of spins")}};
}

void resolveLine(Values& config) {
    require(config.real("line_std_min") <= config.real("line_std_max"), config, "line_std_min",
            "It must be at most --line-std-max, which is " + config.textOr("line_std_max") + ".");
}

Environment line() {
    return {.choice = {"line", "Line", "Gaussian steps along a line, towards two modes"},
            .discrete = false,
            .knobs =
                {
                    Option::integer("line_n_steps", "Steps", 5, 1, kMaxSteps, "Moves in a trajectory"),
                    width("line_hidden_dim", "Hidden width", 64, "Width of the hidden layers"),
                    depth("line_n_hidden", "Hidden layers", 3, "Number of hidden layers"),
                    Option::real("line_std_min", "Least σ", 0.1, 1e-6, 1e6, "Least standard deviation of a move"),
                    Option::real("line_std_max", "Greatest σ", 1.0, 1e-6, 1e6, "Greatest standard deviation of a move"),
                },
            .resolve = resolveLine};
}

void resolveBitSequence(Values& config) {
    require(config.integer("bitseq_seq_size") % config.integer("bitseq_word_size") == 0, config, "bitseq_seq_size",
            "It must be a multiple of --bitseq-word-size, which is " + config.textOr("bitseq_word_size") + ".");
    if (!config.has("bitseq_num_heads")) return;
    require(config.integer("bitseq_embedding_dim") % config.integer("bitseq_num_heads") == 0, config,
            "bitseq_embedding_dim",
            "It must be a multiple of --bitseq-num-heads, which is " + config.textOr("bitseq_num_heads") + ".");
}

Environment bitSequence(Choice choice, const std::vector<Option>& networkKnobs) {
    std::vector<Option> knobs{
        Option::integer("bitseq_word_size", "Word size", 3, 1, 16, "Bits added by one action"),
        Option::integer("bitseq_seq_size", "Sequence size", 9, 1, 10000, "Bits in a finished sequence"),
        Option::integer("bitseq_n_modes", "Modes", 5, 1, 1000, "Number of random target sequences"),
        Option::real("bitseq_temperature", "Temperature", 1.0, 1e-6, 1e6, "Divides the distance to the nearest mode"),
    };
    knobs.insert(knobs.end(), networkKnobs.begin(), networkKnobs.end());
    return {.choice = std::move(choice),
            .knobs = std::move(knobs),
            .resolve = resolveBitSequence,
            .rewardsFollowSeed = true};
}

Environment bitSequenceMlp() {
    return bitSequence({"bitseq_mlp", "Bits, MLP", "Appends words to a bit string, with an MLP policy"},
                       {
                           width("bitseq_mlp_hidden_dim", "Hidden width", 128, "Width of the hidden layers"),
                           depth("bitseq_mlp_n_hidden", "Hidden layers", 3, "Number of hidden layers"),
                       });
}

std::vector<Option> sequenceModelKnobs(const std::vector<Option>& own) {
    std::vector<Option> knobs{width("bitseq_embedding_dim", "Embedding", 64, "Width of the word embedding"),
                              width("bitseq_hidden_size", "Hidden size", 128,
                                    "Width of the LSTM, or of the transformer's feed-forward layers"),
                              depth("bitseq_num_layers", "Layers", 2, "Number of LSTM or transformer layers")};
    knobs.insert(knobs.end(), own.begin(), own.end());
    return knobs;
}

Environment bitSequenceRecurrent() {
    return bitSequence(
        {"bitseq_recurrent", "Bits, LSTM", "Appends words to a bit string, with an LSTM policy"},
        sequenceModelKnobs({Option::real("bitseq_dropout", "Dropout", 0.0, 0, 0.99, "Dropout between LSTM layers")}));
}

Environment bitSequenceTransformer() {
    return bitSequence(
        {"bitseq_transformer", "Bits, transformer", "Appends words to a bit string, with a causal transformer"},
        sequenceModelKnobs(
            {Option::integer("bitseq_num_heads", "Heads", 4, 1, 1024, "Attention heads"),
             Option::toggle("efficient_attention", "Efficient attention", true,
                            "LibTorch's fused attention kernel, instead of separate products and softmax")
                 .several()}));
}

void resolveDiffusion(Values& config) {
    const std::string target = config.text("diffusion_target");
    if (target == "gmm2" || target == "gmm4" || target == "gmm8") {
        setDefault(config, "diffusion_num_components", target.back() - '0');
    }
    if (target == "many_well") setDefault(config, "diffusion_dim", 32);
    if (target.ends_with("funnel")) setDefault(config, "diffusion_dim", 10);
    setDefault(config, "diffusion_dim", 2);
    const std::int64_t dim = config.integer("diffusion_dim");
    require(target != "gmm25_prior" || dim == 2, config, "diffusion_dim", "gmm25_prior has 2 dimensions.");
    require(target != "many_well" || dim % 2 == 0, config, "diffusion_dim", "many_well needs an even number.");
    require(config.integer("diffusion_t_emb_dim") == config.integer("diffusion_s_emb_dim"), config,
            "diffusion_t_emb_dim",
            "It must equal --diffusion-s-emb-dim, which is " + config.textOr("diffusion_s_emb_dim") + ".");
    if (config.text("loss") == "db" || config.text("loss") == "subtb") {
        setDefault(config, "diffusion_logf_hidden_dim", config.integer("diffusion_hidden_dim"));
        setDefault(config, "diffusion_logf_n_hidden", config.integer("diffusion_joint_layers") + 1);
    }
}

Environment diffusion() {
    const std::vector<std::string> drawn{"gmm2", "gmm4", "gmm8"};
    const std::vector<std::string> flowLosses{"db", "subtb"};
    return {.choice = {"diffusion", "Diffusion", "A learned drift steers Brownian motion to a target density"},
            .discrete = false,
            .knobs =
                {
                    Option::choice("diffusion_target", "Target",
                                   {{"gmm2", "gmm2"},
                                    {"gmm4", "gmm4"},
                                    {"gmm8", "gmm8"},
                                    {"gmm25_prior", "gmm25_prior"},
                                    {"easy_funnel", "easy_funnel"},
                                    {"hard_funnel", "hard_funnel"},
                                    {"many_well", "many_well"}},
                                   "The density to sample"),
                    Option::integer("diffusion_num_steps", "Steps", 32, 2, kMaxSteps, "K; a trajectory has K−1 moves"),
                    Option::real("diffusion_sigma", "Noise σ", 5.0, 1e-6, 1e6, "Scale of the Brownian motion"),
                    width("diffusion_hidden_dim", "Hidden width", 64, "Width of the hidden layers"),
                    depth("diffusion_joint_layers", "Joint layers", 2, "Layers after time and state are joined"),
                    width("diffusion_harmonics_dim", "Harmonics", 64, "Frequencies that encode the time"),
                    width("diffusion_t_emb_dim", "Time embedding", 64, "Width of the time embedding"),
                    width("diffusion_s_emb_dim", "State embedding", 64, "Width of the state embedding"),
                    Option::toggle("diffusion_zero_init", "Zero drift at first", false, "Start with almost no drift"),
                    Option::integer("diffusion_dim", "Dimensions", {}, 1, kMaxDiffusionDim, "Unset: the target's own"),
                    Option::integer("diffusion_num_components", "Components", {}, 1, 128, "Unset: the target's own")
                        .when("diffusion_target", drawn),
                    Option::integer("diffusion_target_seed", "Target seed", 2, 0, 4294967295, "Draws the mixture")
                        .when("diffusion_target", drawn),
                    Option::toggle("diffusion_keep_logprobs", "Keep log-probs", true,
                                   "The loss uses the log-probabilities from sampling instead of running P_F again"),
                    Option::integer("diffusion_logf_hidden_dim", "log F width", {}, 1, kMaxWidth,
                                    "Width of log F; unset: the hidden width")
                        .when("loss", flowLosses),
                    Option::integer("diffusion_logf_n_hidden", "log F layers", {}, 1, kMaxDepth,
                                    "Hidden layers of log F; unset: one more than the joint layers")
                        .when("loss", flowLosses),
                },
            .resolve = resolveDiffusion};
}

void resolveGraphRing(Values& config) {
    require(config.integer("ring_embedding_dim") % 2 == 0, config, "ring_embedding_dim", "It must be even.");
}

Environment graphRing() {
    return {.choice = {"graph_ring", "Graph ring", "Adds directed edges to make one ring, with a GNN policy"},
            .exitsAnywhere = true,
            .knobs =
                {
                    Option::integer("ring_n_nodes", "Nodes", 4, 2, kMaxGraphNodes, "Nodes of the graph"),
                    width("ring_embedding_dim", "Embedding", 128, "Width of the node features"),
                    depth("ring_num_conv_layers", "Conv. layers", 1, "Number of graph convolutions"),
                    Option::real("ring_reward", "Ring reward", 100.0, 1e-30, 1e30, "Reward of a ring"),
                    Option::real("ring_reward_eps", "Other reward", 1e-6, 1e-30, 1e30, "Reward of any other graph"),
                },
            .resolve = resolveGraphRing};
}

}  // namespace

const std::vector<Environment>& environments() {
    static const std::vector<Environment> all{hyperGrid(),      discreteEbm(),           line(),
                                              bitSequenceMlp(), bitSequenceRecurrent(),  diffusion(),
                                              graphRing(),      bitSequenceTransformer()};
    return all;
}

const Environment* findEnvironment(std::string_view name) {
    const auto& all = environments();
    const auto found = std::ranges::find_if(all, [&](const Environment& entry) { return entry.choice.name == name; });
    return found == all.end() ? nullptr : &*found;
}

Values rewardOptions(const Values& config) {
    const Environment& environment = *findEnvironment(config.text("env"));
    Values options{{"env", environment.choice.name}};
    if (environment.rewardsFollowSeed) options.set("seed", config.integer("seed"));
    for (const Option& knob : environment.knobs) {
        if (!knob.doubledByLargeModels && config.has(knob.key)) options.set(knob.key, *config.find(knob.key));
    }
    return options;
}

}  // namespace gfnprof::config
