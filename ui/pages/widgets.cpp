#include "pages/widgets.h"

#include <QAbstractItemView>
#include <QHBoxLayout>
#include <QPainter>
#include <algorithm>
#include <utility>

#include "charts/theme.h"

namespace gfnprof::ui {
namespace {

class ElidingLabel : public QLabel {
public:
    using QLabel::QLabel;

    void setTone(int tone) {
        tone_ = tone;
        update();
    }

protected:
    void paintEvent(QPaintEvent* event) override {
        if (tone_ != 0) {
            QPainter painter(this);
            painter.setPen(Theme::of(palette(), font()).toneColor(tone_));
            painter.drawText(contentsRect(), static_cast<int>(alignment()) | (wordWrap() ? Qt::TextWordWrap : 0),
                             text());
            return;
        }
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

private:
    int tone_ = 0;
};

void setTint(QFrame& frame, const QColor& color) {
    // A style sheet would keep the text's colour when the theme changes.
    QPalette tinted;
    tinted.setColor(QPalette::Window, withAlpha(color, 50));
    frame.setPalette(tinted);
    frame.setAutoFillBackground(true);
    frame.setBackgroundRole(QPalette::Window);
}

}  // namespace

QLabel* plainLabel(const QString& text, bool muted) {
    auto* label = new ElidingLabel(text);
    label->setTextFormat(Qt::PlainText);
    label->setMinimumWidth(1);
    if (muted) label->setForegroundRole(QPalette::PlaceholderText);
    return label;
}

void setTone(QLabel& label, int tone) {
    dynamic_cast<ElidingLabel&>(label).setTone(tone);
}

QToolButton* toolButton(Icon icon, const QString& text, bool showsText) {
    auto* button = new QToolButton;
    button->setIcon(iconOf(icon));
    button->setText(text);
    button->setToolTip(showsText ? "" : text);
    button->setToolButtonStyle(showsText ? Qt::ToolButtonTextBesideIcon : Qt::ToolButtonIconOnly);
    button->setAutoRaise(true);
    return button;
}

QTabBar* tabBar(const QString& name, const QStringList& titles) {
    auto* bar = new QTabBar;
    bar->setObjectName(name);
    bar->setDocumentMode(true);
    bar->setDrawBase(false);
    bar->setExpanding(false);
    bar->setUsesScrollButtons(false);
    for (const QString& title : titles) bar->addTab(title);
    return bar;
}

QFrame* tintedFrame(const QColor& tint) {
    auto* frame = new QFrame;
    setTint(*frame, tint);
    return frame;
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
    const QString shown = qt(title).replace("&", "&&");
    toggle->setText("▸ " + shown);
    toggle->setObjectName(qt("section " + title));
    toggle->setAccessibleName(qt(title + " options"));
    toggle->setAutoRaise(true);
    QObject::connect(toggle, &QToolButton::clicked, body, [toggle, body, shown] {
        body->setVisible(body->isHidden());
        toggle->setText((body->isHidden() ? "▸ " : "▾ ") + shown);
    });
    column.addWidget(toggle);
    QFormLayout* form = addForm(column, body);
    body->hide();
    return form;
}

Banner::Banner(QWidget* parent) : QFrame(parent), label_(plainLabel()) {
    setTint(*this, QColor(0xD55E00));
    setObjectName("banner");
    label_->setWordWrap(true);
    label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    QToolButton* dismiss = toolButton(Icon::Close, "Dismiss the message", false);
    connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(10, 4, 4, 4);
    row->addWidget(label_, 1);
    row->addWidget(dismiss, 0, Qt::AlignTop);
    hide();
}

void Banner::withdraw(const QString& cause) {
    if (cause == cause_) hide();
}

void Banner::showMessage(const QString& message, const QString& cause) {
    cause_ = cause;
    label_->setText(printableLines(message.left(1000)));
    show();
}

void setChoices(QComboBox& box, const QStringList& labels, int current, int widest) {
    QStringList listed;
    for (int index = 0; index < box.count(); ++index) listed << box.itemText(index);
    if (labels != listed) {
        // Measuring each of a thousand labels would take long, so the longest stands for all.
        const auto longest = std::ranges::max_element(labels, {}, &QString::size);
        const int width = longest != labels.end() ? box.fontMetrics().horizontalAdvance(*longest) : 0;
        box.setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        box.setFixedWidth(std::min(width, widest * box.fontMetrics().averageCharWidth()) + 40);
        box.view()->setMinimumWidth(std::min(width + 40, 700));
        box.clear();
        box.addItems(labels);
    }
    if (current != box.currentIndex()) box.setCurrentIndex(current);
}

RunPicker::RunPicker(QWidget* parent) : QComboBox(parent) {
    setAccessibleName("The run shown");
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
