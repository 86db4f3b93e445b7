#include "pages/ranks_view.h"

#include <QSplitter>
#include <utility>

#include "figure/trace_figures.h"
#include "pages/widgets.h"
#include "report/gpu_tables.h"

namespace gfnprof::ui {

RanksView::RanksView(QWidget* parent)
    : QWidget(parent),
      times_(new FigureCanvas),
      gpus_(new FigureCanvas),
      caption_(plainLabel({}, true)),
      table_(new ReportView("ranks")) {
    times_->setAccessibleName("The step and the wait of each rank");
    gpus_->setAccessibleName("How the time of each rank's GPU divides");
    caption_->setWordWrap(true);
    connect(table_, &QAbstractItemView::activated, this,
            [this](const QModelIndex& index) { Q_EMIT rankPicked(table_->shownTable().rows.at(index.row())); });
    auto* charts = new QWidget;
    auto* stack = new QVBoxLayout(charts);
    stack->setContentsMargins({});
    stack->setSpacing(0);
    stack->addWidget(times_);
    stack->addWidget(gpus_);
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(table_);
    splitter->addWidget(scrolling(charts));
    splitter->setSizes({150, 320});
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 6, 0, 0);
    column->addWidget(caption_);
    column->addWidget(splitter, 1);
}

void RanksView::setJob(std::shared_ptr<const LoadedJob> job) {
    if (job && job->ranks.empty()) job.reset();
    if (job == job_) return;
    job_ = std::move(job);
    const bool hasGpus = job_ && !job_->gpus.empty();
    const report::Table table = job_ ? report::rankTable(job_->ranks, job_->gpus) : report::Table();
    times_->setFigure(job_ ? figure::rankFigure("", job_->ranks) : figure::Figure());
    gpus_->setFigure(hasGpus ? figure::gpuFigure("", job_->gpus) : figure::Figure());
    gpus_->setVisible(hasGpus);
    table_->setTable(table);
    std::vector<std::string> sentences{table.caption};
    for (std::size_t index = 1; job_ && index < job_->findings.size(); ++index)
        sentences.push_back(job_->findings[index].text);
    caption_->setText(oneLine(text::sentences(sentences)));
}

}  // namespace gfnprof::ui
