#include "models/shown_run.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "report/labels.h"
#include "report/table_formats.h"

namespace gfnprof::ui {

ShownRuns showInOrder(std::span<const Run* const> runs) {
    ShownRuns shown;
    for (const std::string& label : distinguishingLabels(runs)) {
        shown.push_back({runs[shown.size()], oneLine(label), static_cast<int>(shown.size())});
    }
    return shown;
}

ShownRuns newestRepeats(const ShownRuns& runs) {
    ShownRuns newest;
    std::map<std::pair<int, std::string>, std::size_t> places;
    for (const ShownRun& shown : runs) {
        const auto [place, isNew] = places.try_emplace({shown.slot, shown.run->notes.name}, newest.size());
        (isNew ? newest.emplace_back() : newest[place->second]) = shown;
    }
    return newest;
}

std::vector<const Run*> RunSnapshot::pointers() const {
    std::vector<const Run*> all(runs.size());
    std::ranges::transform(runs, all.begin(), [](const auto& run) { return run.get(); });
    return all;
}

QString oneLine(std::string_view text) {
    return qt(report::printable(text));
}

QString printableLines(const QString& text) {
    QStringList lines = text.split('\n');
    for (QString& line : lines) line = oneLine(line.toStdString());
    return lines.join('\n');
}

QString number(double value) {
    return qt(text::significant(value));
}

QString plainToolTip(const QString& text) {
    return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + printableLines(text).toHtmlEscaped() + "</p>";
}

}  // namespace gfnprof::ui
