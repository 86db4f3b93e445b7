#include "models/operator_model.h"

#include <algorithm>
#include <array>
#include <utility>

#include "config/text.h"
#include "models/shown_run.h"

namespace gfnprof::ui {
namespace {

constexpr std::array<std::pair<const char*, const char*>, 9> kOperatorHeaders{{
    {"Operator", "An operator, a fused kernel or a named scope"},
    {"Self %", "Its own CPU time, as a share of all operators' own time"},
    {"Self ms", "CPU time without the operators that it calls, over all recorded iterations"},
    {"Total %", "Its CPU time with the operators that it calls, as a share of all operators' own time"},
    {"Total ms", "CPU time with the operators that it calls, over all recorded iterations"},
    {"Calls", "Calls in all recorded iterations"},
    {"µs/call", "Total CPU time over calls"},
    {"Self GPU ms", "Time of the kernels that it launched itself"},
    {"GPU total ms", "Time of the kernels that it or the operators it calls launched"},
}};

QVariant operatorAlignment(int column) {
    return ((column == OperatorModel::Name ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter).toInt();
}

}  // namespace

void OperatorModel::setOperators(std::vector<trace::Operator> operators) {
    beginResetModel();
    operators_ = std::move(operators);
    totalSelfUs_ = trace::totalSelfCpuUs(operators_);
    hasDevice_ = std::ranges::any_of(operators_, [](const trace::Operator& row) { return row.deviceTotalUs > 0; });
    endResetModel();
}

int OperatorModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(operators_.size());
}

int OperatorModel::columnCount(const QModelIndex& parent) const {
    if (parent.isValid()) return 0;
    return (hasDevice_ ? DeviceTotalMs : MeanUs) + 1;
}

double OperatorModel::value(const trace::Operator& row, int column) const {
    switch (column) {
        case SelfShare:
            return 100 * row.selfCpuUs / totalSelfUs_;
        case SelfMs:
            return row.selfCpuUs / 1000;
        case TotalShare:
            return 100 * row.cpuTotalUs / totalSelfUs_;
        case TotalMs:
            return row.cpuTotalUs / 1000;
        case Calls:
            return static_cast<double>(row.calls);
        case MeanUs:
            return row.cpuTotalUs / static_cast<double>(row.calls);
        case SelfDeviceMs:
            return row.selfDeviceUs / 1000;
        default:
            return row.deviceTotalUs / 1000;
    }
}

QVariant OperatorModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const trace::Operator& row = operators_[static_cast<std::size_t>(index.row())];
    const int column = index.column();
    if (role == Qt::TextAlignmentRole) return operatorAlignment(column);
    if (column == Name) {
        if (role == Qt::ToolTipRole) return plainToolTip(qt(row.name));
        return role == Qt::DisplayRole || role == SortRole ? qt(row.name) : QVariant();
    }
    if (role == SortRole) return value(row, column);
    if (role == BarRole && (column == SelfShare || column == TotalShare)) return value(row, column) / 100;
    if (role == Qt::DisplayRole) return column == Calls ? qt(text::grouped(row.calls)) : number(value(row, column));
    return {};
}

QVariant OperatorModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) return {};
    const auto& [title, help] = kOperatorHeaders.at(static_cast<std::size_t>(section));
    // Beside a GPU, a time that does not say whose it is would be taken for the GPU's.
    const bool namesCpu = hasDevice_ && section != Name && section != Calls && section < SelfDeviceMs;
    if (role == Qt::DisplayRole) return (namesCpu ? "CPU: " : "") + qt(title);
    if (role == Qt::ToolTipRole) return qt(help);
    return role == Qt::TextAlignmentRole ? operatorAlignment(section) : QVariant();
}

}  // namespace gfnprof::ui
