#pragma once

#include <QString>
#include <memory>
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

/// Runs that stay as they are, and may be used on any thread.
struct RunSnapshot {
    std::vector<std::shared_ptr<const Run>> runs;

    std::vector<const Run*> pointers() const;
};

ShownRuns showInOrder(std::span<const Run* const> runs);
/// The newest of the repeats that share a colour and a name, in the order of the oldest.
ShownRuns newestRepeats(const ShownRuns& runs);

inline QString qt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}
/// For text from outside, which must neither break its line nor turn around what stands beside it.
QString oneLine(std::string_view text);
/// The same for each line of a text.
QString printableLines(const QString& text);
/// Three significant digits.
QString number(double value);
/// Qt takes a tooltip for HTML if it looks like it, so any text from outside goes through this.
QString plainToolTip(const QString& text);

/// Roles that the item models share.
enum Role : std::uint16_t {
    SortRole = Qt::UserRole,
    BarRole,  ///< From 0 to 1.
    SlotRole,
    SearchRole  ///< All the words by which a row can be found, in lower case.
};

}  // namespace gfnprof::ui
