#include "pages/manual_window.h"

#include <QAbstractTextDocumentLayout>
#include <QDir>
#include <QGridLayout>
#include <QRegularExpression>
#include <QScrollBar>
#include <QShortcut>
#include <QTextBlock>
#include <QTextStream>
#include <QTextTable>

#include "pages/widgets.h"

namespace gfnprof::ui {
namespace {

constexpr int kPictureWidth = 760;

/// Makes the pictures fit the column of text.
class ManualText : public QTextBrowser {
public:
    QVariant loadResource(int type, const QUrl& name) override {
        QVariant resource = QTextBrowser::loadResource(type, name);
        if (type != QTextDocument::ImageResource) return resource;
        QImage picture = QImage::fromData(resource.toByteArray());
        const int width = std::min(kPictureWidth, picture.width() / 2);
        picture = picture.scaledToWidth(qRound(width * devicePixelRatioF()), Qt::SmoothTransformation);
        picture.setDevicePixelRatio(devicePixelRatioF());
        return picture;
    }
};

QString titleOf(const QString& link) {
    QFile file(":/manual/" + link);
    return file.open(QIODevice::ReadOnly) ? QTextStream(&file).readLine().section(' ', 1) : link;
}

void styleTables(const QTextDocument& document, const QColor& rule) {
    for (QTextFrame* frame : document.rootFrame()->childFrames()) {
        auto* table = qobject_cast<QTextTable*>(frame);
        if (table == nullptr) continue;
        QTextTableFormat format = table->format();
        format.setBorderCollapse(true);
        format.setBorderBrush(rule);
        format.setCellPadding(4);
        format.setTopMargin(6);
        format.setBottomMargin(8);
        table->setFormat(format);
    }
}

/// Gives the name by which Markdown links to a heading.
QString anchorOf(const QString& heading) {
    static const QRegularExpression punctuation("[^\\w -]");
    return heading.toLower().remove(punctuation).replace(' ', '-');
}

}  // namespace

ManualWindow::ManualWindow(QWidget* parent) : QDialog(parent), contents_(new QListWidget), text_(new ManualText) {
    setWindowTitle("gfnprof manual");
    setObjectName("manual");
    text_->setObjectName("manual text");
    text_->setAccessibleName("The manual");
    text_->setOpenExternalLinks(true);
    text_->document()->setDocumentMargin(16);
    contents_->setAccessibleName("Contents");
    contents_->setFixedWidth(fontMetrics().averageCharWidth() * 34);
    contents_->setWordWrap(true);
    contents_->setSpacing(2);
    QStringList links{"README.md", "docs/tour.md", "docs/window.md"};
    for (const QString& name : QDir(":/manual/docs").entryList({"*.md"})) links << "docs/" + name;
    links.removeDuplicates();
    for (const QString& link : links) (new QListWidgetItem(titleOf(link), contents_))->setData(Qt::UserRole, link);
    connect(contents_, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* item) {
        if (item != nullptr) showPart(item->data(Qt::UserRole).toString());
    });
    connect(text_, &QTextBrowser::sourceChanged, this, &ManualWindow::followSource);

    QToolButton* back = toolButton(Icon::Back, "Back");
    back->setEnabled(false);
    connect(back, &QToolButton::clicked, text_, &QTextBrowser::backward);
    connect(text_, &QTextBrowser::backwardAvailable, back, &QWidget::setEnabled);
    auto* find = new QLineEdit;
    find->setPlaceholderText("Find on this page");
    find->setAccessibleName("Find on this page");
    connect(find, &QLineEdit::returnPressed, this, [this, find] {
        if (text_->find(find->text())) return;
        text_->moveCursor(QTextCursor::Start);
        text_->find(find->text());
    });
    new QShortcut(QKeySequence::Find, this, [find] { find->setFocus(); });
    auto* grid = new QGridLayout(this);
    grid->addWidget(back, 0, 0, Qt::AlignLeft);
    grid->addWidget(find, 0, 1, Qt::AlignRight);
    grid->addWidget(contents_, 1, 0);
    grid->addWidget(text_, 1, 1);
    resize(contents_->width() + kPictureWidth + 90, 660);
}

void ManualWindow::showPart(const QString& link) {
    show();
    raise();
    text_->setSource("qrc:/manual/" + link, QTextDocument::MarkdownResource);
}

void ManualWindow::followSource(const QUrl& source) {
    styleTables(*text_->document(), palette().color(QPalette::Mid));
    const QSignalBlocker blocker(contents_);
    for (int row = 0; row < contents_->count(); ++row) {
        if (source.fileName() == QUrl(contents_->item(row)->data(Qt::UserRole).toString()).fileName())
            contents_->setCurrentRow(row);
    }
    // Qt gives the headings of Markdown no anchors.
    for (QTextBlock block = text_->document()->begin(); source.hasFragment() && block.isValid(); block = block.next()) {
        if (block.blockFormat().headingLevel() == 0 || anchorOf(block.text()) != source.fragment()) continue;
        text_->setTextCursor(QTextCursor(block));
        text_->document()->documentLayout()->blockBoundingRect(text_->document()->lastBlock());
        text_->verticalScrollBar()->setValue(
            qRound(text_->document()->documentLayout()->blockBoundingRect(block).top()) - 8);
        return;
    }
}

}  // namespace gfnprof::ui
