#pragma once

#include <QString>
#include <memory>
#include <string_view>
#include <vector>

#include "record/run.h"

namespace gfnprof::ui {

/// A ticked run as the UI thread gets it. While it is running, this is a copy without its iterations.
struct ShownRun {
    std::shared_ptr<const Run> run;
    QString label;  ///< Names only what sets it apart from the other ticked runs.
    int slot = 0;   ///< Picks its colour.
};
using ShownRuns = std::vector<ShownRun>;

/// Runs that stay as they are, and may be used on any thread.
struct RunSnapshot {
    std::vector<std::shared_ptr<const Run>> runs;

    std::vector<const Run*> pointers() const;
    std::vector<std::string> ids() const;
};

inline QString qt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}
/// For text from outside, which must neither break its line nor turn around what stands beside it.
QString oneLine(std::string_view text);
/// The same for each line of a text.
QString printableLines(const QString& text);
/// Has ▲ in front of good news and ▼ in front of bad, which tell them apart without colour.
QString withTone(const QString& text, int tone);
/// Three significant digits.
QString number(double value);
/// Qt takes a tooltip for HTML if it looks like it, so any text from outside goes through this.
QString plainToolTip(const QString& text);

/// Roles that the item models share.
enum Role : std::uint16_t {
    SortRole = Qt::UserRole,
    BarRole,  ///< From 0 to 1.
    SlotRole,
    ToneRole  ///< Is above 0 for good news, and below for bad.
};

}  // namespace gfnprof::ui
