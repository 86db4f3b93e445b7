#include "pages/code_view.h"

#include <QFontDatabase>
#include <QHeaderView>
#include <QSplitter>
#include <algorithm>
#include <utility>

#include "pages/widgets.h"
#include "report/code_report.h"

namespace gfnprof::ui {

CodeView::CodeView(QWidget* parent)
    : QWidget(parent),
      unit_(new QComboBox),
      caption_(plainLabel({}, true)),
      table_(new ReportView("my code")),
      file_(new QComboBox),
      lines_(new TableModel(this)),
      source_(new TableView(*lines_, "source")) {
    unit_->setObjectName("code unit");
    unit_->setAccessibleName("Rows of the table of code");
    unit_->addItems({"By line", "By function"});
    caption_->setObjectName("code caption");
    connect(unit_, &QComboBox::currentIndexChanged, this, &CodeView::showTable);
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, &CodeView::showPickedRow);

    auto* controls = new QHBoxLayout;
    controls->addWidget(unit_);
    controls->addWidget(caption_, 1);
    controls->addWidget(file_);
    auto* splitter = new QSplitter;
    splitter->setObjectName("code");
    splitter->addWidget(table_);
    splitter->addWidget(buildSource());
    splitter->setSizes({410, 590});
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 6, 0, 0);
    column->addLayout(controls);
    column->addWidget(splitter, 1);
}

QWidget* CodeView::buildSource() {
    file_->setObjectName("source file");
    file_->setAccessibleName("The file shown");
    file_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    file_->setMaximumWidth(280);
    connect(file_, &QComboBox::activated, this, &CodeView::showFile);
    source_->filterField()->hide();
    source_->setSortingEnabled(false);
    source_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    source_->horizontalHeader()->setFont(font());
    source_->horizontalHeader()->setStretchLastSection(true);
    source_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    source_->verticalHeader()->setMinimumSectionSize(1);
    source_->verticalHeader()->setDefaultSectionSize(source_->fontMetrics().height() + 2);
    return source_;
}

void CodeView::setCode(SharedCode code, bool ownOnly, int slot) {
    table_->setBarSlot(slot);
    source_->setBarSlot(slot);
    if (code == code_ && ownOnly == ownOnly_) return;
    code_ = std::move(code);
    ownOnly_ = ownOnly;
    QStringList files;
    for (const trace::SourceFile& source : code_ ? code_->profile.sources : std::vector<trace::SourceFile>())
        files << qt(source.file);
    setChoices(*file_, files, 0);
    for (QWidget* part : std::initializer_list<QWidget*>{file_, source_}) part->setVisible(!files.isEmpty());
    // A trace knows only functions.
    unit_->setVisible(code_ && code_->profile.samples > 0);
    showFile();
    showTable();
}

void CodeView::showTable() {
    table_->setTable({});
    if (!code_) return;
    const trace::CodeProfile& profile = code_->profile;
    const auto unit =
        profile.samples > 0 && unit_->currentIndex() == 0 ? trace::CodeUnit::Line : trace::CodeUnit::Function;
    costs_ = trace::codeCosts(profile, unit, ownOnly_ && profile.hasOwnCode());
    report::Table table = report::codeTable(costs_, unit, profile.totalMs());
    table.caption = report::describeCode(profile);
    caption_->setText(oneLine(table.caption));
    // The source is beside the table.
    std::erase_if(table.columns, [](const report::Column& column) { return column.title == "Source"; });
    table_->setTable(std::move(table));
    table_->setCurrentIndex(table_->proxy()->index(0, 0));
}

void CodeView::showPickedRow() {
    const int row = table_->proxy()->mapToSource(table_->currentIndex()).row();
    if (row < 0 || row >= std::ssize(costs_)) return;
    const trace::CodeCost& cost = costs_[row];
    const int file = file_->findText(qt(cost.file));
    source_->clearSelection();
    if (file < 0) return;
    if (file != file_->currentIndex()) {
        file_->setCurrentIndex(file);
        showFile();
    }
    const QModelIndex line = source_->proxy()->index(static_cast<int>(cost.line) - 1, 0);
    source_->setCurrentIndex(line);
    source_->scrollTo(line, QAbstractItemView::PositionAtCenter);
}

void CodeView::showFile() {
    if (file_->count() == 0) {
        lines_->setTable({});
        return;
    }
    lines_->setTable(report::sourceTable(code_->profile, file_->currentText().toStdString(), code_->compilePlaces));
    const auto& columns = lines_->table().columns;
    const QFontMetrics metrics = source_->fontMetrics();
    for (int column = 0; column < std::ssize(columns); ++column) {
        // Qt's own resizing looks at only some of the rows.
        int widest = fontMetrics().horizontalAdvance(qt(columns[column].title));
        for (int row = 0; row < lines_->rowCount(); ++row)
            widest = std::max(widest, metrics.horizontalAdvance(qt(columns[column].text(row))));
        source_->setColumnWidth(column, widest + metrics.horizontalAdvance("000"));
    }
}

void CodeView::showEvent(QShowEvent* /*event*/) {
    source_->scrollTo(source_->currentIndex(), QAbstractItemView::PositionAtCenter);
}

}  // namespace gfnprof::ui
