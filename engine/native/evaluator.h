#pragma once

#include <optional>
#include "config/request.h"
#include "native/session.h"

namespace gfnprof::native {

/// Measures what has been learned, between iterations. It draws on a random stream of its own.
class Evaluator {
public:
    Evaluator(const config::Case& toRun, Session& session, EventSink sink);

    /// After this many iterations.
    bool isDue(std::int64_t done) const { return done % period_ == 0 || done % samplePeriod_ == 0; }
    /// Also samples if that is due. The iterations so far took `seconds`.
    void evaluate(std::int64_t done, double seconds) { evaluate(done, seconds, done % samplePeriod_ == 0); }
    /// Evaluates and samples, unless that was just done. After a stop, it does so only if that is quick.
    void finish(std::int64_t done, double seconds, bool stopped);

private:
    /// Of each terminal state, where they can be enumerated.
    struct Target {
        at::Tensor probability;
        at::Tensor chartCell;
        double logZ = 0;
    };

    static Target targetOf(const config::Case& toRun, const gfn::Model& model, const EventSink& sink);
    void evaluate(std::int64_t done, double seconds, bool withSamples);

    Session* session_;
    EventSink sink_;
    std::int64_t period_;
    std::int64_t samplePeriod_;
    std::int64_t sampleCount_;
    std::int64_t chunk_;
    config::Case case_;
    std::optional<Target> target_;
    std::int64_t evaluatedAt_ = -1;
    std::int64_t sampledAt_ = -1;
    double lastSeconds_ = 0;
};

}  // namespace gfnprof::native
