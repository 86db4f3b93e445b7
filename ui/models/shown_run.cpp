#include "models/shown_run.h"

#include <algorithm>

#include "config/text.h"
#include "record/labels.h"

namespace gfnprof::ui {

ShownRuns showInOrder(std::span<const Run* const> runs) {
    ShownRuns shown;
    for (const std::string& label : distinguishingLabels(runs)) {
        shown.push_back({runs[shown.size()], qt(label), static_cast<int>(shown.size())});
    }
    return shown;
}

std::vector<const Run*> runsOf(const ShownRuns& shown) {
    std::vector<const Run*> runs(shown.size());
    std::ranges::transform(shown, runs.begin(), &ShownRun::run);
    return runs;
}

QString number(double value) {
    return qt(text::significant(value));
}

QString plainToolTip(const QString& text) {
    return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

}  // namespace gfnprof::ui
