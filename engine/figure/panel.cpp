#include "figure/panel.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace gfnprof::figure {
namespace {

/// Lines whose levels are further apart than this need a logarithmic axis.
constexpr double kWidestLinearRange = 12;

/// The least and the greatest value that an axis must show.
class Extent {
public:
    void add(std::initializer_list<double> values) {
        for (const double value : values) {
            if (!std::isfinite(value)) continue;
            low_ = std::fmin(low_, value);
            high_ = std::fmax(high_, value);
            if (value > 0) leastPositive_ = std::fmin(leastPositive_, value);
        }
    }
    double span() const { return high_ / leastPositive_; }

    /// A linear axis holds zero.
    void fit(Axis& axis) const {
        if (!std::isnan(axis.high)) return;
        if (axis.isLogarithmic) {
            const double margin = std::max(1.15, std::pow(span(), 0.05));
            axis.low = std::isnan(leastPositive_) ? 0.5 : leastPositive_ / margin;
            axis.high = std::isnan(leastPositive_) ? 2 : high_ * margin;
        } else {
            axis.low = 1.04 * std::fmin(0, low_);
            axis.high = high_ > 0 ? 1.04 * high_ : static_cast<double>(!(low_ < 0));
        }
    }

private:
    double low_ = kNaN;
    double high_ = kNaN;
    double leastPositive_ = kNaN;
};

void addBars(const Panel& panel, Extent& across) {
    across.add({panel.reference});
    // A wide interval must not squeeze all the values together.
    const auto addInterval = [&](double value, double low, double high) {
        across.add({value, low < value / 3 ? value / 3 : low, high > 3 * value ? 3 * value : high});
    };
    for (const Bar& bar : panel.bars) {
        for (const Bar::Dot& dot : bar.dots) addInterval(dot.value.value, dot.value.low, dot.value.high);
        for (const Bar::Part& part : bar.parts) across.add({part.from, part.to});
        if (!std::isnan(bar.mark)) {
            across.add({bar.mark, bar.low, bar.high});
        } else if (!bar.parts.empty()) {
            addInterval(bar.parts.back().to, bar.low, bar.high);
        }
    }
}

void addLines(const Panel& panel, Extent& across, Extent& up) {
    up.add({panel.reference});
    for (const Line& line : panel.lines) {
        // Compiling takes a thousand times as long as an iteration, and would flatten all the rest.
        const auto isMarked = [&](double x) { return std::ranges::count(line.marks, x, &Line::Mark::x) > 0; };
        for (const auto& [x, y] : line.points) {
            across.add({x});
            if (!isMarked(x)) up.add({y.value, std::max(y.low, y.value / 3), std::min(y.high, 3 * y.value)});
        }
        for (std::size_t index = 0; index < line.faint.x.size(); ++index) {
            if (!isMarked(line.faint.x[index])) up.add({line.faint.y[index]});
        }
    }
}

}  // namespace

void fitAxes(Panel& panel) {
    Extent across;
    Extent up;
    if (panel.bars.empty()) {
        addLines(panel, across, up);
    } else {
        addBars(panel, across);
    }
    across.fit(panel.x);
    up.fit(panel.y);
}

void shareAxes(std::vector<Panel>& panels, bool mayTurnLogarithmic) {
    Extent across;
    std::map<std::string, Extent> up;
    Extent levels;
    for (const Panel& panel : panels) {
        addLines(panel, across, up[panel.y.label]);
        for (const Line& line : panel.lines) levels.add({line.points.empty() ? kNaN : line.points.back().y.value});
    }
    for (Panel& panel : panels) {
        panel.y.isLogarithmic = panel.y.isLogarithmic || (mayTurnLogarithmic && levels.span() > kWidestLinearRange);
        across.fit(panel.x);
        up[panel.y.label].fit(panel.y);
    }
}

}  // namespace gfnprof::figure
