#include "pages/log_panel.h"

#include <QFontDatabase>
#include <QTime>

#include "models/shown_run.h"

namespace gfnprof::ui {

LogPanel::LogPanel(QWidget* parent)
    : QPlainTextEdit(parent), listener_([this](log::Level level, const std::string& message) {
          QString line = QTime::currentTime().toString("HH:mm:ss  ");
          if (level > log::Level::Info) line += level == log::Level::Warning ? "Warning: " : "Error: ";
          QMetaObject::invokeMethod(
              this, [this, text = line + printableLines(qt(message))] { appendPlainText(text); }, Qt::QueuedConnection);
      }) {
    setObjectName("log");
    setAccessibleName("Log");
    setReadOnly(true);
    setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    setLineWrapMode(NoWrap);
    setFrameShape(NoFrame);
    setMaximumBlockCount(5000);
}

}  // namespace gfnprof::ui
