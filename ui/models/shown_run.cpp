#include "models/shown_run.h"

#include <QStringList>
#include <algorithm>

#include "base/text.h"
#include "report/table_formats.h"

namespace gfnprof::ui {

std::vector<const Run*> RunSnapshot::pointers() const {
    std::vector<const Run*> all(runs.size());
    std::ranges::transform(runs, all.begin(), [](const auto& run) { return run.get(); });
    return all;
}

std::vector<std::string> RunSnapshot::ids() const {
    std::vector<std::string> all(runs.size());
    std::ranges::transform(runs, all.begin(), &Run::id);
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

QString withTone(const QString& text, int tone) {
    if (tone == 0) return text;
    return (tone > 0 ? "▲ " : "▼ ") + text;
}

QString number(double value) {
    return qt(text::significant(value));
}

QString plainToolTip(const QString& text) {
    return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + printableLines(text).toHtmlEscaped() + "</p>";
}

}  // namespace gfnprof::ui
