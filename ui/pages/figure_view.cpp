#include "pages/figure_view.h"

#include <QScrollBar>
#include <algorithm>
#include <utility>

#include "base/text.h"
#include "pages/widgets.h"

namespace gfnprof::ui {
namespace {

constexpr std::size_t kMostLines = 24;
constexpr std::size_t kMostRows = 40;

}  // namespace

FigureView::FigureView(const QString& name, const QString& description, QWidget* parent)
    : QWidget(parent),
      canvas_(new FigureCanvas),
      pager_(new QWidget),
      back_(toolButton(Icon::Back, "Earlier panels", false)),
      place_(plainLabel({}, true)),
      next_(toolButton(Icon::Next, "Further panels", false)) {
    setObjectName(name);
    canvas_->setAccessibleName(description);
    next_->setObjectName(name + " next");
    connect(canvas_, &FigureCanvas::zoomed, this, &FigureView::viewChanged);
    connect(back_, &QToolButton::clicked, this, [this] { turn(-1); });
    connect(next_, &QToolButton::clicked, this, [this] { turn(1); });
    auto* row = new QHBoxLayout(pager_);
    row->setContentsMargins({});
    row->addStretch();
    for (QWidget* part : std::initializer_list<QWidget*>{back_, place_, next_}) row->addWidget(part);
    pager_->hide();
    QScrollArea* scroll = scrolling(canvas_);
    scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroll->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(scroll, 1);
    column->addWidget(pager_);
}

std::size_t FigureView::panelsAtOnce() const {
    return window()->height() < 900 ? 8 : 12;
}

figure::Request FigureView::inView(figure::Request request) const {
    request.widthInches = width() / kUnitsPerInch;
    request.view = {.firstPanel = firstPanel_,
                    .panels = panelsAtOnce(),
                    .lines = kMostLines,
                    .rows = kMostRows,
                    .pixels = std::max(width(), 400)};
    if (const std::optional<QCPRange>& zoom = canvas_->zoom(); zoom && request.kind == figure().request.kind)
        request.view.iterations = {zoom->lower, zoom->upper};
    return request;
}

void FigureView::setFigure(figure::Figure figure) {
    firstPanel_ = figure.request.view.firstPanel;
    const auto shown = std::ssize(figure.panels);
    pager_->setVisible(figure.allPanels > panelsAtOnce() || firstPanel_ > 0);
    place_->setText(qt("Panels " + text::span(static_cast<std::int64_t>(firstPanel_) + 1, shown) + " of " +
                       text::grouped(static_cast<std::int64_t>(figure.allPanels))));
    back_->setEnabled(firstPanel_ > 0);
    next_->setEnabled(firstPanel_ + panelsAtOnce() < figure.allPanels);
    canvas_->setFigure(std::move(figure));
}

void FigureView::turn(int pages) {
    firstPanel_ = pages > 0 ? firstPanel_ + panelsAtOnce() : firstPanel_ - std::min(firstPanel_, panelsAtOnce());
    Q_EMIT viewChanged();
}

}  // namespace gfnprof::ui
