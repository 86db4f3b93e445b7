#pragma once

#include <QElapsedTimer>
#include <QLabel>
#include <QPushButton>
#include <QStackedWidget>
#include <QTimer>

#include "models/run_feed.h"

namespace gfnprof::ui {

/// A page of the window. With nothing to show it says what to do, and has the button for it.
class Page : public QStackedWidget {
    Q_OBJECT

public:
    /// `manual` is the part of the manual that F1 opens, as a link from the README.
    explicit Page(QString manual, QWidget* parent = nullptr);

    void setCanRun(bool canRun) { run_->setEnabled(canRun); }
    const QString& manual() const { return manual_; }
    /// Asks for the figure that is in view.
    virtual figure::Request figureRequest() const = 0;

Q_SIGNALS:
    void runRequested();

protected:
    QWidget* content() const { return widget(0); }
    /// Shows this in place of the content, unless it is empty.
    void setAdvice(const QString& advice);
    void addToEmptyPage(QPushButton* button);

private:
    QString manual_;
    QLabel* advice_;
    QPushButton* run_;
};

/// A page whose content is worked out from the ticked runs, on the thread of the store.
class SelectionPage : public Page {
public:
    SelectionPage(RunFeed& feed, QString manual, QWidget* parent = nullptr);

protected:
    /// It must not touch the page, which only its completion may do.
    using Work = std::function<Completion(Selection&)>;

    /// Is called only while the page is visible, and for one piece of work at a time.
    virtual Work prepare() = 0;
    /// Has the content worked out again at once.
    void renew() { schedule(0); }
    void showEvent(QShowEvent* /*event*/) override { renew(); }
    RunFeed& feed() const { return *feed_; }

private:
    void schedule(qint64 afterMs);
    void start();

    RunFeed* feed_;
    QTimer timer_;
    QElapsedTimer sinceStart_;
    qint64 pauseMs_ = 0;
    bool isWorking_ = false;
    std::optional<qint64> wantedAfterMs_;
};

}  // namespace gfnprof::ui
