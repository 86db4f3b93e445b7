#pragma once

#include <QString>
#include <span>
#include <string_view>
#include <vector>

#include "record/run.h"

namespace gfnprof::ui {

/// A run as pages and figures get it.
struct ShownRun {
    const Run* run = nullptr;
    QString label;  ///< Names only what sets it apart from the other runs shown.
    int slot = 0;   ///< Picks its colour and dashes.
};
using ShownRuns = std::vector<ShownRun>;

ShownRuns showInOrder(std::span<const Run* const> runs);
std::vector<const Run*> runsOf(const ShownRuns& shown);

inline QString qt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}
/// Three significant digits.
QString number(double value);
/// Qt takes a tooltip for HTML if it looks like it, so any text from outside goes through this.
QString plainToolTip(const QString& text);

/// Roles that the item models share.
enum Role : std::uint16_t {
    SortRole = Qt::UserRole,
    BarRole,  ///< From 0 to 1.
    SlotRole
};

}  // namespace gfnprof::ui
