#pragma once

#include <QCheckBox>
#include <QTabBar>

#include "models/live_summary.h"
#include "pages/figure_view.h"
#include "pages/page.h"

namespace gfnprof::ui {

/// How fast is it now? One group has its numbers, its times, its phases and its loss at once. Several have a panel
/// each, of one of those.
class LivePage : public SelectionPage {
public:
    explicit LivePage(RunFeed& feed, QWidget* parent = nullptr);
    figure::Request figureRequest() const override;

protected:
    Work prepare() override;

private:
    struct Tile {
        QLabel* value;
        QLabel* caption;
    };

    QWidget* buildHeadline();
    static Tile addTile(QBoxLayout& row, const QString& name);
    figure::Request requestFor(figure::Kind kind) const;
    void showGroups(const QString& title, figure::Figure figure);
    void showOneGroup(const Headline& headline, figure::Figure time, figure::Figure phases, figure::Figure loss);
    void showPooling(const QString& pooling);
    void setHasGroups(bool hasGroups);

    QLabel* title_;
    QLabel* notice_;
    QTabBar* shown_;
    QCheckBox* perTransition_;
    QCheckBox* logAxis_;
    QWidget* headline_ = nullptr;
    Tile median_{};
    Tile p95_{};
    Tile throughput_{};
    Tile speedup_{};
    QLabel* verdict_;
    QLabel* remarks_;
    FigureView* main_;
    QWidget* lower_;
    FigureView* phases_;
    FigureView* loss_;
};

}  // namespace gfnprof::ui
