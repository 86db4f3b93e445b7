#include "config/presets.h"

#include <algorithm>

namespace gfnprof::config {
namespace {

Preset compileStudy() {
    return {{"compile-study", "compile-study", "The matrix of torchgfn's train_with_compile.py"},
            {
                {"env", {"hypergrid", "line", "bitseq_mlp", "bitseq_recurrent", "diffusion", "graph_ring"}},
                {"loss", {"tb", "modified_db", "subtb"}},
                {"compile", {"eager", "loss", "estimators", "both"}},
                {"warmup_iters", {"5"}},
                {"n_iterations", {"50"}},
                {"threads", {"0"}},
            },
            {{{"env", {"bitseq_mlp", "bitseq_recurrent"}}, {{"debug", {"on"}}}}},
            "Debug is on for Bits, MLP and Bits, LSTM, as in the study."};
}

Preset tuning() {
    return {{"tuning", "tuning", "The matrix of torchgfn's performance_tuning.py"},
            {
                {"env", {"hypergrid", "diffusion", "discrete_ebm"}},
                {"loss", {"tb", "subtb", "db"}},
                {"compile", {"eager", "step"}},
                {"debug", {"off", "on"}},
                {"device", {"cpu"}},
                {"epsilon", {"0"}},
                {"subtb_weighting", {"ModifiedDB"}},
                {"n_hidden", {"2"}},
                {"hypergrid_shared_trunk", {"off"}},
                {"diffusion_keep_logprobs", {"off"}},
                {"diffusion_logf_hidden_dim", {"256"}},
                {"diffusion_logf_n_hidden", {"2"}},
            }};
}

Preset libraries() {
    return {
        {"libraries", "libraries", "native, torchgfn and gfnx on the seven scenarios of torchgfn's benchmark"},
        {
            {"backend", {"native", "torchgfn", "gfnx"}},
            {"env", {"hypergrid", "ising", "bitseq_any_order"}},
            {"compile", {"eager", "step"}},
            {"device", {"cpu"}},
            {"n_iterations", {"100"}},
            {"epsilon", {"0"}},
            {"grad_clip", {"off"}},
            {"n_hidden", {"2"}},
            {"hypergrid_ndim", {"2", "4"}},
            {"hypergrid_height", {"8", "16", "32"}},
            {"ising_size", {"6", "10"}},
            {"bitseq_seq_size", {"8"}},
            {"bitseq_word_size", {"1", "2"}},
            {"bitseq_n_modes", {"2", "4"}},
        },
        {
            {{"backend", {"native", "gfnx"}}, {{"compile", {"step"}}}},
            {{"backend", {"torchgfn"}}, {{"compile", {"eager"}}}},
            {{"hypergrid_ndim", {"2"}}, {{"hypergrid_height", {"8"}}}},
            {{"hypergrid_ndim", {"4"}}, {{"hypergrid_height", {"16", "32"}}}},
            {{"bitseq_word_size", {"1"}}, {{"bitseq_n_modes", {"2"}}}},
            {{"bitseq_word_size", {"2"}}, {{"bitseq_n_modes", {"4"}}}},
        },
        "Unless you change those fields, torchgfn runs eager and the others step, the grids are 2×8, 4×16 and 4×32, "
        "and words of 1 and 2 bits have 2 and 4 modes."};
}

}  // namespace

const std::vector<Preset>& presets() {
    static const std::vector<Preset> all{compileStudy(), tuning(), libraries()};
    return all;
}

const Preset* findPreset(std::string_view name) {
    const auto found =
        std::ranges::find_if(presets(), [&](const Preset& preset) { return preset.choice.name == name; });
    return found == presets().end() ? nullptr : &*found;
}

}  // namespace gfnprof::config
