#pragma once

#include <QFormLayout>
#include <QLabel>
#include <QPushButton>
#include <QRadioButton>
#include <map>
#include <optional>

#include "backends/backend.h"
#include "config/backends.h"
#include "config/request.h"
#include "models/run_tree_model.h"
#include "pages/form_footer.h"
#include "pages/option_field.h"
#include "pages/script_field.h"

namespace gfnprof::ui {

/// The form for a sweep, made from the declarations of the options.
class OptionsPanel : public QWidget {
    Q_OBJECT

public:
    /// The model's newest runs tell how long the form's will take.
    OptionsPanel(const Backend& backend, const RunTreeModel& runs, QWidget* parent = nullptr);

    /// Only what differs from the preset or the defaults. Empty while the form has an error, which it then shows.
    const std::optional<config::Request>& request() const { return request_; }
    void setRequest(const config::Request& request);
    /// Turns to "My script", with these files.
    void setScriptFiles(const QStringList& paths);
    /// Adds the form's script to the recent ones.
    void rememberScript();
    FormFooter& footer() const { return *footer_; }
    /// As it is typed, whichever backends are ticked.
    std::optional<std::string> python() const;
    /// The Python that a backend would use with this form.
    std::optional<std::string> findPython(const config::PythonNeed& need) const;
    /// The first that a ticked backend lacks, else the first of a ticked backend, else the main one.
    const config::PythonNeed& pythonToSetUp() const;
    /// Reads the form again.
    void validate();

    /// Compares eager with step on the CPU.
    static config::Request firstRequest();

Q_SIGNALS:
    void requestChanged();
    void pythonRequested();

private:
    struct Row {
        OptionField* field = nullptr;
        QFormLayout* form = nullptr;
    };

    QWidget* buildForm();
    QLayout* buildSwitch();
    QWidget* buildWorkloads();
    QWidget* buildScript();
    QLabel* rowLabel(const QString& text) const;
    void addRow(QFormLayout& form, const config::Option& option);
    ChoicesField* addChoices(QBoxLayout& column, const config::Option& option,
                             const std::vector<config::Choice>& choices, int columns);
    bool isForScript() const { return myScript_->isChecked(); }
    /// Puts the fields aside, and brings back those that the other kind of case last had.
    void swapForms();
    WordList wordsOf(std::string_view key) const;
    void setWords(std::string_view key, const WordList& words);
    WordList wordsIn(const config::Request& request, const config::Option& option) const;
    /// Has the preset, or else the backend of scripts, from which the defaults follow.
    config::Request baseRequest() const;
    bool applies(const config::Option& option) const;
    bool isTicked(const config::PythonNeed& need) const;
    void restrictChoices();
    config::Request readForm() const;

    const Backend* backend_;
    const RunTreeModel* runs_;
    std::map<std::string, Row> rows_;
    std::map<const QFormLayout*, QWidget*> sectionOf_;  ///< Each holds a folded form and its title.
    config::Words otherForm_;
    QRadioButton* builtIn_;
    QRadioButton* myScript_;
    QWidget* workloads_ = nullptr;
    QWidget* scriptBox_ = nullptr;
    ScriptField* script_ = nullptr;
    OptionField* scriptPython_ = nullptr;  ///< Mirrors the Python's own row.
    QLabel* deviceNote_;
    ChoicesField* losses_ = nullptr;
    ChoicesField* modes_ = nullptr;
    QLabel* presetNote_;
    QLabel* scheduleNote_;
    QPushButton* setUpPython_;
    FormFooter* footer_;
    std::optional<config::Request> request_;
};

}  // namespace gfnprof::ui
