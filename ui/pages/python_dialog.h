#pragma once

#include <QDialog>
#include <QLabel>
#include <QPlainTextEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QThreadPool>
#include <atomic>

#include "backends/python.h"

namespace gfnprof::ui {

/// Makes the private Python of a backend. Closing it stops that.
class PythonDialog : public QDialog {
public:
    /// `found` is the Python that the backend would use now, if there is one.
    PythonDialog(config::PythonNeed need, const std::optional<std::string>& found, QWidget* parent = nullptr);
    ~PythonDialog() override { stop_ = true; }

private:
    void start();
    void showProgress(const python::SetUpProgress& progress);
    void showEnd(const QString& message, bool succeeded);

    config::PythonNeed need_;
    QLabel* stage_;
    QProgressBar* bar_;
    QPlainTextEdit* output_;
    QPushButton* install_;
    QPushButton* close_;
    std::atomic<bool> stop_ = false;
    QThreadPool pool_;  ///< Last, so that it waits for the work while the rest still exists.
};

}  // namespace gfnprof::ui
