#pragma once

// Private to this folder: each kind of figure, and what they share.

#include "figure/figure.h"

namespace gfnprof::figure {

/// Cases that share a panel.
struct Facet {
    struct Member {
        const compare::Case* candidate;
        Series series;
    };

    std::string title;  ///< Empty if it is the only one.
    std::vector<Member> members;
};

/// By the values of `keys`. A name has the same slot in every facet, and goes into the figure's legend.
std::vector<Facet> facetsOf(const std::vector<compare::Case>& cases, const Keys& keys, Figure& figure);
/// Adds the name to the legend if it is new.
Series seriesIn(std::vector<Series>& legend, const std::string& name);

void addSpeedups(Figure& figure, const compare::Comparison& comparison);
void addDistributions(Figure& figure, const compare::Comparison& comparison);
void addPhases(Figure& figure, const compare::Comparison& comparison);
void addOverview(Figure& figure, const compare::Comparison& comparison);
void addScaling(Figure& figure, const compare::Comparison& comparison);
void addIterations(Figure& figure, const compare::Runs& runs);
void addQuality(Figure& figure, const compare::Runs& runs);

}  // namespace gfnprof::figure
