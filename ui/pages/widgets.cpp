#include "pages/widgets.h"

#include <QHBoxLayout>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>
#include <QToolButton>
#include <algorithm>
#include <utility>

#include "charts/theme.h"

namespace gfnprof::ui {
namespace {

class ElidingLabel : public QLabel {
public:
    using QLabel::QLabel;

protected:
    void paintEvent(QPaintEvent* event) override {
        if (wordWrap() || sizeHint().width() <= width()) {
            QLabel::paintEvent(event);
            return;
        }
        QStringList lines = text().split('\n');
        for (QString& line : lines) line = fontMetrics().elidedText(line, Qt::ElideRight, contentsRect().width());
        QPainter painter(this);
        painter.setPen(palette().color(foregroundRole()));
        painter.drawText(contentsRect(), static_cast<int>(alignment()), lines.join('\n'));
    }
};

class OutlinedFusion : public QProxyStyle {
public:
    OutlinedFusion() : QProxyStyle("Fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        const bool isBox = element == PE_IndicatorCheckBox || element == PE_FrameLineEdit;
        if (!isBox || option->palette.window().color().lightness() >= 128) return;
        painter->save();
        painter->setPen(withAlpha(option->palette.text().color(), element == PE_IndicatorCheckBox ? 110 : 50));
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
    auto* label = new ElidingLabel(text);
    label->setTextFormat(Qt::PlainText);
    label->setMinimumWidth(1);
    if (muted) label->setForegroundRole(QPalette::PlaceholderText);
    return label;
}

QScrollArea* scrolling(QWidget* contents) {
    auto* area = new QScrollArea;
    area->setWidget(contents);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    return area;
}

QLabel* headingLabel(const std::string& text) {
    QLabel* label = plainLabel(qt(text));
    QFont bold = label->font();
    bold.setBold(true);
    label->setFont(bold);
    label->setContentsMargins(0, 4, 0, 0);
    return label;
}

QFormLayout* addForm(QBoxLayout& column, QWidget* body) {
    auto* form = new QFormLayout(body);
    form->setContentsMargins(0, 2, 0, 2);
    form->setVerticalSpacing(4);
    column.addWidget(body);
    return form;
}

QFormLayout* addSection(QBoxLayout& column, const std::string& title) {
    auto* toggle = new QToolButton;
    auto* body = new QWidget;
    toggle->setText(qt("▸ " + title));
    toggle->setObjectName(qt("section " + title));
    toggle->setAccessibleName(qt(title + " options"));
    toggle->setAutoRaise(true);
    QObject::connect(toggle, &QToolButton::clicked, body, [toggle, body, title] {
        body->setVisible(body->isHidden());
        toggle->setText(qt((body->isHidden() ? "▸ " : "▾ ") + title));
    });
    column.addWidget(toggle);
    QFormLayout* form = addForm(column, body);
    body->hide();
    return form;
}

Banner::Banner(QWidget* parent) : QFrame(parent), label_(plainLabel()) {
    // A style sheet would keep the text's colour when the theme changes.
    QPalette tint;
    tint.setColor(QPalette::Window, QColor(213, 94, 0, 50));
    setPalette(tint);
    setAutoFillBackground(true);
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
    label_->setText(printableLines(message.left(1000)));
    show();
}

void setChoices(QComboBox& box, const QStringList& labels, int current) {
    QStringList listed;
    for (int index = 0; index < box.count(); ++index) listed << box.itemText(index);
    if (labels != listed) {
        box.clear();
        box.addItems(labels);
    }
    if (current != box.currentIndex()) box.setCurrentIndex(current);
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
    for (const ShownRun& shown : runs_) labels << shown.label;
    const auto picked = std::ranges::find_if(runs_, [&](const ShownRun& shown) { return shown.run->id == pickedId_; });
    setChoices(*this, labels, static_cast<int>(picked != runs_.end() ? picked - runs_.begin() : labels.size() - 1));
}

void RunPicker::pick(const std::string& id) {
    pickedId_ = id;
    setRuns(runs_);
}

const ShownRun* RunPicker::current() const {
    return currentIndex() < 0 ? nullptr : &runs_[static_cast<std::size_t>(currentIndex())];
}

}  // namespace gfnprof::ui
