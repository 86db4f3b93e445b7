#pragma once

#include <random>
#include <string>
#include <vector>

#include "support/cases.h"

namespace gfnprof::test {

/// "env=... loss=..." for each valid pair that has all compile modes.
inline std::vector<std::string> validPairs() {
    std::vector<std::string> pairs;
    for (const config::Case& each : runnableCases("env=all loss=all compile=step"))
        pairs.push_back("env=" + each.config[opt::env] + " loss=" + each.config[opt::loss]);
    return pairs;
}

/// Small, awkward values for every knob of every environment.
inline std::string randomSizes(unsigned seed) {
    std::mt19937 random(seed);
    const auto between = [&](unsigned low, unsigned high) {
        return low + static_cast<unsigned>(random() % (high - low + 1));
    };
    std::string options;
    const auto set = [&](const char* key, unsigned value) {
        options += " " + std::string(key) + "=" + std::to_string(value);
    };
    const auto pick = [&](const char* key, const std::vector<std::string>& values) {
        options += " " + std::string(key) + "=" + values[random() % values.size()];
    };
    set("seed", seed);
    set("batch_size", between(1, 40));
    for (const char* width :
         {"hidden_dim", "line_hidden_dim", "bitseq_mlp_hidden_dim", "bitseq_embedding_dim", "bitseq_hidden_size",
          "diffusion_hidden_dim", "diffusion_harmonics_dim", "diffusion_logf_hidden_dim"}) {
        set(width, between(3, 70));
    }
    for (const char* count : {"n_hidden", "line_n_hidden", "bitseq_mlp_n_hidden", "bitseq_num_layers",
                              "diffusion_joint_layers", "ring_num_conv_layers", "hypergrid_ndim", "bitseq_n_modes"}) {
        set(count, between(1, 3));
    }
    for (const char* size : {"hypergrid_height", "diffusion_num_steps"}) set(size, between(2, 7));
    for (const char* size : {"ebm_ndim", "line_n_steps"}) set(size, between(1, 6));
    const unsigned word = between(1, 3);
    const unsigned embedding = between(1, 40);
    set("bitseq_word_size", word);
    set("bitseq_seq_size", word * between(1, 3));
    set("diffusion_t_emb_dim", embedding);
    set("diffusion_s_emb_dim", embedding);
    set("diffusion_dim", 2 * between(1, 10));
    set("ring_n_nodes", between(2, 4));
    set("ring_embedding_dim", 2 * between(4, 25));
    pick("diffusion_target", {"gmm2", "gmm8", "hard_funnel", "many_well"});
    pick("diffusion_sigma", {"0.5", "1"});
    pick("bitseq_dropout", {"0", "0.3"});
    pick("epsilon", {"0", "0.05", "0.7"});
    pick("subtb_weighting", {"geometric_within", "geometric", "equal", "equal_within", "DB", "ModifiedDB", "TB"});
    for (const char* toggle : {"hypergrid_shared_trunk", "diffusion_keep_logprobs", "debug"})
        pick(toggle, {"on", "off"});
    set("bitseq_num_heads", 1);
    set("ising_size", 3);
    pick("ising_coupling", {"0.44", "0.1", "-0.3"});
    pick("grad_clip", {"1", "1", "off"});
    set("replay_capacity", between(0, 2) == 0 ? between(1, 70) : 0);
    set("replay_batch_size", between(1, 50));
    return options;
}

}  // namespace gfnprof::test
