#include <numbers>

#include "gfn/envs/spins.h"

namespace gfnprof::gfn {
namespace {

/// The target's histogram takes matrices of 2^L × 2^L.
constexpr std::int64_t kLargestChartedSize = 6;

/// Spins on an L×L torus, row by row.
class Ising : public SpinWorkload {
public:
    Ising(const Values& config, at::Device device)
        : SpinWorkload(config[opt::isingSize] * config[opt::isingSize], device),
          size_(config[opt::isingSize]),
          bond_(2 * config[opt::isingCoupling]),
          trunk_(blocks(config[opt::nHidden], {config[opt::hiddenDim]})) {}

    std::vector<NetworkSpec> networks(bool withLogF) const override {
        return withSharedTrunk({spins(), 0, trunk_}, withLogF);
    }

    /// 2·coupling·Σ z_i z_j over the edges, with z = 2x − 1.
    at::Tensor logReward(const at::Tensor& states) const override {
        const at::Tensor z = (2 * states - 1).unflatten(1, {size_, size_});
        return bond_ * (z * (z.roll(1, 1) + z.roll(1, 2))).sum({1, 2});
    }

    double logZ() const override;

    Pictures pictures() const override {
        Pictures all = picturesByOnes([this] { return massByOnes(); });
        all.drawing = {"lattice", "", "", size_};
        return all;
    }

private:
    std::vector<double> massByOnes() const;

    std::int64_t size_;
    double bond_;
    std::vector<Block> trunk_;
};

/// Kaufman's solution for a finite torus (Physical Review 76, 1232): Z = ½·(2 sinh 2K)^(L²/2) times the sum of four
/// products, those of 2 cosh(Lγ_k/2) and of 2 sinh(Lγ_k/2) over the odd and over the even k < 2L.
double Ising::logZ() const {
    const auto side = static_cast<double>(size_);
    // Flipping every other spin turns the sign of the bond, but only a lattice of even size has such a pattern.
    if (bond_ < 0 && size_ % 2 == 1) return kUnknown;
    const double bond = std::abs(bond_);
    if (bond < 1e-9) return side * side * std::numbers::ln2;

    const at::Tensor angles = at::arange(2 * size_, at::kDouble) * (std::numbers::pi / side);
    const at::Tensor gamma = ((std::cosh(2 * bond) / std::tanh(2 * bond)) - angles.cos()).acosh();
    gamma[0] = (2 * bond) + std::log(std::tanh(bond));
    const at::Tensor x = (gamma * (side / 2)).view({size_, 2});
    const at::Tensor logProducts = at::logaddexp(x, -x).sum(0) + x.tanh().prod(0).log1p();
    return (side * side / 2 * std::log(2 * std::sinh(2 * bond))) - std::numbers::ln2 +
           logProducts.logsumexp(0).item<double>();
}

/// With a weight ω on each spin that is 1, Z is the trace of the L-th power of the matrix that joins a row to the next.
/// That is a polynomial in ω, whose coefficients are the masses, and the roots of unity give them by Fourier's
/// transform.
std::vector<double> Ising::massByOnes() const {
    if (size_ > kLargestChartedSize) return {};
    const at::Tensor bits =
        (at::arange(std::exp2(size_), at::kDouble).unsqueeze(1) / at::arange(size_).exp2()).floor().remainder(2);
    const at::Tensor z = 2 * bits - 1;
    const at::Tensor logWeights = bond_ * (z.mm(z.t()) + (z * z.roll(1, 1)).sum(1));
    const at::Tensor ones = at::arange(spins() + 1, at::kDouble);
    const at::Tensor angles = ones * (2 * std::numbers::pi / static_cast<double>(spins() + 1));
    const c10::Scalar i = c10::complex<double>(0, 1);
    const at::Tensor transfer = (logWeights - logWeights.max() + angles.view({-1, 1, 1}) * bits.sum(1) * i).exp();
    const at::Tensor traces = at::linalg_matrix_power(transfer, size_).diagonal(0, 1, 2).sum(1);
    const at::Tensor mass = at::real((-at::outer(ones, angles) * i).exp().mv(traces)).clamp_min(0);
    // A strong negative bond on a lattice of odd size leaves nothing but underflow.
    return mass.sum().item<double>() > 1e-280 ? toVector(mass / mass.sum()) : std::vector<double>();
}

}  // namespace

template <>
std::unique_ptr<Workload> makeWorkload<config::Rules::Ising>(const Values& config, at::Device device) {
    return std::make_unique<Ising>(config, device);
}

}  // namespace gfnprof::gfn
