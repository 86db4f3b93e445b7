#include "pages/names_form.h"

#include <QLineEdit>
#include <algorithm>
#include <utility>

#include "models/shown_run.h"

namespace gfnprof::ui {
namespace {

constexpr std::size_t kMostNames = 60;

}  // namespace

NamesForm::NamesForm(std::shared_ptr<Names> names, QWidget* parent)
    : QWidget(parent), names_(std::move(names)), form_(new QFormLayout(this)) {
    form_->setContentsMargins({});
}

void NamesForm::setOldNames(const std::vector<std::string>& oldNames) {
    std::vector<std::string> shown = oldNames;
    shown.resize(std::min(shown.size(), kMostNames));
    if (std::exchange(listed_, shown) == shown) return;
    while (form_->rowCount() > 0) form_->removeRow(0);
    for (const std::string& name : listed_) {
        auto* field = new QLineEdit(qt(names_->byOld.contains(name) ? names_->byOld.at(name) : ""));
        field->setPlaceholderText(oneLine(name));
        field->setToolTip(plainToolTip(qt(name)));
        field->setObjectName(qt("name of " + name));
        field->setAccessibleName(qt("New name of " + name));
        connect(field, &QLineEdit::textChanged, this, [this, name](const QString& text) {
            names_->byOld[name] = text.toStdString();
            if (text.isEmpty()) names_->byOld.erase(name);
            Q_EMIT changed();
        });
        form_->addRow(field);
    }
}

Names NamesForm::names() const {
    Names shown = *names_;
    std::erase_if(shown.byOld, [this](const auto& entry) { return std::ranges::count(listed_, entry.first) == 0; });
    return shown;
}

}  // namespace gfnprof::ui
