#include "pages/options_panel.h"

#include <algorithm>

#include "backends/python.h"
#include "base/text.h"
#include "config/backends.h"
#include "config/options.h"
#include "config/schedule.h"
#include "pages/widgets.h"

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

QString describeExceptions(const config::Preset* preset) {
    if (preset == nullptr || preset->byEnvironment.empty()) return {};
    std::map<std::string, WordList> environments;
    for (const auto& [env, words] : preset->byEnvironment) {
        for (const auto& [key, values] : words) {
            environments[config::option(key).label + " is " + text::join(values, " ")].push_back(
                config::display(opt::env, env));
        }
    }
    QStringList sentences;
    for (const auto& [exception, names] : environments)
        sentences << qt(exception + " for " + text::join(names, " and ") + ", as in the study.");
    return sentences.join(" ");
}

}  // namespace

OptionsPanel::OptionsPanel(const Backend& backend, QWidget* parent)
    : QWidget(parent),
      backend_(&backend),
      presetNote_(plainLabel({}, true)),
      scheduleNote_(plainLabel({}, true)),
      setUpPython_(new QPushButton("Set up Python for torchgfn…")),
      summary_(plainLabel()),
      run_(new QPushButton("▶  Run")),
      stop_(new QPushButton("■  Stop")) {
    QScrollArea* scroll = scrolling(buildForm());
    scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroll->setFocusPolicy(Qt::NoFocus);
    setMinimumWidth(fontMetrics().averageCharWidth() * 42);

    summary_->setObjectName("case count");
    summary_->setWordWrap(true);
    run_->setObjectName("run");
    run_->setAccessibleName("Run");
    run_->setToolTip("Ctrl+R");
    QPalette blue;
    for (const auto group : {QPalette::Active, QPalette::Inactive}) {
        blue.setColor(group, QPalette::Button, QColor(0, 114, 178));
        blue.setColor(group, QPalette::ButtonText, Qt::white);
    }
    run_->setPalette(blue);
    stop_->setObjectName("stop");
    stop_->setAccessibleName("Stop");
    stop_->setToolTip("Esc");
    connect(run_, &QPushButton::clicked, this, &OptionsPanel::runRequested);
    connect(stop_, &QPushButton::clicked, this, &OptionsPanel::stopRequested);

    auto* footer = new QGridLayout;
    footer->setContentsMargins(10, 6, 10, 8);
    footer->addWidget(summary_, 0, 0, 1, 2);
    footer->addWidget(run_, 1, 0);
    footer->addWidget(stop_, 1, 1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(scroll, 1);
    column->addLayout(footer);
    setRequest(firstRequest());
}

config::Request OptionsPanel::firstRequest() {
    return config::Request(
        {{"compile", {"eager", "step"}}, {"device", {"cpu"}}, {"repeats", {"auto"}}, {"profile", {"on"}}});
}

void OptionsPanel::addRow(QFormLayout& form, const config::Option& option) {
    OptionField* field = OptionField::create(option);
    auto* label = new QLabel(qt(option.label));
    label->setToolTip(plainToolTip(qt(option.help)));
    label->setMinimumWidth(fontMetrics().horizontalAdvance("Zero drift at first  "));
    label->setBuddy(field);
    form.addRow(label, field);
    rows_[option.key] = {field, &form};
}

ChoicesField* OptionsPanel::addChoices(QBoxLayout& column, const config::Option& option,
                                       const std::vector<config::Choice>& choices, int columns) {
    auto* field = new ChoicesField(option, choices, columns);
    QLabel* heading = headingLabel(option.label);
    heading->setToolTip(plainToolTip(qt(option.help)));
    column.addWidget(heading);
    column.addWidget(field);
    rows_[option.key] = {field};
    return field;
}

QWidget* OptionsPanel::buildForm() {
    using config::option;
    auto* body = new QWidget;
    auto* column = new QVBoxLayout(body);
    column->setContentsMargins(10, 6, 10, 0);
    column->setSpacing(2);
    addRow(*addForm(*column), option(opt::preset));
    presetNote_->setWordWrap(true);
    column->addWidget(presetNote_);
    addChoices(*column, option(opt::backend), option(opt::backend).choices, 2);
    setUpPython_->setObjectName("set up python");
    connect(setUpPython_, &QPushButton::clicked, this, &OptionsPanel::pythonRequested);
    column->addWidget(setUpPython_);
    addChoices(*column, option(opt::env), option(opt::env).choices, 2);
    losses_ = addChoices(*column, option(opt::loss), option(opt::loss).choices, 2);
    modes_ = addChoices(*column, option(opt::compile), option(opt::compile).choices, 3);

    std::vector<config::Choice> devices;
    std::map<std::string, std::string> problems;
    for (const DeviceInfo& device : backend_->devices()) {
        devices.push_back({device.name, config::display(opt::device, device.name), device.model});
        if (!device.problem.empty()) problems[device.name] = device.problem;
    }
    addChoices(*column, option(opt::device), devices, 3)->restrict([&](const std::string& name) {
        return problems.contains(name) ? std::optional(problems.at(name)) : std::nullopt;
    });

    column->addSpacing(6);
    QFormLayout* main = addForm(*column);
    for (const auto key : Keys{opt::batchSize, opt::warmupIters, opt::nIterations, opt::repeats, opt::profile})
        addRow(*main, option(key));
    std::map<config::Group, QFormLayout*> sections;
    for (const auto group : {config::Group::Timing, config::Group::Model, config::Group::Training,
                             config::Group::Workers, config::Group::Evaluation, config::Group::Profiler,
                             config::Group::Processes, config::Group::Experiment, config::Group::Trackers}) {
        sections[group] = addSection(*column, config::title(group));
    }
    scheduleNote_->setObjectName("schedule");
    scheduleNote_->setWordWrap(true);
    sections[config::Group::Profiler]->addRow(scheduleNote_);
    sections[config::Group::Case] = sections[config::Group::Timing];
    for (const config::Option& each : config::options()) {
        if (!rows_.contains(each.key)) addRow(*sections[each.group], each);
    }
    column->addStretch();

    connect(rows_[std::string(opt::preset)].field, &OptionField::edited, this, [this] {
        config::Request request = presetAlone();
        request.set(opt::profile, wordsOf(opt::profile));
        setRequest(wordsOf(opt::preset).empty() ? firstRequest() : request);
    });
    for (const auto& entry : rows_) connect(entry.second.field, &OptionField::edited, this, &OptionsPanel::validate);
    return body;
}

WordList OptionsPanel::wordsIn(const config::Request& request, const config::Option& option) const {
    WordList words;
    for (const Value& value : request.valuesOf(option)) words.push_back(toText(value));
    if (option.key != opt::device) return words;
    for (std::string& word : words) word = backend_->resolve({{std::string(opt::device), word}})[opt::device];
    return words;
}

config::Request OptionsPanel::presetAlone() const {
    config::Request request;
    if (!wordsOf(opt::preset).empty()) request.set(opt::preset, wordsOf(opt::preset));
    return request;
}

void OptionsPanel::setRequest(const config::Request& request) {
    for (const auto& [key, row] : rows_) {
        // No file or preset names a Python, and the one that was chosen stays.
        if (key != opt::python || request.has(key)) row.field->setWords(wordsIn(request, config::option(key)));
    }
    validate();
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
            std::vector<Values> cases{Values{{std::string(key), choice}}};
            for (const std::string_view other : others) cases = combine(cases, other, wordsOf(other));
            const bool none = std::ranges::all_of(cases, [&](const Values& each) { return whyNot(each).has_value(); });
            return none ? whyNot(cases.front()) : std::nullopt;
        });
    };
    restrict(*losses_, opt::loss, {opt::backend, opt::env}, config::whyInvalid);
    restrict(*modes_, opt::compile, {opt::backend, opt::env, opt::device, opt::rolloutWorkers}, config::whyUnavailable);

    const auto needsPython = [&](const config::BackendEntry& backend) {
        return !backend.bridge.empty() && std::ranges::count(wordsOf(opt::backend), backend.choice.name) > 0;
    };
    setUpPython_->setVisible(std::ranges::any_of(config::backends(), needsPython) && wordsOf(opt::python).empty() &&
                             !gfnprof::python::find({}));
    const WordList environments = wordsOf(opt::env);
    for (const auto& [key, row] : rows_) {
        if (row.form == nullptr) continue;
        const config::Option& option = config::option(key);
        row.form->setRowVisible(row.field, applies(option));
        // Several environments have knobs of the same label.
        const bool isKnob = option.group == config::Group::Model && !option.onlyWhen.empty();
        const bool ambiguous = isKnob && environments.size() > 1;
        auto* label = qobject_cast<QLabel*>(row.form->labelForField(row.field));
        const std::string owner = ambiguous && option.onlyWhen.front().values.size() == 1
                                      ? config::display(opt::env, option.onlyWhen.front().values.front()) + ":\n"
                                      : "";
        label->setText(qt(owner + option.label));
    }
    presetNote_->setText(wordsOf(opt::debug) == WordList{"off"}
                             ? describeExceptions(config::findPreset(text::join(wordsOf(opt::preset), "")))
                             : "");
    presetNote_->setVisible(!presetNote_->text().isEmpty());
}

config::Request OptionsPanel::readForm() const {
    const config::Request base = presetAlone();
    config::Request request = base;
    for (const config::Option& option : config::options()) {
        if (!rows_.contains(option.key) || !applies(option)) continue;
        WordList words = wordsOf(option.key);
        const bool isTicked = dynamic_cast<ChoicesField*>(rows_.at(option.key).field) != nullptr;
        if (words.empty() && isTicked) throw config::UsageError("Tick at least one box under " + option.label + ".");
        if (words.empty() && option.initial) words = {toText(*option.initial)};
        const WordList usual = wordsIn(base, option);
        if (words.empty() && !usual.empty())
            throw config::UsageError(option.label + " needs a value, since the preset sets one.");
        // The device is always named, as `auto` could mean another one elsewhere.
        const bool same = isTicked ? std::ranges::is_permutation(words, usual) : words == usual;
        if (!same || option.key == opt::device) request.set(option.key, words);
    }
    return request;
}

void OptionsPanel::validate() {
    restrictChoices();
    try {
        request_ = readForm();
        const std::vector<config::Case> cases = request_->cases();
        const auto skipped = std::ranges::count_if(
            cases, [](const config::Case& each) { return config::whySkipped(each.config).has_value(); });
        summary_->setText(
            qt(text::counted(std::ssize(cases), "case") +
               (skipped > 0 ? ", of which " + text::grouped(skipped) + " cannot run and will be skipped" : "") +
               (config::repeatsAutomatically(cases.front().settings) ? ", repeated until precise" : "")));
        summary_->setPalette({});
        const Values& settings = cases.front().settings;
        scheduleNote_->setText(settings[opt::profile] ? qt(config::Schedule::of(settings).describe())
                                                      : "Tick Profile above to record one.");
    } catch (const config::UsageError& error) {
        request_.reset();
        summary_->setText(qt(error.what()));
        QPalette alarm;
        alarm.setColor(QPalette::WindowText, QColor(213, 94, 0));
        summary_->setPalette(alarm);
    }
    setRunning(running_);
    Q_EMIT requestChanged();
}

std::optional<std::string> OptionsPanel::python() const {
    const WordList words = wordsOf(opt::python);
    return words.empty() ? std::nullopt : std::optional(words.front());
}

void OptionsPanel::setRunning(bool running) {
    running_ = running;
    run_->setEnabled(!running && request_.has_value());
    stop_->setEnabled(running);
}

}  // namespace gfnprof::ui
