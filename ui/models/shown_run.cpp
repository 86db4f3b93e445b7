#include "models/shown_run.h"

#include <algorithm>

#include "base/text.h"
#include "report/labels.h"

namespace gfnprof::ui {

ShownRuns showInOrder(std::span<const Run* const> runs) {
    ShownRuns shown;
    for (const std::string& label : distinguishingLabels(runs)) {
        shown.push_back({runs[shown.size()], qt(label), static_cast<int>(shown.size())});
    }
    return shown;
}

ShownRuns newestRepeats(const ShownRuns& runs) {
    ShownRuns newest;
    for (const ShownRun& shown : runs) {
        const auto earlier = std::ranges::find_if(newest, [&](const ShownRun& other) {
            return other.slot == shown.slot && other.run->notes.name == shown.run->notes.name;
        });
        (earlier != newest.end() ? *earlier : newest.emplace_back()) = shown;
    }
    return newest;
}

std::vector<const Run*> RunSnapshot::pointers() const {
    std::vector<const Run*> all(runs.size());
    std::ranges::transform(runs, all.begin(), [](const auto& run) { return run.get(); });
    return all;
}

QString number(double value) {
    return qt(text::significant(value));
}

QString plainToolTip(const QString& text) {
    return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

}  // namespace gfnprof::ui
