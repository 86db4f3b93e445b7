#include "config/validity.h"

#include "config/environments.h"

namespace gfnprof::config {

std::optional<std::string> whyInvalid(std::string_view backend, std::string_view env, std::string_view loss) {
    if (backend == "torchgfn" && env == "bitseq_recurrent" && (loss == "db" || loss == "subtb"))
        return "torchgfn refuses a recurrent policy with " + std::string(loss) + ", and trains one only with tb";
    const Environment* environment = findEnvironment(env);
    if (loss != "modified_db" || environment == nullptr || environment->exitsAnywhere) return std::nullopt;
    return "modified_db needs an exit with a positive reward in every state, and " + std::string(env) +
           " exits only after a fixed number of steps";
}

std::optional<std::string> whyUnavailable(std::string_view backend, std::string_view compile, std::string_view device) {
    if (backend != "native" || compile == "eager" || device != "mps") return std::nullopt;
    return "compile mode " + std::string(compile) + " needs the CPU or a CUDA device; MPS has only eager";
}

std::optional<std::string> whySkipped(const Values& config) {
    if (auto reason = whyInvalid(config.text("backend"), config.text("env"), config.text("loss"))) return reason;
    return whyUnavailable(config.text("backend"), config.text("compile"), config.text("device"));
}

}  // namespace gfnprof::config
