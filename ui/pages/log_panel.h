#pragma once

#include <QPlainTextEdit>

#include "base/log.h"

namespace gfnprof::ui {

/// The latest messages of the log.
class LogPanel : public QPlainTextEdit {
public:
    explicit LogPanel(QWidget* parent = nullptr);

private:
    log::Listener listener_;
};

}  // namespace gfnprof::ui
