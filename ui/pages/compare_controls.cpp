#include "pages/compare_controls.h"

#include <algorithm>

#include "base/text.h"
#include "pages/widgets.h"

namespace gfnprof::ui {
namespace {

QLineEdit* targetField(const QString& name) {
    auto* field = new QLineEdit;
    field->setObjectName("target " + name);
    field->setAccessibleName("Target " + name);
    field->setPlaceholderText(name);
    field->setToolTip("Adds the seconds of training that each case takes to reach this " + name);
    field->setFixedWidth(56);
    return field;
}

}  // namespace

CompareControls::CompareControls(QWidget* parent)
    : QWidget(parent),
      baseline_(new QComboBox),
      noise_(new QDoubleSpinBox),
      targetL1_(targetField("L1")),
      targetLoss_(targetField("loss")),
      sweepsApart_(new QCheckBox("Sweeps apart")) {
    baseline_->setObjectName("baseline");
    baseline_->setAccessibleName("Baseline");
    noise_->setObjectName("noise");
    noise_->setAccessibleName("Noise threshold");
    noise_->setToolTip("Differences within this are called the same");
    noise_->setRange(0, 100);
    noise_->setDecimals(1);
    noise_->setValue(100 * compare::Options().noise);
    noise_->setSuffix("%");
    sweepsApart_->setObjectName("sweeps apart");
    sweepsApart_->setToolTip("Compare equal cases from different sweeps, instead of taking them for repeats");
    connect(baseline_, &QComboBox::activated, this, [this](int index) {
        baselineName_ = baselines_.at(index).name;
        Q_EMIT changed();
    });
    connect(noise_, &QDoubleSpinBox::valueChanged, this, &CompareControls::changed);
    connect(sweepsApart_, &QCheckBox::toggled, this, &CompareControls::changed);
    for (const QLineEdit* field : {targetL1_, targetLoss_})
        connect(field, &QLineEdit::textChanged, this, &CompareControls::changed);

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    for (QWidget* part :
         std::initializer_list<QWidget*>{new QLabel("Baseline"), baseline_, new QLabel("  Noise"), noise_,
                                         new QLabel("  Time to"), targetL1_, targetLoss_, sweepsApart_})
        row->addWidget(part);
}

compare::Options CompareControls::options() const {
    const auto numberIn = [](const QLineEdit& field) {
        return text::parseReal(field.text().trimmed().replace(',', '.').toStdString());
    };
    return {baselineName_.toStdString(), noise_->value() / 100, sweepsApart_->isChecked(), true,
            numberIn(*targetL1_),        numberIn(*targetLoss_)};
}

void CompareControls::setBaselines(const CompareOverview& overview) {
    baselines_ = overview.baselines;
    QStringList labels;
    for (const CompareOverview::Baseline& baseline : baselines_) labels << baseline.label;
    const auto chosen = std::ranges::find(baselines_, overview.baseline, &CompareOverview::Baseline::name);
    setChoices(*baseline_, labels, chosen != baselines_.end() ? static_cast<int>(chosen - baselines_.begin()) : 0, 22);
}

}  // namespace gfnprof::ui
