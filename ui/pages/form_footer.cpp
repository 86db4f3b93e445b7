#include "pages/form_footer.h"

#include <algorithm>

#include "base/text.h"
#include "charts/theme.h"
#include "config/backends.h"
#include "config/options.h"
#include "pages/widgets.h"
#include "sweep/estimate.h"

namespace gfnprof::ui {

FormFooter::FormFooter(QWidget* parent)
    : QWidget(parent),
      summary_(plainLabel()),
      estimate_(plainLabel({}, true)),
      run_(new QPushButton(iconOf(Icon::Run, Qt::white), "Run")),
      stop_(new QPushButton(iconOf(Icon::Stop), "Stop")) {
    summary_->setObjectName("case count");
    summary_->setWordWrap(true);
    estimate_->setObjectName("time estimate");
    estimate_->setToolTip("From similar runs on this machine, or else roughly from the sizes");
    run_->setObjectName("run");
    run_->setToolTip("Ctrl+R");
    QPalette accented;
    for (const auto group : {QPalette::Active, QPalette::Inactive}) {
        accented.setColor(group, QPalette::Button, kAccent);
        accented.setColor(group, QPalette::ButtonText, Qt::white);
    }
    run_->setPalette(accented);
    stop_->setObjectName("stop");
    stop_->setToolTip("Esc");
    connect(run_, &QPushButton::clicked, this, &FormFooter::runRequested);
    connect(stop_, &QPushButton::clicked, this, &FormFooter::stopRequested);

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(10, 6, 10, 8);
    grid->setVerticalSpacing(3);
    grid->addWidget(summary_, 0, 0, 1, 2);
    grid->addWidget(estimate_, 1, 0, 1, 2);
    grid->addWidget(run_, 2, 0);
    grid->addWidget(stop_, 2, 1);
    setRunning(false);
}

void FormFooter::showCases(const std::vector<config::Case>& cases, const RunSnapshot& earlier) {
    std::int64_t distinct = 0;
    std::int64_t skipped = 0;
    for (const config::Case& each : cases) {
        if (each.settings.get(opt::repeat).value_or(0) > 0) continue;
        ++distinct;
        skipped += static_cast<int>(config::whySkipped(each.config).has_value());
    }
    const std::int64_t repeats = std::ssize(cases) / std::max<std::int64_t>(distinct, 1);
    summary_->setText(
        qt(text::counted(distinct, "case") +
           (skipped > 0 ? ", of which " + text::grouped(skipped) + " cannot run and will be skipped" : "") +
           (repeats > 1 ? ", " + text::grouped(repeats) + " repeats each" : "") +
           (config::repeatsAutomatically(cases.front().settings) ? ", repeated until precise" : "")));
    setTone(*summary_, 0);
    const std::string duration = describeDuration(cases, earlier.pointers());
    estimate_->setText(duration.empty() ? "" : qt("Takes " + duration));
    estimate_->setVisible(!duration.empty());
    isValid_ = true;
    setRunning(stop_->isEnabled());
}

void FormFooter::showError(const QString& message) {
    summary_->setText(message);
    setTone(*summary_, -1);
    estimate_->hide();
    isValid_ = false;
    setRunning(stop_->isEnabled());
}

void FormFooter::setRunning(bool running) {
    run_->setEnabled(!running && isValid_);
    stop_->setEnabled(running);
}

}  // namespace gfnprof::ui
