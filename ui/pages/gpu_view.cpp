#include "pages/gpu_view.h"

#include "figure/trace_figures.h"
#include "pages/widgets.h"
#include "report/gpu_tables.h"

namespace gfnprof::ui {
namespace {

enum GpuTab : std::uint8_t { KernelsTab, ProductsTab, IdleTab, SplitTab };

}  // namespace

GpuView::GpuView(QWidget* parent)
    : QWidget(parent),
      chart_(new FigureCanvas),
      chartArea_(scrolling(chart_)),
      choice_(tabBar("gpu table shown", {"Kernels", "Matrix products", "Why idle", "Split"})),
      caption_(plainLabel({}, true)),
      table_(new ReportView("gpu table")) {
    chart_->setObjectName("gpu chart");
    chart_->setAccessibleName("How the time of each GPU divides");
    caption_->setObjectName("gpu caption");
    connect(choice_, &QTabBar::currentChanged, this, &GpuView::showTable);
    connect(table_, &QAbstractItemView::activated, this, [this](const QModelIndex& index) {
        const report::Table shown = table_->shownTable();
        if (choice_->currentIndex() == KernelsTab)
            Q_EMIT kernelPicked(qt(shown.columns.front().text(shown.rows.at(index.row()))));
    });
    auto* controls = new QHBoxLayout;
    controls->addWidget(choice_);
    controls->addWidget(caption_, 1);
    controls->addWidget(table_->filterField());
    table_->filterField()->setPlaceholderText("Filter");
    table_->filterField()->show();
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 6, 0, 0);
    column->addWidget(chartArea_);
    column->addLayout(controls);
    column->addWidget(table_, 1);
}

bool GpuView::showsSplit() const {
    return choice_->currentIndex() == SplitTab;
}

void GpuView::setAnalysis(const ProfileAnalysis& analysis, const std::string& caption) {
    chart_->setFigure(analysis.gpus.empty() ? figure::Figure{.key = "No GPU works here."}
                                            : figure::gpuFigure("", analysis.gpus));
    chartArea_->setFixedHeight(std::clamp(chart_->minimumHeight() + 8, 110, 240));
    tables_ = {report::kernelTable(analysis.kernels.kernels, analysis.kernelSteps()),
               report::productTable(analysis.kernels.products), report::idleTable(analysis.gpus),
               report::gpuTable(analysis.gpus)};
    for (report::Table& table : tables_) table.caption = text::sentences({table.caption, caption});
    showTable();
}

void GpuView::showTable() {
    if (tables_.empty()) return;
    const report::Table& table = tables_.at(choice_->currentIndex());
    const bool lacksProducts = choice_->currentIndex() == ProductsTab && table.rows.empty();
    caption_->setText(lacksProducts ? "No matrix product with shapes is here. Record them with record_shapes."
                                    : oneLine(table.caption));
    table_->setTable(table);
}

}  // namespace gfnprof::ui
