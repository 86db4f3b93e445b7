#include "record/series.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace gfnprof {
namespace {

/// Only so many phases get room for all planned iterations. Later ones may well be in few.
constexpr std::size_t kReservedPhases = 8;

}  // namespace

void PhaseSeries::add(std::size_t iteration, double ms) {
    if (std::isnan(ms)) return;
    if (!stretches_.empty() && stretches_.back().end > iteration) {
        ms_.back() += ms;
        return;
    }
    if (stretches_.empty() || stretches_.back().end < iteration) stretches_.push_back({iteration, iteration});
    ++stretches_.back().end;
    ms_.push_back(ms);
}

std::vector<double> PhaseSeries::column(std::size_t iterations) const {
    std::vector<double> all(iterations, kNaN);
    forEach([&](std::size_t iteration, double ms) { all.at(iteration) = ms; });
    return all;
}

PhaseSeries& Series::phaseNamed(const std::string& name) {
    const auto [place, isNew] = placeOfPhase.try_emplace(name, phases.size());
    if (isNew) phases.emplace_back(name).ms_.reserve(place->second < kReservedPhases ? ms.capacity() : 0);
    return phases[place->second];
}

void Series::append(const Iteration& iteration) {
    for (std::size_t place = 0; const PhaseTime& time : iteration.phases) {
        // Most iterations have the phases of the first, in its order.
        const bool isInPlace = place < phases.size() && phases[place].name() == time.name;
        if (!std::isnan(time.ms)) (isInPlace ? phases[place] : phaseNamed(time.name)).add(size(), time.ms);
        ++place;
    }
    ms.push_back(iteration.ms);
    loss.push_back(iteration.loss);
    transitions.push_back(iteration.transitions);
    rows.push_back(iteration.rows);
}

void Series::keepFirst(std::size_t count) {
    if (count >= size()) return;
    for (auto* column : {&ms, &loss, &transitions, &rows}) column->resize(count);
    for (PhaseSeries& phase : phases) {
        std::erase_if(phase.stretches_,
                      [count](const PhaseSeries::Stretch& stretch) { return stretch.first >= count; });
        std::size_t kept = 0;
        for (PhaseSeries::Stretch& stretch : phase.stretches_) {
            stretch.end = std::min(stretch.end, count);
            kept += stretch.end - stretch.first;
        }
        phase.ms_.resize(kept);
    }
}

void Series::reserve(std::int64_t planned) {
    const auto count = static_cast<std::size_t>(std::clamp<std::int64_t>(planned, 0, 4'000'000));
    for (auto* column : {&ms, &loss, &transitions, &rows}) column->reserve(count);
}

void Series::releaseRoom() {
    for (auto* column : {&ms, &loss, &transitions, &rows}) column->shrink_to_fit();
    for (PhaseSeries& phase : phases) phase.ms_.shrink_to_fit();
}

void Series::forEachIteration(const std::function<void(Iteration)>& visit) const {
    // Each stretch as its first iteration, its phase and its end.
    std::vector<std::tuple<std::size_t, std::size_t, std::size_t>> stretches;
    for (std::size_t phase = 0; phase < phases.size(); ++phase) {
        for (const auto& [first, end] : phases[phase].stretches_) stretches.emplace_back(first, phase, end);
    }
    std::ranges::sort(stretches, std::greater());
    std::map<std::size_t, std::size_t> endOfOpenPhase;
    std::vector<std::size_t> given(phases.size());
    for (std::size_t index = 0; index < size(); ++index) {
        std::erase_if(endOfOpenPhase, [index](const auto& open) { return open.second == index; });
        for (; !stretches.empty() && std::get<0>(stretches.back()) == index; stretches.pop_back())
            endOfOpenPhase[std::get<1>(stretches.back())] = std::get<2>(stretches.back());
        Iteration iteration{false, ms[index], loss[index], transitions[index], rows[index]};
        for (const auto& [phase, end] : endOfOpenPhase)
            iteration.phases.push_back({phases[phase].name_, phases[phase].ms_[given[phase]++]});
        visit(std::move(iteration));
    }
}

}  // namespace gfnprof
