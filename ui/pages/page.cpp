#include "pages/page.h"

#include <QVBoxLayout>
#include <algorithm>
#include <utility>

#include "pages/icons.h"
#include "pages/widgets.h"

namespace gfnprof::ui {

Page::Page(QString manual, QWidget* parent)
    : QStackedWidget(parent),
      manual_(std::move(manual)),
      advice_(plainLabel({}, true)),
      run_(new QPushButton(iconOf(Icon::Run), "Run the chosen cases")) {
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
    setCurrentIndex(addWidget(empty));
}

void Page::setAdvice(const QString& advice) {
    advice_->setText(advice);
    setCurrentIndex(advice.isEmpty() ? 0 : 1);
}

void Page::addToEmptyPage(QPushButton* button) {
    auto* column = qobject_cast<QVBoxLayout*>(widget(1)->layout());
    column->insertWidget(column->count() - 1, button, 0, Qt::AlignHCenter);
}

SelectionPage::SelectionPage(RunFeed& feed, QString manual, QWidget* parent)
    : Page(std::move(manual), parent), feed_(&feed) {
    timer_.setSingleShot(true);
    sinceStart_.start();
    connect(&timer_, &QTimer::timeout, this, &SelectionPage::start);
    connect(&feed.model(), &RunTreeModel::selectionChanged, this, &SelectionPage::renew);
    connect(&feed.model(), &RunTreeModel::tickedRunGrew, this, [this] { schedule(pauseMs_); });
}

void SelectionPage::schedule(qint64 afterMs) {
    wantedAfterMs_ = std::min(afterMs, wantedAfterMs_.value_or(afterMs));
    if (isVisible() && !isWorking_)
        timer_.start(static_cast<int>(std::max<qint64>(0, *wantedAfterMs_ - sinceStart_.elapsed())));
}

void SelectionPage::start() {
    wantedAfterMs_.reset();
    isWorking_ = true;
    sinceStart_.start();
    feed_->post(this, [this, work = prepare()](RunStore& store) -> Completion {
        QElapsedTimer cost;
        cost.start();
        Completion show;
        try {
            show = work(store.selection());
        } catch (const std::exception& error) {
            show = [this, message = oneLine(error.what())] { setAdvice(message); };
        }
        return [this, show, costMs = cost.elapsed()] {
            if (show) show();
            // Drawing shares caches, and maybe a core, with the run that is being timed.
            pauseMs_ = std::clamp<qint64>(50 * costMs, 250, 1000);
            isWorking_ = false;
            if (wantedAfterMs_) schedule(*wantedAfterMs_);
        };
    });
}

}  // namespace gfnprof::ui
