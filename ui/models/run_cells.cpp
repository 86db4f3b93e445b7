#include "models/run_cells.h"

#include <QDateTime>
#include <array>
#include <cmath>
#include <limits>

#include "base/text.h"
#include "config/options.h"
#include "models/run_list_model.h"
#include "report/labels.h"

namespace gfnprof::ui {
namespace {

constexpr std::array<std::pair<const char*, const char*>, RunListModel::ColumnCount> kRunHeaders{{
    {"Run", "Tick runs to show them on every page"},
    {"Device", "Where it trained"},
    {"Options", "Its tags, and the options that are not at their defaults"},
    {"Status", "How it ended, and why"},
    {"Median ms", "Of this run's timed iterations"},
    {"vs eager", "The speed-up of this run's case over the eager one, from all repeats of its sweep"},
    {"Transitions", "Mean per timed iteration"},
    {"Started", "In local time"},
}};

bool isNumeric(int column) {
    return column >= RunListModel::MedianMs && column <= RunListModel::Transitions;
}

QString shownOption(const Run& run, std::string_view key) {
    const Value* value = run.config.find(key);
    return value != nullptr ? oneLine(config::display(key, *value)) : QString();
}

}  // namespace

QVariant runCellKey(const Run& run, int column) {
    switch (column) {
        case RunListModel::Name:
            return oneLine(shortLabel(run));
        case RunListModel::Device:
            return shownOption(run, opt::device);
        case RunListModel::MedianMs:
            return run.summary.medianMs;
        case RunListModel::Transitions:
            return run.summary.meanTransitions;
        case RunListModel::State:
            return oneLine(run.stateText() + (run.reason.empty() ? "" : ": " + run.reason));
        case RunListModel::Options:
            return oneLine(tagsAndOptions(run));
        default:
            return qt(run.started);
    }
}

QVariant runCell(const QVariant& key, int column, int role) {
    const bool missing = isNumeric(column) && std::isnan(key.toDouble());
    if (role == SortRole) return missing ? std::numeric_limits<double>::lowest() : key;
    if (column == RunListModel::Transitions) return qt(text::meanCount(key.toDouble()));
    if (isNumeric(column)) return number(key.toDouble()) + (column == RunListModel::Speedup && !missing ? "×" : "");
    if (column == RunListModel::Time)
        return QDateTime::fromString(key.toString(), Qt::ISODateWithMs).toLocalTime().toString("yyyy-MM-dd HH:mm");
    return key;
}

QVariant runAlignment(int column) {
    return ((column >= RunListModel::MedianMs ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter).toInt();
}

QString describeRun(const Run& run) {
    QString text = qt(run.id + (run.notes.note.empty() ? "" : "\n" + run.notes.note));
    if (!run.reason.empty()) text += "\n" + qt(run.stateText() + ": " + run.reason);
    for (const Values* values : {&run.config, &run.machine}) {
        QStringList parts;
        for (const std::string& key : config::orderedKeys(*values)) parts << qt(key + " " + values->textOr(key));
        text += "\n\n" + parts.join(", ");
    }
    if (!run.output.empty()) text += "\n\n" + qt(run.output).right(1200).trimmed();
    return plainToolTip(text);
}

QVariant runHeading(int column, int role) {
    const auto& [title, help] = kRunHeaders.at(static_cast<std::size_t>(column));
    if (role == Qt::DisplayRole) return qt(title);
    if (role == Qt::ToolTipRole) return qt(help);
    return role == Qt::TextAlignmentRole ? runAlignment(column) : QVariant();
}

}  // namespace gfnprof::ui
