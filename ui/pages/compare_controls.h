#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QLineEdit>

#include "models/compare_summary.h"

namespace gfnprof::ui {

/// The choices that say how the ticked runs are compared, on every page and in every export.
class CompareControls : public QWidget {
    Q_OBJECT

public:
    explicit CompareControls(QWidget* parent = nullptr);

    compare::Options options() const;
    void setBaselines(const CompareOverview& overview);
    void setSweepsApart(bool areApart) { sweepsApart_->setChecked(areApart); }

Q_SIGNALS:
    void changed();

private:
    QComboBox* baseline_;
    std::vector<CompareOverview::Baseline> baselines_;
    QString baselineName_;
    QDoubleSpinBox* noise_;
    QLineEdit* targetL1_;
    QLineEdit* targetLoss_;
    QCheckBox* sweepsApart_;
};

}  // namespace gfnprof::ui
