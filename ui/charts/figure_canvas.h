#pragma once

#include <QTimer>
#include <QWidget>

#include "charts/panel_grid.h"

namespace gfnprof::ui {

/// Shows a figure's legend, key and panels on the screen. Its charts are zoomed together.
class FigureCanvas : public QWidget {
    Q_OBJECT

public:
    explicit FigureCanvas(QWidget* parent = nullptr);

    /// One without panels shows only its key, as a message.
    void setFigure(figure::Figure figure);
    const figure::Figure& figure() const { return figure_; }
    /// The horizontal range that the user has moved to, if any.
    const std::optional<QCPRange>& zoom() const { return zoom_; }

Q_SIGNALS:
    void zoomed();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void layOut();
    void showNextChart();
    void setZoom(const std::optional<QCPRange>& zoom);

    figure::Figure figure_;
    std::optional<PanelGrid> grid_;
    QRect key_;
    int gridTop_ = 0;
    std::optional<QCPRange> zoom_;
    std::vector<PanelChart*> charts_;
    /// Each chart is renewed in a turn of the event loop of its own, so that many do not add up to one long pause.
    QTimer renewer_;
    std::size_t nextChart_ = 0;
    std::size_t chartsToRenew_ = 0;
};

}  // namespace gfnprof::ui
