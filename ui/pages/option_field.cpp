#include "pages/option_field.h"

#include <QComboBox>
#include <QGridLayout>
#include <QLineEdit>
#include <algorithm>
#include <utility>

#include "base/text.h"
#include "models/shown_run.h"

namespace gfnprof::ui {
namespace {

WordList splitWords(const QString& text) {
    WordList words;
    for (const QString& word : text.simplified().split(' ', Qt::SkipEmptyParts)) words.push_back(word.toStdString());
    return words;
}

template <typename Control>
class SingleField : public OptionField {
protected:
    explicit SingleField(const config::Option& option) : control_(new Control) {
        control_->setObjectName(qt(option.key));
        control_->setAccessibleName(qt(option.label));
        control_->setToolTip(plainToolTip(
            qt(option.help + ".\n" + option.flag() + ": " + option.allowed() +
               (option.many && std::is_same_v<Control, QLineEdit> ? "; several are separated by spaces" : ""))));
        setFocusProxy(control_);
        auto* row = new QHBoxLayout(this);
        row->setContentsMargins({});
        row->addWidget(control_);
    }

    Control& control() const { return *control_; }

private:
    Control* control_;
};

class TextField : public SingleField<QLineEdit> {
public:
    explicit TextField(const config::Option& option)
        : SingleField(option), isText_(option.type == config::Type::Text), isOneWord_(isText_ && !option.many) {
        control().setPlaceholderText(option.initial ? qt(toText(*option.initial)) : "unset");
        connect(&control(), &QLineEdit::textEdited, this, &OptionField::edited);
    }
    WordList words() const override {
        const QString text = control().text().trimmed();
        const WordList whole = text.isEmpty() ? WordList() : WordList{text.toStdString()};
        if (!isText_) return splitWords(text);
        return isOneWord_ ? whole : text::shellWords(text.toStdString()).value_or(whole);
    }
    void setWords(const WordList& words) override {
        control().setText(qt(isText_ && !isOneWord_ ? text::shellLine(words) : text::join(words, " ")));
    }

private:
    bool isText_;
    bool isOneWord_;
};

class SwitchField : public SingleField<QCheckBox> {
public:
    explicit SwitchField(const config::Option& option) : SingleField(option) {
        connect(&control(), &QCheckBox::clicked, this, &OptionField::edited);
    }
    WordList words() const override { return {toText(control().isChecked())}; }
    void setWords(const WordList& words) override { control().setChecked(words == WordList{"on"}); }
};

class ListField : public SingleField<QComboBox> {
public:
    explicit ListField(const config::Option& option) : SingleField(option) {
        if (!option.initial) control().addItem(option.key == opt::preset ? "custom" : "unset", QString());
        for (const config::Choice& choice : option.choices) {
            control().addItem(qt(choice.label), qt(choice.name));
            control().setItemData(control().count() - 1, qt(choice.help), Qt::ToolTipRole);
        }
        control().setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        connect(&control(), &QComboBox::activated, this, &OptionField::edited);
    }
    WordList words() const override { return splitWords(control().currentData().toString()); }
    void setWords(const WordList& words) override {
        control().setCurrentIndex(std::max(0, control().findData(qt(text::join(words, " ")))));
    }
};

}  // namespace

OptionField* OptionField::create(const config::Option& option) {
    if (option.type == config::Type::Switch && option.many) {
        return new ChoicesField(option, {{"off", "off", option.help}, {"on", "on", option.help}}, 2);
    }
    if (option.type == config::Type::Switch) return new SwitchField(option);
    if (option.type == config::Type::Choice && option.many) return new ChoicesField(option, option.choices, 1);
    if (option.type == config::Type::Choice) return new ListField(option);
    return new TextField(option);
}

ChoicesField::ChoicesField(const config::Option& option, std::vector<config::Choice> choices, int columns)
    : choices_(std::move(choices)) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setSpacing(2);
    for (const config::Choice& choice : choices_) {
        auto* box = new QCheckBox(qt(choice.label));
        box->setObjectName(qt(option.key + " " + choice.name));
        box->setAccessibleName(qt(option.label + " " + choice.label));
        box->setToolTip(plainToolTip(qt(choice.help)));
        connect(box, &QCheckBox::clicked, this, &OptionField::edited);
        const int place = static_cast<int>(boxes_.size());
        grid->addWidget(box, place / columns, place % columns);
        grid->setColumnStretch(place % columns, 1);
        boxes_.push_back(box);
    }
}

WordList ChoicesField::words() const {
    WordList words;
    for (std::size_t i = 0; i < boxes_.size(); ++i) {
        if (boxes_[i]->isChecked() && boxes_[i]->isEnabledTo(this)) words.push_back(choices_[i].name);
    }
    return words;
}

void ChoicesField::setWords(const WordList& words) {
    for (std::size_t i = 0; i < boxes_.size(); ++i)
        boxes_[i]->setChecked(std::ranges::count(words, choices_[i].name) > 0);
}

void ChoicesField::restrict(const std::function<std::optional<std::string>(const std::string&)>& whyNot) {
    for (std::size_t i = 0; i < boxes_.size(); ++i) {
        const auto reason = whyNot(choices_[i].name);
        boxes_[i]->setEnabled(!reason);
        boxes_[i]->setToolTip(plainToolTip(qt(reason ? "Not available: " + *reason : choices_[i].help)));
    }
}

}  // namespace gfnprof::ui
