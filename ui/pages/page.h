#pragma once

#include <QElapsedTimer>
#include <QLabel>
#include <QPushButton>
#include <QStackedWidget>
#include <QTimer>

#include "models/run_list_model.h"

namespace gfnprof::ui {

/// A page that follows the ticked runs. With nothing to show it says what to do, and has the button for it.
class Page : public QStackedWidget {
    Q_OBJECT

public:
    explicit Page(const RunListModel& model, QWidget* parent = nullptr);
    void setCanRun(bool canRun) { run_->setEnabled(canRun); }

Q_SIGNALS:
    void runRequested();

protected:
    /// Takes the ticked runs, whose pointers are valid until the next call. Returns what to say instead, if anything.
    virtual QString setRuns(const ShownRuns& runs) = 0;
    /// Draws them. Called only while the page is visible, and rarely enough to leave the thread mostly idle.
    virtual void redraw() = 0;

    const RunListModel& model() const { return *model_; }
    QWidget* content() const { return widget(0); }
    /// Takes the ticked runs again.
    void follow();
    void addToEmptyPage(QPushButton* button);
    void showEvent(QShowEvent* event) override;

private:
    void redrawNow();

    const RunListModel* model_;
    QLabel* advice_;
    QPushButton* run_;
    QTimer redrawTimer_;
    QElapsedTimer sinceRedraw_;
    qint64 pauseMs_ = 0;
};

}  // namespace gfnprof::ui
