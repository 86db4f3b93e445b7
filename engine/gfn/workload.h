#pragma once

#include <ATen/core/Tensor.h>

#include <limits>
#include <memory>
#include <vector>

#include "config/environments.h"
#include "gfn/architecture.h"
#include "gfn/pictures.h"

namespace gfnprof::gfn {

inline constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

struct Shape {
    std::int64_t stateSize = 0;
    std::int64_t maxSteps = 0;  ///< The most actions in a trajectory, exit included.
    /// The loss uses the log-probabilities from sampling, instead of running P_F again.
    bool keepsLogProbs = false;
    std::int64_t maxParents = 1;  ///< Of a state. Only flow matching reads it.
};

/// An environment with the form of its policies and its networks. Tensors have one row per state, and no function
/// reads a value back from the device.
class Workload {
public:
    virtual ~Workload() = default;

    virtual Shape shape() const = 0;
    /// The first is P_F's.
    virtual std::vector<NetworkSpec> networks(bool withLogF) const = 0;

    virtual at::Tensor initialStates(std::int64_t count) const = 0;
    virtual at::Tensor isExit(const at::Tensor& states, const at::Tensor& actions) const = 0;
    virtual at::Tensor isLegal(const at::Tensor& states, const at::Tensor& actions) const = 0;
    /// The children. A row that exits may become anything.
    virtual at::Tensor step(const at::Tensor& states, const at::Tensor& actions) const = 0;
    /// The parents, given the forward actions that led from them.
    virtual at::Tensor undo(const at::Tensor& children, const at::Tensor& actions) const = 0;
    virtual at::Tensor logReward(const at::Tensor& states) const = 0;

    /// How many standard normals an action takes. With none, it takes one uniform draw.
    virtual std::int64_t normalDraws() const = 0;
    virtual at::Tensor sampleActions(const at::Tensor& states, const at::Tensor& output, const at::Tensor& noise,
                                     double epsilon) const = 0;
    virtual at::Tensor logPf(const at::Tensor& states, const at::Tensor& output, const at::Tensor& actions) const = 0;
    /// `output` is undefined where P_B has no network.
    virtual at::Tensor logPb(const at::Tensor& children, const at::Tensor& output, const at::Tensor& actions) const = 0;

    /// In closed form, or `kUnknown`.
    virtual double logZ() const = 0;
    virtual Pictures pictures() const = 0;
};

/// Each file of gfn/envs defines this for its own rules.
template <config::Rules Name>
std::unique_ptr<Workload> makeWorkload(const Values& config, at::Device device);
std::unique_ptr<Workload> makeWorkload(const Values& config, at::Device device);

/// 0, 1, ..., count − 1.
std::vector<double> wholeNumbers(std::int64_t count);
/// A tensor's numbers in row-major order.
std::vector<double> toVector(const at::Tensor& tensor);
/// The logarithms of (n choose 0), ..., (n choose n), in double precision on the CPU.
at::Tensor logBinomials(std::int64_t n);

}  // namespace gfnprof::gfn
