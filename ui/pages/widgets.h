#pragma once

// Small widgets that several pages use.

#include <QBoxLayout>
#include <QComboBox>
#include <QFormLayout>
#include <QFrame>
#include <QLabel>
#include <QScrollArea>
#include <QTabBar>
#include <QToolButton>

#include "models/shown_run.h"
#include "pages/icons.h"

namespace gfnprof::ui {

/// Never takes its text for HTML, and is cut short rather than make the window wider.
QLabel* plainLabel(const QString& text = {}, bool muted = false);
/// Colours a label of `plainLabel` as good news if `tone` is above 0, and as bad news if it is below.
void setTone(QLabel& label, int tone);
QToolButton* toolButton(Icon icon, const QString& text, bool showsText = true);
QTabBar* tabBar(const QString& name, const QStringList& titles);
QFrame* tintedFrame(const QColor& tint);
QScrollArea* scrolling(QWidget* contents);

QLabel* headingLabel(const std::string& text);
QFormLayout* addForm(QBoxLayout& column, QWidget* body = new QWidget);
/// A form that is folded away under its title.
QFormLayout* addSection(QBoxLayout& column, const std::string& title);

/// A message with a button to dismiss it. Hidden while there is none.
class Banner : public QFrame {
public:
    explicit Banner(QWidget* parent = nullptr);
    /// `cause` names what has led to the message.
    void showMessage(const QString& message, const QString& cause = {});
    /// Hides the message if it has this cause.
    void withdraw(const QString& cause);

private:
    QString cause_;
    QLabel* label_;
};

/// Leaves the list alone if it is the same, since it may be open. The box is at most about `widest` letters wide.
void setChoices(QComboBox& box, const QStringList& labels, int current, int widest = 50);

/// Picks one of the ticked runs. It follows the newest until the user picks another.
class RunPicker : public QComboBox {
public:
    explicit RunPicker(QWidget* parent = nullptr);
    void setRuns(ShownRuns runs);
    void pick(const std::string& id);
    const std::string& pickedId() const { return pickedId_; }
    /// Null if there is none.
    const ShownRun* current() const;

private:
    ShownRuns runs_;
    std::string pickedId_;
};

}  // namespace gfnprof::ui
