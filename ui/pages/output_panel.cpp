#include "pages/output_panel.h"

#include <QFile>
#include <QFileInfo>
#include <QFontDatabase>
#include <QRegularExpression>
#include <QScrollBar>
#include <utility>

#include "backends/script_session.h"
#include "config/backends.h"

namespace gfnprof::ui {
namespace {

constexpr qint64 kShownBytes = 100'000;

/// A progress bar writes over its line after a carriage return, and colours come as escape sequences.
QString asOnTerminal(QString text) {
    static const QRegularExpression escapes("\x1b\\[[0-?]*[ -/]*[@-~]");
    QStringList lines = text.remove(escapes).split('\n');
    for (QString& line : lines) line = line.section('\r', -1, -1, QString::SectionSkipEmpty).left(2000);
    while (!lines.isEmpty() && lines.back().isEmpty()) lines.pop_back();
    return lines.join('\n');
}

}  // namespace

OutputPanel::OutputPanel(Library library, QWidget* parent)
    : QWidget(parent), library_(std::move(library)), picker_(new RunPicker), text_(new QPlainTextEdit) {
    picker_->setObjectName("output shown");
    text_->setObjectName("script output");
    text_->setAccessibleName("The script's output");
    text_->setPlaceholderText("The script has printed nothing.");
    text_->setReadOnly(true);
    text_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    text_->setLineWrapMode(QPlainTextEdit::NoWrap);
    text_->setFrameShape(QFrame::NoFrame);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(text_, 1);
    row->addWidget(picker_, 0, Qt::AlignTop);
    connect(picker_, &QComboBox::activated, this, &OutputPanel::refresh);
    connect(&timer_, &QTimer::timeout, this, &OutputPanel::refresh);
    timer_.start(500);
}

bool OutputPanel::setRuns(ShownRuns runs) {
    std::erase_if(runs, [](const ShownRun& shown) { return !config::runsScript(shown.run->config); });
    picker_->setRuns(std::move(runs));
    refresh();
    return picker_->count() > 0;
}

void OutputPanel::pick(const std::string& id) {
    picker_->pick(id);
    refresh();
}

void OutputPanel::refresh() {
    if (!isVisible() || picker_->current() == nullptr) return;
    const Run& run = *picker_->current()->run;
    QFile file(library_.contains(run.id) ? qt((library_.folder() / run.id / kScriptOutputFile).string()) : "");
    const QString state = qt(run.id + " " + run.stateText() + " ") + QString::number(file.size());
    const QString before = std::exchange(shownState_, state);
    if (before == state) return;
    // A run from a file has only the last words of a script that failed.
    QString printed = qt(run.output);
    if (file.exists() && file.open(QIODevice::ReadOnly)) {
        const bool isCut = file.size() > kShownBytes && file.seek(file.size() - kShownBytes);
        printed = (isCut ? "[Earlier output is in " + file.fileName() + ".]\n" : "") +
                  QString::fromUtf8(file.read(kShownBytes));
    }
    QScrollBar& bar = *text_->verticalScrollBar();
    const bool follows = bar.value() == bar.maximum() || !before.startsWith(qt(run.id + " "));
    const int position = bar.value();
    text_->setPlainText(asOnTerminal(printed));
    bar.setValue(follows ? bar.maximum() : position);
}

}  // namespace gfnprof::ui
