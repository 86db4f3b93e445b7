#pragma once

#include <QFormLayout>
#include <QLabel>
#include <QPushButton>
#include <map>
#include <optional>

#include "backends/backend.h"
#include "config/request.h"
#include "pages/option_field.h"

namespace gfnprof::ui {

/// The form for a sweep, made from the declarations of the options, with the buttons that start and stop it.
class OptionsPanel : public QWidget {
    Q_OBJECT

public:
    explicit OptionsPanel(const Backend& backend, QWidget* parent = nullptr);

    /// Only what differs from the preset or the defaults. Empty while the form has an error, which it then shows.
    const std::optional<config::Request>& request() const { return request_; }
    void setRequest(const config::Request& request);
    void setRunning(bool running);
    /// As it is typed, whichever backends are ticked.
    std::optional<std::string> python() const;
    /// Reads the form again.
    void validate();

    /// Compares eager with step on the CPU.
    static config::Request firstRequest();

Q_SIGNALS:
    void runRequested();
    void stopRequested();
    void requestChanged();
    void pythonRequested();

private:
    struct Row {
        OptionField* field = nullptr;
        QFormLayout* form = nullptr;
    };

    QWidget* buildForm();
    void addRow(QFormLayout& form, const config::Option& option);
    ChoicesField* addChoices(QBoxLayout& column, const config::Option& option,
                             const std::vector<config::Choice>& choices, int columns);
    WordList wordsOf(std::string_view key) const { return rows_.at(std::string(key)).field->words(); }
    WordList wordsIn(const config::Request& request, const config::Option& option) const;
    config::Request presetAlone() const;
    bool applies(const config::Option& option) const;
    void restrictChoices();
    config::Request readForm() const;

    const Backend* backend_;
    std::map<std::string, Row> rows_;
    ChoicesField* losses_ = nullptr;
    ChoicesField* modes_ = nullptr;
    QLabel* presetNote_;
    QLabel* scheduleNote_;
    QPushButton* setUpPython_;
    QLabel* summary_;
    QPushButton* run_;
    QPushButton* stop_;
    std::optional<config::Request> request_;
    bool running_ = false;
};

}  // namespace gfnprof::ui
