#include "pages/widgets.h"

#include <QApplication>
#include <QClipboard>
#include <QHBoxLayout>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QProxyStyle>
#include <QStyledItemDelegate>
#include <QToolButton>
#include <algorithm>
#include <utility>

#include "charts/table_figure.h"

namespace gfnprof::ui {
namespace {

class CellDelegate : public QStyledItemDelegate {
public:
    explicit CellDelegate(TableView* view) : QStyledItemDelegate(view), view_(view) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        drawCellBar(*painter, option.rect, index, Theme::of(option.palette, option.font).seriesColor(view_->barSlot()));
        QStyledItemDelegate::paint(painter, option, index);
    }

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        QStyledItemDelegate::initStyleOption(option, index);
        const QVariant slot = index.data(SlotRole);
        if (!slot.isValid()) return;
        QPixmap dot(40, 40);
        dot.fill(Qt::transparent);
        if (slot.toInt() >= 0) {
            QPainter painter(&dot);
            painter.setRenderHint(QPainter::Antialiasing);
            painter.setPen(Qt::NoPen);
            painter.setBrush(Theme::of(option->palette, option->font).seriesColor(slot.toInt()));
            painter.drawEllipse(dot.rect());
        }
        option->features |= QStyleOptionViewItem::HasDecoration;
        option->icon = QIcon(dot);
        option->decorationSize = {10, 10};
    }

private:
    TableView* view_;
};

class OutlinedFusion : public QProxyStyle {
public:
    OutlinedFusion() : QProxyStyle("Fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        if (element != PE_IndicatorCheckBox || option->palette.window().color().lightness() >= 128) return;
        painter->save();
        painter->setPen(withAlpha(option->palette.text().color(), 110));
        painter->setBrush(Qt::NoBrush);
        painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
        painter->restore();
    }
};

}  // namespace

QStyle* makeStyle() {
    return new OutlinedFusion;
}

QLabel* plainLabel(const QString& text, bool muted) {
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    label->setMinimumWidth(1);
    if (muted) label->setForegroundRole(QPalette::PlaceholderText);
    return label;
}

Banner::Banner(QWidget* parent) : QFrame(parent), label_(plainLabel()) {
    setStyleSheet("QFrame#banner { background: rgba(213, 94, 0, 40); border-left: 3px solid #D55E00; }");
    setObjectName("banner");
    label_->setWordWrap(true);
    label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* dismiss = new QToolButton;
    dismiss->setText("✕");
    dismiss->setAutoRaise(true);
    dismiss->setAccessibleName("Dismiss the message");
    connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(10, 4, 4, 4);
    row->addWidget(label_, 1);
    row->addWidget(dismiss, 0, Qt::AlignTop);
    hide();
}

void Banner::showMessage(const QString& message) {
    label_->setText(message.left(600));
    show();
}

TableView::TableView(QAbstractItemModel& source, const QString& name, QWidget* parent)
    : QTableView(parent), proxy_(new QSortFilterProxyModel(this)), filter_(new QLineEdit(this)) {
    proxy_->setSourceModel(&source);
    proxy_->setSortRole(SortRole);
    proxy_->setSortCaseSensitivity(Qt::CaseInsensitive);
    proxy_->setFilterCaseSensitivity(Qt::CaseInsensitive);
    setModel(proxy_);
    setObjectName(name);
    setAccessibleName("Table of " + name);
    setItemDelegate(new CellDelegate(this));
    setSortingEnabled(true);
    setSelectionBehavior(SelectRows);
    setHorizontalScrollMode(ScrollPerPixel);
    setTabKeyNavigation(false);
    setShowGrid(false);
    setWordWrap(false);
    setFrameShape(NoFrame);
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
    barSlot_ = slot;
    viewport()->update();
}

void TableView::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Copy)) {
        copyRows();
    } else {
        QTableView::keyPressEvent(event);
    }
}

void TableView::copyRows() const {
    QString text;
    for (int row = -1; row < proxy_->rowCount(); ++row) {
        if (row >= 0 && !selectionModel()->isRowSelected(row)) continue;
        QStringList cells;
        for (int column = 0; column < proxy_->columnCount(); ++column) {
            const QVariant cell =
                row < 0 ? proxy_->headerData(column, Qt::Horizontal) : proxy_->index(row, column).data();
            cells << cell.toString().simplified();
            // A spreadsheet would take such a name for a formula.
            const bool isText = row >= 0 && proxy_->index(row, column).data(SortRole).typeId() == QMetaType::QString;
            if (isText && !cells.back().isEmpty() && QString("=+-@").contains(cells.back().front()))
                cells.back().prepend('\'');
        }
        text += cells.join('\t') + '\n';
    }
    QApplication::clipboard()->setText(text);
}

RunPicker::RunPicker(QWidget* parent) : QComboBox(parent) {
    setAccessibleName("The run shown");
    setSizeAdjustPolicy(AdjustToContents);
    setMinimumWidth(120);
    setMaximumWidth(420);
    connect(this, &QComboBox::activated, this, [this] { pickedId_ = current()->run->id; });
}

void RunPicker::setRuns(ShownRuns runs) {
    runs_ = std::move(runs);
    QStringList labels;
    QStringList listed;
    for (const ShownRun& shown : runs_) labels << shown.label;
    for (int index = 0; index < count(); ++index) listed << itemText(index);
    // Left alone if it is the same, since its list may be open.
    if (labels != listed) {
        clear();
        addItems(labels);
    }
    const auto picked = std::ranges::find_if(runs_, [&](const ShownRun& shown) { return shown.run->id == pickedId_; });
    const int index = picked != runs_.end() ? static_cast<int>(picked - runs_.begin()) : count() - 1;
    if (index != currentIndex()) setCurrentIndex(index);
}

const ShownRun* RunPicker::current() const {
    return currentIndex() < 0 ? nullptr : &runs_[static_cast<std::size_t>(currentIndex())];
}

}  // namespace gfnprof::ui
