#include "config/validity.h"

#include "config/environments.h"

namespace gfnprof::config {

std::optional<std::string> whyInvalid(std::string_view env, std::string_view loss) {
    const Environment* environment = findEnvironment(env);
    if (loss != "modified_db" || environment == nullptr || environment->exitsAnywhere) return std::nullopt;
    return "modified_db needs an exit with a positive reward in every state, and " + std::string(env) +
           " exits only after a fixed number of steps";
}

std::optional<std::string> whyUnavailable(std::string_view compile, std::string_view device) {
    if (compile == "eager" || device != "mps") return std::nullopt;
    return "compile mode " + std::string(compile) + " needs the CPU or a CUDA device; MPS has only eager";
}

std::optional<std::string> whySkipped(const Values& config) {
    if (auto reason = whyInvalid(config.text("env"), config.text("loss"))) return reason;
    return whyUnavailable(config.text("compile"), config.text("device"));
}

}  // namespace gfnprof::config
