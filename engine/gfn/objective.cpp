#include "gfn/objective.h"

#include <limits>
#include <map>
#include <string>

namespace gfnprof::gfn {
namespace {

Loss lossNamed(const std::string& name) {
    const std::map<std::string, Loss> losses{
        {"tb", Loss::Tb}, {"db", Loss::Db}, {"modified_db", Loss::ModifiedDb}, {"subtb", Loss::SubTb}};
    return losses.at(name);
}

Weighting weightingNamed(const std::string& name) {
    const std::map<std::string, Weighting> weightings{{"geometric_within", Weighting::GeometricWithin},
                                                      {"geometric", Weighting::Geometric},
                                                      {"equal", Weighting::Equal},
                                                      {"equal_within", Weighting::EqualWithin},
                                                      {"DB", Weighting::Db},
                                                      {"ModifiedDB", Weighting::ModifiedDb},
                                                      {"TB", Weighting::Tb}};
    return weightings.at(name);
}

/// A case leaves out the options that have no effect on it.
double realOr(const Values& config, std::string_view key, double fallback) {
    return config.has(key) ? config.real(key) : fallback;
}

}  // namespace

Objective::Objective(const Values& config)
    : loss(lossNamed(config.text("loss"))),
      weighting(weightingNamed(config.textOr("subtb_weighting", "DB"))),
      lambda(realOr(config, "subtb_lambda", 1)),
      logRewardMin(realOr(config, "log_reward_clip_min", -std::numeric_limits<double>::infinity())),
      epsilon(realOr(config, "epsilon", 0)),
      gradientLimit(config.real("grad_clip")),
      rates{config.real("lr"), realOr(config, "lr_logf", 0), realOr(config, "lr_logz", 0)},
      batchSize(config.integer("batch_size")),
      seed(config.integer("seed")),
      debug(config.flag("debug")),
      simulatedCostUs(realOr(config, "env_cost_us", 0)) {}

}  // namespace gfnprof::gfn
