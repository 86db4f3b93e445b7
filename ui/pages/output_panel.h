#pragma once

#include <QPlainTextEdit>
#include <QTimer>

#include "library/library.h"
#include "pages/widgets.h"

namespace gfnprof::ui {

/// What a script has printed, as it prints it.
class OutputPanel : public QWidget {
public:
    explicit OutputPanel(Library library, QWidget* parent = nullptr);

    /// Takes the ticked runs, and says whether any is of a script that gfnprof has started.
    bool setRuns(ShownRuns runs);
    void pick(const std::string& id);

protected:
    void showEvent(QShowEvent* /*event*/) override { refresh(); }

private:
    void refresh();

    Library library_;
    RunPicker* picker_;
    QPlainTextEdit* text_;
    QTimer timer_;
    QString shownState_;  ///< Is equal for as long as the text would be.
};

}  // namespace gfnprof::ui
