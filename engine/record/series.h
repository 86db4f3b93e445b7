#pragma once

// A run's iterations, as columns.

#include <map>
#include <string>
#include <vector>

#include "record/events.h"

namespace gfnprof {

/// The times of one phase. It takes no room for the iterations without that phase.
class PhaseSeries {
public:
    explicit PhaseSeries(std::string name) : name_(std::move(name)) {}

    const std::string& name() const { return name_; }
    /// The number of iterations that have it.
    std::size_t count() const { return ms_.size(); }
    /// Iterations count from 0, and must be added in order. A time that is NaN is left out.
    void add(std::size_t iteration, double ms);
    /// Calls `visit(iteration, ms)` for each iteration that has it, in order.
    void forEach(const auto& visit) const {
        for (auto time = ms_.begin(); const Stretch& stretch : stretches_) {
            for (std::size_t iteration = stretch.first; iteration < stretch.end; ++iteration) visit(iteration, *time++);
        }
    }
    /// Has an entry for each of `iterations`, which is NaN where the phase is absent.
    std::vector<double> column(std::size_t iterations) const;

private:
    friend struct Series;

    /// Successive iterations that all have the phase.
    struct Stretch {
        std::size_t first = 0;
        std::size_t end = 0;
    };

    std::string name_;
    std::vector<Stretch> stretches_;
    std::vector<double> ms_;
};

/// The four vectors have an entry per iteration.
struct Series {
    std::vector<double> ms;
    std::vector<double> loss;
    std::vector<double> transitions;
    std::vector<double> rows;
    std::vector<PhaseSeries> phases;
    std::map<std::string, std::size_t, std::less<>> placeOfPhase;  ///< `phaseNamed` keeps this.

    std::size_t size() const { return ms.size(); }
    /// Adds the phase if it is new.
    PhaseSeries& phaseNamed(const std::string& name);
    void append(const Iteration& iteration);
    void keepFirst(std::size_t count);
    /// Makes room for the planned iterations, as growing a long series would hold up whoever shows it.
    void reserve(std::int64_t planned);
    void releaseRoom();
    /// Gives what was appended, in order.
    void forEachIteration(const std::function<void(Iteration)>& visit) const;
};

}  // namespace gfnprof
