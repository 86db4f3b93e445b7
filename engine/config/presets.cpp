#include "config/presets.h"

#include <algorithm>

namespace gfnprof::config {
namespace {

Preset compileStudy() {
    const Words debugOn{{"debug", {"on"}}};
    return {{"compile-study", "compile-study", "The matrix of torchgfn's train_with_compile.py"},
            {
                {"env", {"hypergrid", "line", "bitseq_mlp", "bitseq_recurrent", "diffusion", "graph_ring"}},
                {"loss", {"tb", "modified_db", "subtb"}},
                {"compile", {"eager", "loss", "estimators", "both"}},
                {"warmup_iters", {"5"}},
                {"n_iterations", {"50"}},
                {"threads", {"0"}},
            },
            {{"bitseq_mlp", debugOn}, {"bitseq_recurrent", debugOn}}};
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

}  // namespace

const std::vector<Preset>& presets() {
    static const std::vector<Preset> all{compileStudy(), tuning()};
    return all;
}

const Preset* findPreset(std::string_view name) {
    const auto found =
        std::ranges::find_if(presets(), [&](const Preset& preset) { return preset.choice.name == name; });
    return found == presets().end() ? nullptr : &*found;
}

}  // namespace gfnprof::config
