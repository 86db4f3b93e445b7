#include "config/validity.h"

#include "config/environments.h"

namespace gfnprof::config {

std::optional<std::string> whyInvalid(const Values& config) {
    const std::string env = config.textOr(opt::env);
    const std::string loss = config.textOr(opt::loss);
    if (config.textOr(opt::backend) == "torchgfn" && env == "bitseq_recurrent" && (loss == "db" || loss == "subtb"))
        return "torchgfn refuses a recurrent policy with " + loss + ", and trains one only with tb";
    const Environment* environment = findEnvironment(env);
    if (loss != "modified_db" || environment == nullptr || environment->exitsAnywhere) return std::nullopt;
    return "modified_db needs an exit with a positive reward in every state, and " + env +
           " exits only after a fixed number of steps";
}

std::optional<std::string> whyUnavailable(const Values& config) {
    const std::string compile = config.textOr(opt::compile, "eager");
    if (config.textOr(opt::backend) != "native" || compile == "eager") return std::nullopt;
    const std::string mode = "compile mode " + compile;
    if (config.textOr(opt::device) == "mps") return mode + " needs the CPU or a CUDA device; MPS has only eager";
    if (compile == "loss") return std::nullopt;
    if (config.textOr(opt::env) == "bitseq_transformer")
        return mode + " has no fused transformer; bitseq_transformer runs in modes eager and loss";
    if (config.textOr(opt::rolloutWorkers, "0") == "0") return std::nullopt;
    if (compile == "step")
        return mode + " cannot use rollout workers, since it samples inside its own kernels; use --rollout-workers 0";
    if (config.textOr(opt::env) != "bitseq_recurrent") return std::nullopt;
    return mode + " cannot use rollout workers with an LSTM, whose state stays inside the compiled network";
}

std::optional<std::string> whySkipped(const Values& config) {
    if (auto reason = whyInvalid(config)) return reason;
    if (config.textOr(opt::backend) != "torchgfn") return whyUnavailable(config);
    if (config.textOr(opt::env) == "bitseq_transformer") return "only the native backend has bitseq_transformer";
    if (config.textOr(opt::rolloutWorkers, "0") != "0") return "only the native backend can use rollout workers";
    if (config.textOr(opt::envCostUs, "0") != "0") return "only the native backend can simulate an environment's cost";
    return std::nullopt;
}

}  // namespace gfnprof::config
