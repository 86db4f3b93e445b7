#pragma once

#include <QLabel>
#include <QToolButton>

#include "charts/figure_canvas.h"

namespace gfnprof::ui {

/// A figure on a page. It has as many panels as are legible, and buttons for the others.
class FigureView : public QWidget {
    Q_OBJECT

public:
    FigureView(const QString& name, const QString& description, QWidget* parent = nullptr);

    /// Limits a request to what is in view.
    figure::Request inView(figure::Request request) const;
    void setFigure(figure::Figure figure);
    const figure::Figure& figure() const { return canvas_->figure(); }

Q_SIGNALS:
    /// The user has zoomed, or turned to other panels.
    void viewChanged();

private:
    void turn(int pages);
    std::size_t panelsAtOnce() const;

    FigureCanvas* canvas_;
    QWidget* pager_;
    QToolButton* back_;
    QLabel* place_;
    QToolButton* next_;
    std::size_t firstPanel_ = 0;
};

}  // namespace gfnprof::ui
