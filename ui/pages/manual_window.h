#pragma once

#include <QDialog>
#include <QListWidget>
#include <QTextBrowser>

namespace gfnprof::ui {

/// Shows the README and the documents beside it, which are built into the program.
class ManualWindow : public QDialog {
public:
    explicit ManualWindow(QWidget* parent = nullptr);

    /// `link` is as the README would have it, such as "docs/window.md#live".
    void showPart(const QString& link);

private:
    void followSource(const QUrl& source);

    QListWidget* contents_;
    QTextBrowser* text_;
};

}  // namespace gfnprof::ui
