#pragma once

#include <vector>

#include "gfn/model.h"

namespace gfnprof::workers {

/// With states it asks for P_F's outputs, and without for log Z. All tensors are on the CPU.
struct Request {
    gfn::Inputs inputs;
};

struct Answer {
    gfn::Outputs outputs;
    double logZ = 0;
};

/// Answers workers from the real model, on the one thread that ever touches it.
class Proxy {
public:
    explicit Proxy(gfn::Model& model);
    std::vector<Answer> serve(const std::vector<Request>& batch);

private:
    gfn::Outputs forward(const std::vector<const gfn::Inputs*>& requests);
    at::Tensor toDevice(const at::Tensor& tensor) const;
    at::Tensor toHost(const at::Tensor& tensor) const;

    gfn::Model* model_;
    bool pinned_;
    /// A product's rounding depends on its shape. This gives each trajectory the same row of a full batch every time.
    bool fixedRows_;
};

}  // namespace gfnprof::workers
