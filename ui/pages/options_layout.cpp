// The fields of the form, and where they stand.

#include "config/backends.h"
#include "config/options.h"
#include "pages/options_panel.h"
#include "pages/widgets.h"

namespace gfnprof::ui {

QLabel* OptionsPanel::rowLabel(const QString& text) const {
    auto* label = new QLabel(QString(text).replace("&", "&&"));
    label->setMinimumWidth(fontMetrics().horizontalAdvance("Zero drift at first  "));
    return label;
}

void OptionsPanel::addRow(QFormLayout& form, const config::Option& option) {
    OptionField* field = OptionField::create(option);
    QLabel* label = rowLabel(qt(option.label));
    label->setToolTip(plainToolTip(qt(option.help)));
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

QLayout* OptionsPanel::buildSwitch() {
    auto* row = new QHBoxLayout;
    row->setContentsMargins(10, 6, 10, 2);
    builtIn_->setObjectName("built-in workload");
    myScript_->setObjectName("my script");
    builtIn_->setChecked(true);
    for (QRadioButton* button : {builtIn_, myScript_}) row->addWidget(button, 1);
    connect(myScript_, &QRadioButton::toggled, this, &OptionsPanel::swapForms);
    return row;
}

QWidget* OptionsPanel::buildWorkloads() {
    using config::option;
    auto* column = new QVBoxLayout(workloads_ = new QWidget);
    column->setContentsMargins({});
    column->setSpacing(2);
    addRow(*addForm(*column), option(opt::preset));
    presetNote_->setWordWrap(true);
    column->addWidget(presetNote_);
    std::vector<config::Choice> backends = option(opt::backend).choices;
    std::erase_if(backends,
                  [](const config::Choice& choice) { return choice.name == config::scriptBackend().choice.name; });
    addChoices(*column, option(opt::backend), backends, 3);
    setUpPython_->setObjectName("set up python");
    connect(setUpPython_, &QPushButton::clicked, this, &OptionsPanel::pythonRequested);
    column->addWidget(setUpPython_);
    addChoices(*column, option(opt::env), option(opt::env).choices, 2);
    losses_ = addChoices(*column, option(opt::loss), option(opt::loss).choices, 2);
    return workloads_;
}

QWidget* OptionsPanel::buildScript() {
    using config::option;
    auto* column = new QVBoxLayout(scriptBox_ = new QWidget);
    column->setContentsMargins({});
    column->setSpacing(0);
    script_ = new ScriptField([this](const QString& text) { return rowLabel(text); });
    rows_[std::string(opt::script)] = {script_};
    connect(script_, &ScriptField::recentPicked, this, [this](config::Words words) {
        for (const config::Option& each : config::options()) {
            if (each.group == config::Group::Script || each.key == opt::python) setWords(each.key, words[each.key]);
        }
        validate();
    });
    column->addWidget(script_);

    QFormLayout* form = addForm(*column);
    scriptPython_ = OptionField::create(option(opt::python));
    scriptPython_->focusProxy()->setObjectName("script python");
    scriptPython_->focusProxy()->setProperty("placeholderText", "the active one");
    connect(scriptPython_, &OptionField::edited, this, [this] {
        rows_.at(std::string(opt::python)).field->setWords(scriptPython_->words());
        validate();
    });
    form->addRow(rowLabel("Python"), scriptPython_);
    for (const auto& [key, example] : {std::pair{opt::param, "b=16,64 for {b}"}, {opt::against, "a revision: HEAD"}}) {
        addRow(*form, option(key));
        rows_[std::string(key)].field->focusProxy()->setProperty("placeholderText", example);
    }
    QLabel* note =
        plainLabel("It is ended before its own end, but still writes whatever it writes while it trains.", true);
    note->setWordWrap(true);
    column->addWidget(note);
    return scriptBox_;
}

QWidget* OptionsPanel::buildForm() {
    using config::option;
    auto* body = new QWidget;
    auto* column = new QVBoxLayout(body);
    column->setContentsMargins(10, 0, 10, 0);
    column->setSpacing(2);
    column->addWidget(buildWorkloads());
    column->addWidget(buildScript());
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

    column->addWidget(deviceNote_);

    column->addSpacing(6);
    QFormLayout* main = addForm(*column);
    for (const auto key : Keys{opt::batchSize, opt::warmupIters, opt::nIterations, opt::repeats, opt::profile})
        addRow(*main, option(key));
    std::map<config::Group, QFormLayout*> sections;
    for (const auto group :
         {config::Group::Script, config::Group::Timing, config::Group::Model, config::Group::Training,
          config::Group::Workers, config::Group::Evaluation, config::Group::Profiler, config::Group::Processes,
          config::Group::Experiment, config::Group::Trackers}) {
        auto* section = new QWidget;
        auto* inside = new QVBoxLayout(section);
        inside->setContentsMargins({});
        sections[group] = addSection(*inside, config::title(group));
        sectionOf_[sections[group]] = section;
        column->addWidget(section);
    }
    scheduleNote_->setObjectName("schedule");
    scheduleNote_->setWordWrap(true);
    sections[config::Group::Profiler]->addRow(scheduleNote_);
    sections[config::Group::Case] = sections[config::Group::Timing];
    for (const config::Option& each : config::options()) {
        if (!rows_.contains(each.key) && each.key != opt::scriptFolder) addRow(*sections[each.group], each);
    }
    column->addStretch();

    connect(rows_[std::string(opt::preset)].field, &OptionField::edited, this, [this] {
        config::Request request = baseRequest();
        request.set(opt::profile, wordsOf(opt::profile));
        setRequest(wordsOf(opt::preset).empty() ? firstRequest() : request);
    });
    const OptionField* python = rows_[std::string(opt::python)].field;
    connect(python, &OptionField::edited, this, [this, python] { scriptPython_->setWords(python->words()); });
    for (const auto& entry : rows_) connect(entry.second.field, &OptionField::edited, this, &OptionsPanel::validate);
    return body;
}

}  // namespace gfnprof::ui
