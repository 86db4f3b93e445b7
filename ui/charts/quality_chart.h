#pragma once

#include "charts/plot.h"
#include "models/shown_run.h"

namespace gfnprof::ui {

/// log Z beside its true value, or L1, at each evaluation.
class QualityChart : public Plot {
public:
    enum class Kind : std::uint8_t { LogZ, L1 };

    explicit QualityChart(Kind kind, QWidget* parent = nullptr);
    void setRuns(ShownRuns runs) { runs_ = std::move(runs); }
    void setAgainstSeconds(bool seconds);

protected:
    void build() override;
    QString readOut(double x, double y) const override;

private:
    double position(const Evaluation& evaluation) const;
    double value(const Evaluation& evaluation) const { return kind_ == Kind::LogZ ? evaluation.logZ : evaluation.l1; }
    void addTrueValues(double right);

    Kind kind_;
    ShownRuns runs_;
    bool seconds_ = false;
};

}  // namespace gfnprof::ui
