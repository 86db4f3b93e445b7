#pragma once

#include <QBoxLayout>
#include <QFormLayout>
#include <QLabel>
#include <string>

namespace gfnprof::ui {

QLabel* headingLabel(const std::string& text);
QFormLayout* addForm(QBoxLayout& column, QWidget* body = new QWidget);
/// A form that is folded away under its title.
QFormLayout* addSection(QBoxLayout& column, const std::string& title);

}  // namespace gfnprof::ui
