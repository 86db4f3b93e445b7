#include "report/occasional_work.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "base/text.h"
#include "report/code_report.h"

namespace gfnprof::report {
namespace {

/// Fewer samples than this could have fallen anywhere.
constexpr std::int64_t kLeastSamples = 3;
constexpr double kSlowIterationFactor = 1.5;
/// Work that is not periodic, or that every iteration has some of, is named only from this share of all time on.
constexpr double kLeastShare = 0.1;

using Sightings = std::vector<const SlowWork*>;
using Site = std::tuple<std::string, std::int64_t, std::string>;

Site siteOf(const SlowWork& work) {
    return {work.file, work.line, work.function};
}

/// Gives what an iteration takes beyond the median, or NaN if it was not timed.
double extraMsAt(const Run& run, std::int64_t number) {
    const std::int64_t index = run.entryOf(number).value_or(-1) - std::ssize(run.warmup.ms);
    return index < 0 ? kNaN : run.timed.ms[index] - run.summary.medianMs;
}

/// Gives the extra times of the timed iterations that are a whole number of periods from one, if nearly all are slow.
/// One that other work has slowed more, such as validation on top of logging, counts with the mean of the rest.
std::vector<double> extrasInStep(const Run& run, const SlowWork& anchor, std::int64_t period) {
    std::set<std::int64_t> ofOtherWork;
    std::int64_t lastExamined = 0;
    for (const SlowWork& work : run.slowWork) {
        if (siteOf(work) != siteOf(anchor) && work.ms > anchor.ms) ofOtherWork.insert(work.iteration);
        lastExamined = std::max(lastExamined, work.iteration);
    }
    std::vector<double> all;
    std::vector<double> own;
    for (std::int64_t number = anchor.iteration % period; number <= run.iterationsMade(); number += period) {
        const double extra = extraMsAt(run, number);
        if (std::isnan(extra)) continue;
        all.push_back(extra);
        if (number <= lastExamined && !ofOtherWork.contains(number)) own.push_back(extra);
    }
    if (own.empty() || !(stats::quantile(all, 0.1) > (kSlowIterationFactor - 1) * run.summary.medianMs)) return {};
    own.resize(all.size(), stats::mean(own));
    return own;
}

/// Says whether a period also takes in iterations that only lighter work has slowed, as logging does between
/// validations.
bool takesInOtherWork(const Run& run, const Sightings& sightings, std::int64_t anchor, std::int64_t period) {
    std::vector<double> extras;
    for (const SlowWork* sighting : sightings) extras.push_back(sighting->extraMs);
    // Where it is the largest part, the rest makes at most half.
    const double least = 0.6 * stats::quantile(extras, 0.5);
    const auto without = std::ranges::count_if(run.slowWork, [&](const SlowWork& work) {
        return (work.iteration - anchor) % period == 0 && siteOf(work) != siteOf(*sightings.front()) && !work.isUsual &&
               work.extraMs < least;
    });
    return 4 * without > std::ssize(sightings);
}

/// Tries the gaps between sightings and their divisors, since a short piece of work is not sampled each time.
std::pair<std::int64_t, std::vector<double>> periodOf(const Run& run, const Sightings& sightings) {
    const SlowWork& longest = **std::ranges::max_element(sightings, {}, &SlowWork::ms);
    const std::int64_t anchor = longest.iteration;
    std::set<std::int64_t> periods;
    for (const SlowWork* sighting : sightings) {
        const std::int64_t gap = std::abs(sighting->iteration - anchor);
        for (std::int64_t divisor = 1; divisor <= 20; ++divisor) periods.insert(gap % divisor == 0 ? gap / divisor : 0);
    }
    for (const std::int64_t period : periods) {
        if (period < 2) continue;
        const auto inStep = std::ranges::count_if(
            sightings, [&](const SlowWork* sighting) { return (sighting->iteration - anchor) % period == 0; });
        // A busy machine slows the usual code at any two iterations, but no other code.
        if (inStep < (sightings.front()->isUsual ? 3 : 2) || 2 * inStep <= std::ssize(sightings)) continue;
        if (takesInOtherWork(run, sightings, anchor, period)) continue;
        const std::vector<double> extras = extrasInStep(run, longest, period);
        if (!extras.empty()) return {period, extras};
    }
    return {};
}

std::optional<OccasionalWork> workOf(const Run& run, const Sightings& sightings) {
    double ms = 0;
    double extraMs = 0;
    std::int64_t samples = 0;
    for (const SlowWork* sighting : sightings) {
        ms += sighting->ms;
        extraMs += sighting->extraMs;
        samples += sighting->samples;
    }
    if (samples < kLeastSamples || !(ms > extraMs / 3)) return std::nullopt;
    auto [period, extras] = periodOf(run, sightings);
    for (const SlowWork* sighting : period == 0 ? sightings : Sightings()) {
        if (const double extra = extraMsAt(run, sighting->iteration); extra > 0) extras.push_back(extra);
    }
    const double share = stats::sum(extras) / 1000 / run.summary.elapsedS;
    if (extras.empty() || (period == 0 && share < kLeastShare)) return std::nullopt;
    const SlowWork& site = *sightings.front();
    return OccasionalWork{std::string(ms > 0.8 * extraMs ? "" : "the largest part ") +
                              (site.function.empty() ? "" : "in " + functionName(site.function) + " ") + "at " +
                              placeOf(site.file, site.line),
                          period, std::ssize(extras), stats::mean(extras), share};
}

std::string ordinal(std::int64_t number) {
    constexpr std::array endings{"th", "st", "nd", "rd"};
    const bool isTh = number % 10 > 3 || number % 100 / 10 == 1;
    return text::grouped(number) + endings.at(isTh ? 0 : number % 10);
}

}  // namespace

std::vector<OccasionalWork> occasionalWork(const Run& run) {
    std::map<Site, Sightings> bySite;
    for (const SlowWork& work : run.slowWork) {
        if (work.iteration > 0) bySite[siteOf(work)].push_back(&work);
    }
    std::vector<OccasionalWork> found;
    for (const auto& [site, sightings] : bySite) {
        if (auto work = workOf(run, sightings)) found.push_back(std::move(*work));
    }
    std::ranges::stable_sort(found, std::greater(), &OccasionalWork::share);
    found.resize(std::min<std::size_t>(found.size(), 3));
    return found;
}

std::vector<std::string> describeOccasionalWork(const Run& run) {
    std::vector<std::string> sentences;
    for (const OccasionalWork& work : occasionalWork(run)) {
        std::string which = "Every " + ordinal(work.period) + " iteration takes ";
        if (work.period == 0)
            which = text::counted(work.count, "timed iteration") + (work.count == 1 ? " takes " : " each take ");
        sentences.push_back(which + text::duration(work.extraMs / 1000) + " more, " + work.where + ". That is " +
                            text::fixed(100 * work.share, 0) + "% of the time, and the median leaves it out.");
    }
    return sentences;
}

}  // namespace gfnprof::report
