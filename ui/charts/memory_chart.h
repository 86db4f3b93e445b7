#pragma once

#include <memory>

#include "charts/plot.h"
#include "models/loaded_trace.h"

namespace gfnprof::ui {

/// Tensor memory over time on each device, with its peak.
class MemoryChart : public Plot {
public:
    explicit MemoryChart(QWidget* parent = nullptr);
    /// Null for none.
    void setTrace(std::shared_ptr<const LoadedTrace> loaded);

protected:
    void build() override;
    QString readOut(double x, double y) const override;

private:
    double millisecondsOf(std::int64_t timeNs) const;
    void addCurve(const trace::MemoryCurve& curve, int slot);

    std::shared_ptr<const LoadedTrace> loaded_;
};

}  // namespace gfnprof::ui
