#pragma once

// What the list of runs shows in its cells and headings. Columns are those of RunListModel.

#include <QVariant>

#include "record/run.h"

namespace gfnprof::ui {

/// What a column is sorted by, for all but the speed-up, which needs other runs.
QVariant runCellKey(const Run& run, int column);
/// For `Qt::DisplayRole` or `SortRole`.
QVariant runCell(const QVariant& key, int column, int role);
QVariant runAlignment(int column);
QString describeRun(const Run& run);
QVariant runHeading(int column, int role);

}  // namespace gfnprof::ui
