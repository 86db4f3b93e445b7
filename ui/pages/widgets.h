#pragma once

// Small widgets that several pages use.

#include <QBoxLayout>
#include <QComboBox>
#include <QFormLayout>
#include <QFrame>
#include <QLabel>
#include <QScrollArea>

#include "models/shown_run.h"

namespace gfnprof::ui {

/// Fusion, with tick boxes that can be seen on a dark background. The caller owns it.
QStyle* makeStyle();

/// Never takes its text for HTML, and is cut short rather than make the window wider.
QLabel* plainLabel(const QString& text = {}, bool muted = false);
QScrollArea* scrolling(QWidget* contents);

QLabel* headingLabel(const std::string& text);
QFormLayout* addForm(QBoxLayout& column, QWidget* body = new QWidget);
/// A form that is folded away under its title.
QFormLayout* addSection(QBoxLayout& column, const std::string& title);

/// A message with a button to dismiss it. Hidden while there is none.
class Banner : public QFrame {
public:
    explicit Banner(QWidget* parent = nullptr);
    void showMessage(const QString& message);

private:
    QLabel* label_;
};

/// Leaves the list alone if it is the same, since it may be open.
void setChoices(QComboBox& box, const QStringList& labels, int current);

/// Picks one of the ticked runs. It follows the newest until the user picks another.
class RunPicker : public QComboBox {
public:
    explicit RunPicker(QWidget* parent = nullptr);
    void setRuns(ShownRuns runs);
    void pick(const std::string& id);
    /// Null if there is none.
    const ShownRun* current() const;

private:
    ShownRuns runs_;
    std::string pickedId_;
};

}  // namespace gfnprof::ui
