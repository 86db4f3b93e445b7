#include "pages/profile_page.h"

#include <QHeaderView>
#include <QVBoxLayout>
#include <algorithm>

#include "charts/figures.h"

namespace gfnprof::ui {

ProfilePage::ProfilePage(const RunListModel& model, QWidget* parent)
    : Page(model, parent),
      picker_(new RunPicker),
      caption_(plainLabel({}, true)),
      table_(new TableView(operators_, "operators")) {
    table_->setTextElideMode(Qt::ElideMiddle);
    table_->sortByColumn(OperatorModel::SelfShare, Qt::DescendingOrder);
    table_->horizontalHeader()->setDefaultSectionSize(fontMetrics().horizontalAdvance("GPU total ms") + 16);
    table_->horizontalHeader()->setSectionResizeMode(OperatorModel::Name, QHeaderView::Stretch);
    connect(picker_, &QComboBox::activated, this, &ProfilePage::redraw);

    auto* heading = new QHBoxLayout;
    heading->addWidget(picker_);
    heading->addStretch();
    heading->addWidget(table_->filterField());
    auto* column = new QVBoxLayout(content());
    column->setContentsMargins(12, 8, 12, 6);
    column->addLayout(heading);
    column->addWidget(table_, 1);
    column->addWidget(caption_);
}

QString ProfilePage::setRuns(const ShownRuns& runs) {
    ShownRuns profiled = runs;
    std::erase_if(profiled, [](const ShownRun& shown) { return !shown.run->profile; });
    picker_->setRuns(profiled);
    if (!profiled.empty()) return {};
    if (std::ranges::any_of(runs, [](const ShownRun& shown) {
            return shown.run->status == Status::Running && shown.run->settings.textOr("profile") == "on";
        })) {
        return "The profiling pass follows the timed iterations, so that it cannot slow them.";
    }
    return "No ticked run has a profile. Run with Profile ticked on the left.";
}

void ProfilePage::redraw() {
    const ShownRun* shown = picker_->current();
    if (shown == nullptr || !shown->run->profile) return;
    table_->setBarSlot(shown->slot);
    if (shown->run->id == shownId_) return;
    shownId_ = shown->run->id;
    operators_.setOperators(shown->run->profile->operators);
    table_->horizontalHeader()->setSectionResizeMode(OperatorModel::Name, QHeaderView::Stretch);
    caption_->setText(describeProfile(*shown->run->profile));
}

QImage ProfilePage::drawTableFigure() {
    if (!hasTable()) throw std::runtime_error("No ticked run has a profile.");
    redraw();
    return drawOperators(*picker_->current()->run, *table_->proxy(), kFullWidthInches);
}

}  // namespace gfnprof::ui
