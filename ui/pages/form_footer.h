#pragma once

#include <QLabel>
#include <QPushButton>

#include "config/request.h"
#include "models/shown_run.h"

namespace gfnprof::ui {

/// Says what the form would run and for how long, or what is wrong with it, and has the buttons that start and stop it.
class FormFooter : public QWidget {
    Q_OBJECT

public:
    explicit FormFooter(QWidget* parent = nullptr);

    /// `earlier` are the runs from which the time is estimated.
    void showCases(const std::vector<config::Case>& cases, const RunSnapshot& earlier);
    void showError(const QString& message);
    void setRunning(bool running);

Q_SIGNALS:
    void runRequested();
    void stopRequested();

private:
    QLabel* summary_;
    QLabel* estimate_;
    QPushButton* run_;
    QPushButton* stop_;
    bool isValid_ = false;
};

}  // namespace gfnprof::ui
