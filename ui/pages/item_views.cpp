#include "pages/item_views.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QPainter>
#include <QResizeEvent>
#include <QScrollBar>
#include <QShortcut>
#include <QStyledItemDelegate>
#include <algorithm>
#include <map>
#include <utility>

#include "charts/table_figure.h"
#include "models/shown_run.h"
#include "report/profile_tables.h"
#include "report/table_formats.h"

namespace gfnprof::ui {

class CellDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        drawCellBar(*painter, option.rect, index.data(BarRole).toDouble(),
                    Theme::of(option.palette, option.font).seriesColor(barSlot));
        QStyledItemDelegate::paint(painter, option, index);
    }

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        return QStyledItemDelegate::sizeHint(option, index).expandedTo({0, option.fontMetrics.height() + 4});
    }

    int barSlot = 0;

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        QStyledItemDelegate::initStyleOption(option, index);
        if (const int tone = index.data(ToneRole).toInt(); tone != 0) {
            option->palette.setColor(QPalette::Text, Theme::of(option->palette, option->font).toneColor(tone));
        }
        const QVariant slot = index.data(SlotRole);
        if (!slot.isValid()) return;
        const QColor color = slot.toInt() >= 0 ? Theme::of(option->palette, option->font).seriesColor(slot.toInt())
                                               : QColor(Qt::transparent);
        option->features |= QStyleOptionViewItem::HasDecoration;
        option->icon = dotOf(color, option->palette.base().color());
        option->decorationSize = {12, 12};
    }

private:
    /// Qt keeps a key for every icon that it has drawn, so each dot is made only once.
    const QIcon& dotOf(const QColor& color, const QColor& rim) const {
        QIcon& icon = dots_[{color.rgba(), rim.rgba()}];
        if (!icon.isNull()) return icon;
        QPixmap dot(40, 40);
        dot.fill(Qt::transparent);
        if (color.alpha() > 0) {
            QPainter painter(&dot);
            painter.setRenderHint(QPainter::Antialiasing);
            painter.setPen(QPen(rim, 4));
            painter.setBrush(color);
            painter.drawEllipse(dot.rect().adjusted(2, 2, -2, -2));
        }
        icon = QIcon(dot);
        icon.addPixmap(dot, QIcon::Selected);
        return icon;
    }

    mutable std::map<std::pair<QRgb, QRgb>, QIcon> dots_;
};

namespace {

void copyRows(const QAbstractItemView& view) {
    const QAbstractItemModel& model = *view.model();
    QModelIndexList rows = view.selectionModel()->selectedRows();
    std::ranges::sort(rows, {}, [&](const QModelIndex& row) { return view.visualRect(row).top(); });
    rows.prepend({});
    QString text;
    for (const QModelIndex& row : rows) {
        QStringList cells;
        for (int column = 0; column < model.columnCount(); ++column) {
            const QModelIndex cell = row.siblingAtColumn(column);
            cells << (row.isValid() ? cell.data() : model.headerData(column, Qt::Horizontal)).toString().simplified();
            if (cell.data(SortRole).typeId() == QMetaType::QString)
                cells.back() = qt(report::spreadsheetText(cells.back().toStdString()));
        }
        text += cells.join('\t') + '\n';
    }
    QApplication::clipboard()->setText(text);
}

void setUpView(QAbstractItemView& view, const QString& name, CellDelegate* delegate) {
    view.setObjectName(name);
    view.setAccessibleName("Table of " + name);
    view.setItemDelegate(delegate);
    view.setSelectionBehavior(QAbstractItemView::SelectRows);
    view.setSelectionMode(QAbstractItemView::ExtendedSelection);
    view.setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    view.setTabKeyNavigation(false);
    view.setFrameShape(QFrame::NoFrame);
    new QShortcut(QKeySequence::Copy, &view, [&view] { copyRows(view); }, Qt::WidgetShortcut);
}

}  // namespace

TableView::TableView(QAbstractItemModel& source, const QString& name, QWidget* parent)
    : QTableView(parent),
      filter_(new QLineEdit(this)),
      proxy_(new QSortFilterProxyModel(this)),
      delegate_(new CellDelegate(this)) {
    proxy_->setSourceModel(&source);
    proxy_->setSortRole(SortRole);
    proxy_->setSortCaseSensitivity(Qt::CaseInsensitive);
    proxy_->setFilterCaseSensitivity(Qt::CaseInsensitive);
    setModel(proxy_);
    setUpView(*this, name, delegate_);
    horizontalHeader()->setSortIndicator(-1, Qt::DescendingOrder);
    setSortingEnabled(true);
    setShowGrid(false);
    setWordWrap(false);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 7);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setResizeContentsPrecision(50);

    filter_->setObjectName(name + " filter");
    filter_->setAccessibleName("Filter " + name);
    filter_->setPlaceholderText("Filter " + name);
    filter_->setClearButtonEnabled(true);
    filter_->setFixedWidth(200);
    connect(filter_, &QLineEdit::textChanged, proxy_, &QSortFilterProxyModel::setFilterFixedString);
}

void TableView::setBarSlot(int slot) {
    delegate_->barSlot = slot;
    viewport()->update();
}

ReportView::ReportView(const QString& name, QWidget* parent) : ReportView(new TableModel, name, parent) {}

ReportView::ReportView(TableModel* model, const QString& name, QWidget* parent)
    : TableView(*model, name, parent), model_(model) {
    model_->setParent(this);
    filterField()->hide();
}

void ReportView::setTable(report::Table table) {
    const std::string sortedBy =
        model_->headerData(proxy()->sortColumn(), Qt::Horizontal, Qt::DisplayRole).toString().toStdString();
    const auto same = std::ranges::find(table.columns, sortedBy, &report::Column::title);
    const int column = same == table.columns.end() ? -1 : static_cast<int>(same - table.columns.begin());
    const bool twoTexts = table.columns.size() > 1 && !table.columns[1].isNumeric();
    proxy()->setFilterKeyColumn(twoTexts ? -1 : 0);
    model_->setTable(std::move(table));
    sortByColumn(column, proxy()->sortOrder());
    fitColumns();
}

report::Table ReportView::shownTable() const {
    report::Table table = model_->table();
    table.rows.clear();
    for (int row = 0; row < proxy()->rowCount(); ++row)
        table.rows.push_back(model_->table().rows[proxy()->mapToSource(proxy()->index(row, 0)).row()]);
    return table;
}

int ReportView::heightOfRows() const {
    return horizontalHeader()->sizeHint().height() + verticalHeader()->length() +
           horizontalScrollBar()->sizeHint().height();
}

void ReportView::showAllColumns(bool all) {
    allColumns_ = all;
    fitColumns();
}

void ReportView::fitColumns() {
    const std::vector<report::Column> main = report::mainColumns({model_->table().columns}).columns;
    const std::vector<report::Column>& columns = model_->table().columns;
    const auto firstNumber = std::ranges::find_if(columns, &report::Column::alignsRight) - columns.begin();
    int left = viewport()->width();
    for (auto column = static_cast<int>(firstNumber); column < std::ssize(columns); ++column) {
        setColumnHidden(column,
                        !allColumns_ && std::ranges::count(main, columns[column].title, &report::Column::title) == 0);
        const int least = std::max(sizeHintForColumn(column), columns[column].isShare ? 64 : 0);
        setColumnWidth(column, std::max(least, fontMetrics().horizontalAdvance(qt(columns[column].title))) + 14);
        left -= columnWidth(column);
    }
    // A kernel's name is long, and ends in the types of its arguments.
    const bool isOfKernels = !columns.empty() && columns.front().title == "Kernel";
    setTextElideMode(isOfKernels ? Qt::ElideRight : Qt::ElideMiddle);
    std::vector<int> needed;
    for (int column = 0; column < firstNumber; ++column) {
        showColumn(column);
        const int mostLetters = isOfKernels ? 42 - (16 * column) : 34 + (16 * column);
        needed.push_back(std::min(sizeHintForColumn(column) + 12, fontMetrics().averageCharWidth() * mostLetters));
        left -= needed.back();
    }
    for (int column = 0; column < firstNumber; ++column)
        setColumnWidth(column, needed[column] + (std::max(0, left) / static_cast<int>(firstNumber)));
}

void ReportView::resizeEvent(QResizeEvent* event) {
    TableView::resizeEvent(event);
    if (event->size().width() != event->oldSize().width()) fitColumns();
}

TreeView::TreeView(QAbstractItemModel& model, const QString& name, QWidget* parent)
    : QTreeView(parent), delegate_(new CellDelegate(this)) {
    setModel(&model);
    setUpView(*this, name, delegate_);
    setUniformRowHeights(true);
    setTextElideMode(Qt::ElideMiddle);
    setIndentation(14);
    header()->setStretchLastSection(false);
    header()->setDefaultSectionSize(fontMetrics().horizontalAdvance("Total ms/step") + 22);
    connect(&model, &QAbstractItemModel::modelReset, this, [this] {
        if (header()->count() > 0) header()->setSectionResizeMode(0, QHeaderView::Stretch);
        expandToDepth(0);
    });
}

void TreeView::setBarSlot(int slot) {
    delegate_->barSlot = slot;
    viewport()->update();
}

}  // namespace gfnprof::ui
