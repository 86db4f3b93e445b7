#pragma once

// Private to this folder: each kind of figure, and what they share.

#include "figure/figure.h"

namespace gfnprof::figure {

/// Gives the facets that are in view, with only the runs that `hasData` accepts, and counts them all in the figure.
std::vector<Facet> facetsInView(Figure& figure, std::vector<Facet> facets,
                                const std::function<bool(const Run&)>& hasData);
/// Cuts a panel down to the rows that are in view, and says so in the figure's key.
void keepRowsInView(Figure& figure, Panel& panel);
/// Adds the series to the legend if its name is new there.
void addToLegend(Figure& figure, const Series& series);

/// A line for each case of the facet, of its time or its loss.
Panel curvePanel(const Facet& facet, const Request& request, bool showsLoss);

void addIterations(Figure& figure, const Facets& facets);
void addQuality(Figure& figure, const Facets& facets);
void addScaling(Figure& figure, const compare::Comparison& comparison);
void addSpeedups(Figure& figure, Facets& facets, const compare::Comparison& comparison);
void addReasons(Figure& figure, const Facets& facets, const compare::Comparison& comparison);
void addDistributions(Figure& figure, const Facets& facets, const compare::Comparison& comparison);
void addPhases(Figure& figure, const Facets& facets, const compare::Comparison& comparison);
void addOverview(Figure& figure, const Facets& facets, const compare::Comparison& comparison);
void addOperators(Figure& figure, const Facets& facets);

}  // namespace gfnprof::figure
