#include "pages/page.h"

#include <QVBoxLayout>
#include <algorithm>

#include "pages/widgets.h"

namespace gfnprof::ui {

Page::Page(const RunListModel& model, QWidget* parent)
    : QStackedWidget(parent),
      model_(&model),
      advice_(plainLabel({}, true)),
      run_(new QPushButton("▶  Run the chosen cases")) {
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    addWidget(new QWidget);

    advice_->setAlignment(Qt::AlignCenter);
    advice_->setWordWrap(true);
    connect(run_, &QPushButton::clicked, this, &Page::runRequested);
    auto* empty = new QWidget;
    auto* column = new QVBoxLayout(empty);
    column->setSpacing(14);
    column->addStretch();
    column->addWidget(advice_);
    column->addWidget(run_, 0, Qt::AlignHCenter);
    column->addStretch();
    addWidget(empty);

    redrawTimer_.setSingleShot(true);
    sinceRedraw_.start();
    connect(&redrawTimer_, &QTimer::timeout, this, &Page::redrawNow);
    connect(model_, &RunListModel::selectionChanged, this, &Page::follow);
    connect(model_, &RunListModel::tickedRunGrew, this, &Page::follow);
}

void Page::addToEmptyPage(QPushButton* button) {
    auto* column = qobject_cast<QVBoxLayout*>(widget(1)->layout());
    column->insertWidget(column->count() - 1, button, 0, Qt::AlignHCenter);
}

void Page::showEvent(QShowEvent* /*event*/) {
    follow();
}

void Page::follow() {
    const QString advice = setRuns(model_->ticked());
    advice_->setText(advice);
    setCurrentIndex(advice.isEmpty() ? 0 : 1);
    if (isVisible() && !redrawTimer_.isActive())
        redrawTimer_.start(static_cast<int>(std::max<qint64>(0, pauseMs_ - sinceRedraw_.elapsed())));
}

void Page::redrawNow() {
    sinceRedraw_.start();
    if (currentIndex() == 0) redraw();
    // Drawing shares caches, and maybe a core, with the run that is being timed.
    pauseMs_ = std::clamp<qint64>(50 * sinceRedraw_.elapsed(), 100, 1000);
}

}  // namespace gfnprof::ui
