#pragma once

#include <QCheckBox>
#include <QWidget>
#include <functional>
#include <string>
#include <vector>

#include "config/option.h"

namespace gfnprof::ui {

using WordList = std::vector<std::string>;

/// The control for one option, which holds its values as they would be typed.
class OptionField : public QWidget {
    Q_OBJECT

public:
    /// The control that suits the option.
    static OptionField* create(const config::Option& option);

    /// Empty for unset.
    virtual WordList words() const = 0;
    virtual void setWords(const WordList& words) = 0;

Q_SIGNALS:
    /// By the user.
    void edited();
};

/// A tick box per value.
class ChoicesField : public OptionField {
public:
    ChoicesField(const config::Option& option, std::vector<config::Choice> choices, int columns);

    /// A disabled value is left out, even if it is ticked.
    WordList words() const override;
    void setWords(const WordList& words) override;
    /// Disables the values for which there is a reason, and shows it in their tooltips.
    void restrict(const std::function<std::optional<std::string>(const std::string&)>& whyNot);

private:
    std::vector<config::Choice> choices_;
    std::vector<QCheckBox*> boxes_;
};

}  // namespace gfnprof::ui
