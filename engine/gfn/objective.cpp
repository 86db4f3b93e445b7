#include "gfn/objective.h"

#include <limits>
#include <map>
#include <string>

namespace gfnprof::gfn {
namespace {

Loss lossNamed(const std::string& name) {
    const std::map<std::string, Loss> losses{{"tb", Loss::Tb},
                                             {"db", Loss::Db},
                                             {"modified_db", Loss::ModifiedDb},
                                             {"subtb", Loss::SubTb},
                                             {"log_variance", Loss::LogVariance},
                                             {"fm", Loss::FlowMatching}};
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

}  // namespace

// A case leaves out the options that have no effect on it, so their defaults must not be taken.
Objective::Objective(const Values& config)
    : loss(lossNamed(config[opt::loss])),
      weighting(weightingNamed(config.textOr(opt::subtbWeighting, "DB"))),
      lambda(config.get(opt::subtbLambda).value_or(1)),
      logRewardMin(config.get(opt::logRewardClipMin).value_or(-std::numeric_limits<double>::infinity())),
      epsilon(config.get(opt::epsilon).value_or(0)),
      gradientLimit(config.textOr(opt::gradClip) == "off" ? std::numeric_limits<double>::infinity()
                                                          : config[opt::gradClip]),
      rates{config[opt::lr], config.get(opt::lrLogf).value_or(0), config.get(opt::lrLogz).value_or(0)},
      batchSize(config[opt::batchSize]),
      replaySize(config.get(opt::replayBatchSize).value_or(0)),
      replayCapacity(replaySize > 0 ? config[opt::replayCapacity] : 0),
      seed(config[opt::seed]),
      debug(config[opt::debug]),
      simulatedCostUs(config.get(opt::envCostUs).value_or(0)) {}

}  // namespace gfnprof::gfn
