#pragma once

#include <QAbstractTableModel>

#include "record/events.h"

namespace gfnprof::ui {

/// A profile's operator table. The device's columns are there only if it has device time.
class OperatorModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column : std::uint8_t {
        Name,
        SelfShare,
        SelfMs,
        TotalShare,
        TotalMs,
        Calls,
        MeanUs,
        SelfDeviceMs,
        DeviceTotalMs
    };

    using QAbstractTableModel::QAbstractTableModel;
    void setOperators(std::vector<trace::Operator> operators);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    double value(const trace::Operator& row, int column) const;

    std::vector<trace::Operator> operators_;
    double totalSelfUs_ = 0;
    bool hasDevice_ = false;
};

}  // namespace gfnprof::ui
