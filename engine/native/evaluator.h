#pragma once

#include <optional>
#include "config/request.h"
#include "gfn/model.h"
#include "record/events.h"

namespace gfnprof::native {

/// Measures what has been learned, between iterations. It draws on a random stream of its own.
class Evaluator {
public:
    Evaluator(config::Case toRun, EventSink sink) : case_(std::move(toRun)), sink_(std::move(sink)) {}

    /// Reports an `Evaluation` after `done` iterations, which took `seconds`, and then any `Samples`.
    void evaluate(gfn::Model& model, std::int64_t done, double seconds, bool withSamples);

private:
    /// The tensors have an entry for each terminal state.
    struct Target {
        at::Tensor probability;
        at::Tensor chartCell;
        double logZ = 0;
    };

    Target targetOf(const gfn::Model& model) const;

    config::Case case_;
    EventSink sink_;
    std::optional<Target> target_;
};

}  // namespace gfnprof::native
