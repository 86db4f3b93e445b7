#include "pages/options_panel.h"

#include <algorithm>
#include <set>
#include <utility>

#include "backends/python.h"
#include "base/text.h"
#include "config/backends.h"
#include "config/options.h"
#include "config/schedule.h"
#include "pages/widgets.h"
#include "pages/window_settings.h"

namespace gfnprof::ui {
namespace {

/// Each case with each of the words, if there are any, as its value of `key`.
std::vector<Values> combine(const std::vector<Values>& cases, std::string_view key, const WordList& words) {
    std::vector<Values> combined;
    for (const std::string& word : words) {
        for (const Values& each : cases) combined.emplace_back(each).set(key, word);
    }
    return words.empty() ? cases : combined;
}

/// Whether a backend of the request has a default of its own for the option, which no field can show.
bool dependsOnBackend(const config::Request& request, const config::Option& option) {
    if (request.isForScript()) return false;
    return std::ranges::any_of(request.valuesOf(config::option(opt::backend)), [&](const Value& backend) {
        return request.valuesOf(option, {{std::string(opt::backend), backend}}) != request.valuesOf(option);
    });
}

/// Gives the preset's note, unless the form overrides all that its ties set.
QString noteOn(const std::optional<config::Request>& request) {
    if (!request || !request->has(opt::preset)) return {};
    const config::Preset& preset = *config::findPreset(toText(request->valuesOf(config::option(opt::preset)).front()));
    const auto holds = [&](const config::Tie& tie) {
        return std::ranges::any_of(tie.values, [&](const auto& entry) { return !request->has(entry.first); });
    };
    return std::ranges::any_of(preset.ties, holds) ? qt(preset.note) : QString();
}

}  // namespace

OptionsPanel::OptionsPanel(const Backend& backend, const RunTreeModel& runs, QWidget* parent)
    : QWidget(parent),
      backend_(&backend),
      runs_(&runs),
      builtIn_(new QRadioButton("Built-in workload")),
      myScript_(new QRadioButton("My script")),
      deviceNote_(plainLabel("With none ticked, the script chooses.", true)),
      presetNote_(plainLabel({}, true)),
      scheduleNote_(plainLabel({}, true)),
      setUpPython_(new QPushButton),
      footer_(new FormFooter) {
    QScrollArea* scroll = scrolling(buildForm());
    scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroll->setFocusPolicy(Qt::NoFocus);
    setMinimumWidth(fontMetrics().averageCharWidth() * 42);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(buildSwitch());
    column->addWidget(scroll, 1);
    column->addWidget(footer_);
    setRequest(config::Request(
        {{"backend", {config::scriptBackend().choice.name}}, {"repeats", {"auto"}}, {"profile", {"on"}}}));
    setRequest(firstRequest());
}

config::Request OptionsPanel::firstRequest() {
    return config::Request(
        {{"compile", {"eager", "step"}}, {"device", {"cpu"}}, {"repeats", {"auto"}}, {"profile", {"on"}}});
}

WordList OptionsPanel::wordsIn(const config::Request& request, const config::Option& option) const {
    WordList words;
    for (const Value& value : request.valuesOf(option)) words.push_back(toText(value));
    if (!request.has(opt::preset) && dependsOnBackend(request, option)) {
        words.clear();
        for (const Value& backend : request.valuesOf(config::option(opt::backend)))
            words.push_back(toText(request.valuesOf(option, {{std::string(opt::backend), backend}}).front()));
    }
    if (option.key != opt::device) return words;
    if (request.isForScript()) {
        std::erase(words, "auto");
        return words;
    }
    for (std::string& word : words) word = backend_->resolve({{std::string(opt::device), word}})[opt::device];
    return words;
}

WordList OptionsPanel::wordsOf(std::string_view key) const {
    if (key == opt::backend && isForScript()) return {config::scriptBackend().choice.name};
    return key == opt::scriptFolder ? script_->folder() : rows_.at(std::string(key)).field->words();
}

void OptionsPanel::setWords(std::string_view key, const WordList& words) {
    if (key == opt::python) scriptPython_->setWords(words);
    if (key == opt::scriptFolder) {
        script_->setFolder(words);
    } else {
        rows_.at(std::string(key)).field->setWords(words);
    }
}

config::Request OptionsPanel::baseRequest() const {
    config::Request request;
    const TextKey key = isForScript() ? opt::backend : opt::preset;
    if (!wordsOf(key).empty()) request.set(key, wordsOf(key));
    return request;
}

void OptionsPanel::swapForms() {
    config::Words shown;
    for (const auto& [key, row] : rows_) {
        // A script's own fields and the Python are the same on both sides.
        if (key != opt::python && config::option(key).group != config::Group::Script) shown[key] = row.field->words();
    }
    for (const auto& [key, words] : std::exchange(otherForm_, shown)) setWords(key, words);
    validate();
}

void OptionsPanel::setRequest(const config::Request& request) {
    (request.isForScript() ? myScript_ : builtIn_)->setChecked(true);
    for (const config::Option& option : config::options()) {
        // No file or preset names a Python, and the one that was chosen stays.
        const bool stays = option.key == opt::python ? !request.has(option.key)
                                                     : option.group == config::Group::Script && !request.isForScript();
        if (!stays) setWords(option.key, wordsIn(request, option));
    }
    validate();
}

void OptionsPanel::setScriptFiles(const QStringList& paths) {
    myScript_->setChecked(true);
    script_->setFiles(paths);
}

void OptionsPanel::rememberScript() {
    if (request_ && request_->isForScript()) saveRecentScript(*request_);
    script_->showRecent();
}

bool OptionsPanel::applies(const config::Option& option) const {
    // An option that a condition names must apply itself.
    std::vector<config::Condition> conditions = option.onlyWhen;
    while (!conditions.empty()) {
        const config::Condition condition = conditions.back();
        conditions.pop_back();
        const WordList chosen = wordsOf(condition.key);
        if (std::ranges::none_of(chosen, [&](const std::string& word) { return condition.holdsFor(word); }))
            return false;
        std::ranges::copy(config::option(condition.key).onlyWhen, std::back_inserter(conditions));
    }
    return true;
}

void OptionsPanel::restrictChoices() {
    // A choice is disabled if it cannot run with any combination of the other options' values.
    const auto restrict = [&](ChoicesField& field, TextKey key, const Keys& others, const auto& whyNot) {
        field.restrict([&](const std::string& choice) {
            std::vector<Values> cases{Values{{std::string(key), choice}, {std::string(opt::launched), isForScript()}}};
            for (const std::string_view other : others) cases = combine(cases, other, wordsOf(other));
            const bool none = std::ranges::all_of(cases, [&](const Values& each) { return whyNot(each).has_value(); });
            return none ? whyNot(cases.front()) : std::nullopt;
        });
    };
    restrict(*losses_, opt::loss, {opt::backend, opt::env}, config::whyInvalid);
    restrict(*modes_, opt::compile, {opt::backend, opt::env, opt::device, opt::rolloutWorkers}, config::whyUnavailable);

    const config::PythonNeed& need = pythonToSetUp();
    setUpPython_->setText(qt("Set up Python for " + need.backend + "…"));
    setUpPython_->setVisible(isTicked(need) && !findPython(need));
    workloads_->setVisible(!isForScript());
    for (QWidget* part : std::initializer_list<QWidget*>{scriptBox_, deviceNote_}) part->setVisible(isForScript());
    const WordList environments = wordsOf(opt::env);
    std::set<const QFormLayout*> inUse;
    for (const auto& [key, row] : rows_) {
        if (row.form == nullptr) continue;
        const config::Option& option = config::option(key);
        const bool isShown = applies(option) && !(key == opt::python && isForScript());
        row.form->setRowVisible(row.field, isShown);
        if (isShown) inUse.insert(row.form);
        // Several environments have knobs of the same label.
        const bool ambiguous = option.isKnob() && environments.size() > 1;
        auto* label = qobject_cast<QLabel*>(row.form->labelForField(row.field));
        const std::string owner = ambiguous && option.onlyWhen.front().values.size() == 1
                                      ? config::display(opt::env, option.onlyWhen.front().values.front()) + ":\n"
                                      : "";
        label->setText(qt(owner + option.label).replace("&", "&&"));
    }
    for (const auto& [form, section] : sectionOf_) section->setVisible(inUse.contains(form));
}

config::Request OptionsPanel::readForm() const {
    if (isForScript() && wordsOf(opt::script).empty())
        throw config::UsageError("Pick a script, or drop one on the window.");
    const config::Request base = baseRequest();
    config::Request request = base;
    for (const config::Option& option : config::options()) {
        if (!applies(option)) continue;
        WordList words = wordsOf(option.key);
        if (words.empty() && option.key == opt::device && isForScript()) continue;
        const bool hasBoxes =
            rows_.contains(option.key) && dynamic_cast<ChoicesField*>(rows_.at(option.key).field) != nullptr;
        if (words.empty() && hasBoxes) throw config::UsageError("Tick at least one box under " + option.label + ".");
        const WordList usual = wordsIn(base, option);
        if (words.empty() && option.initial) words = isForScript() ? usual : WordList{toText(*option.initial)};
        if (words.empty() && !usual.empty())
            throw config::UsageError(option.label + " needs a value, since the preset sets one.");
        // The device is always named, as `auto` could mean another one elsewhere.
        const bool same = hasBoxes ? std::ranges::is_permutation(words, usual) : words == usual;
        if (!same || option.key == opt::device || (!request.has(opt::preset) && dependsOnBackend(request, option)))
            request.set(option.key, words);
    }
    if (isForScript()) request.unset(opt::backend);  // The script implies it.
    return request;
}

void OptionsPanel::validate() {
    restrictChoices();
    try {
        request_ = readForm();
        const std::vector<config::Case> cases = request_->cases();
        footer_->showCases(cases, runs_->tree().newest);
        const Values& settings = cases.front().settings;
        scheduleNote_->setText(settings[opt::profile] ? qt(config::Schedule::of(settings).describe())
                                                      : "Tick Profile above to record one.");
    } catch (const config::UsageError& error) {
        request_.reset();
        footer_->showError(qt(error.what()));
    }
    presetNote_->setText(noteOn(request_));
    presetNote_->setVisible(!presetNote_->text().isEmpty());
    Q_EMIT requestChanged();
}

bool OptionsPanel::isTicked(const config::PythonNeed& need) const {
    return std::ranges::count(wordsOf(opt::backend), need.backend) > 0;
}

std::optional<std::string> OptionsPanel::findPython(const config::PythonNeed& need) const {
    return gfnprof::python::find(need, {{std::string(opt::python), python().value_or("")}});
}

const config::PythonNeed& OptionsPanel::pythonToSetUp() const {
    const std::vector<config::PythonNeed>& needs = config::pythonNeeds();
    auto found = std::ranges::find_if(needs, [&](const auto& need) { return isTicked(need) && !findPython(need); });
    if (found == needs.end()) found = std::ranges::find_if(needs, [&](const auto& need) { return isTicked(need); });
    return found != needs.end() ? *found : needs.front();
}

std::optional<std::string> OptionsPanel::python() const {
    const WordList words = wordsOf(opt::python);
    return words.empty() ? std::nullopt : std::optional(words.front());
}

}  // namespace gfnprof::ui
