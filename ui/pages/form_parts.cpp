#include "pages/form_parts.h"

#include <QToolButton>

#include "pages/widgets.h"

namespace gfnprof::ui {

QLabel* headingLabel(const std::string& text) {
    QLabel* label = plainLabel(qt(text));
    QFont bold = label->font();
    bold.setBold(true);
    label->setFont(bold);
    label->setContentsMargins(0, 4, 0, 0);
    return label;
}

QFormLayout* addForm(QBoxLayout& column, QWidget* body) {
    auto* form = new QFormLayout(body);
    form->setContentsMargins(0, 2, 0, 2);
    form->setVerticalSpacing(4);
    column.addWidget(body);
    return form;
}

QFormLayout* addSection(QBoxLayout& column, const std::string& title) {
    auto* toggle = new QToolButton;
    auto* body = new QWidget;
    toggle->setText(qt("▸ " + title));
    toggle->setObjectName(qt("section " + title));
    toggle->setAccessibleName(qt(title + " options"));
    toggle->setAutoRaise(true);
    QObject::connect(toggle, &QToolButton::clicked, body, [toggle, body, title] {
        body->setVisible(body->isHidden());
        toggle->setText(qt((body->isHidden() ? "▸ " : "▾ ") + title));
    });
    column.addWidget(toggle);
    QFormLayout* form = addForm(column, body);
    body->hide();
    return form;
}

}  // namespace gfnprof::ui
