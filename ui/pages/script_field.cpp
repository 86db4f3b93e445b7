#include "pages/script_field.h"

#include <QDir>
#include <QMenu>
#include <algorithm>
#include <utility>

#include "base/text.h"
#include "config/script.h"
#include "pages/file_dialogs.h"
#include "pages/widgets.h"
#include "pages/window_settings.h"

namespace gfnprof::ui {
namespace {

bool namesModule(const QString& text) {
    return text.startsWith("-m ");
}

/// No shell sees these paths, so a leading tilde is expanded here.
QString typedPath(const QLineEdit& field) {
    const QString text = field.text().trimmed();
    return text == "~" || text.startsWith("~/") ? QDir::homePath() + text.mid(1) : text;
}

QToolButton* smallButton(const QString& text, const QString& name) {
    auto* button = new QToolButton;
    button->setText(text);
    button->setObjectName(name.toLower());
    button->setAccessibleName(name);
    return button;
}

QLineEdit* namedField(const QString& name, const QString& placeholder, const QString& help) {
    auto* field = new QLineEdit;
    field->setObjectName(name.toLower());
    field->setAccessibleName(name);
    field->setPlaceholderText(placeholder);
    field->setToolTip(help);
    return field;
}

}  // namespace

ScriptField::ScriptField(LabelMaker makeLabel)
    : makeLabel_(std::move(makeLabel)),
      column_(new QVBoxLayout(this)),
      folder_(namedField("Script folder", "that of the file", "The working folder of the script")),
      recent_(smallButton("Recent  ", "Recent scripts")) {
    column_->setContentsMargins({});
    column_->setSpacing(0);
    QToolButton* another = smallButton("+ Another script", "Add a script");
    another->setToolTip("Compare it with another script, or with other arguments");
    recent_->setMenu(new QMenu(recent_));
    recent_->setPopupMode(QToolButton::InstantPopup);
    auto* buttons = new QHBoxLayout;
    for (QToolButton* button : {another, recent_}) button->setAutoRaise(true);
    buttons->addWidget(recent_);
    buttons->addStretch();
    buttons->addWidget(another);
    column_->addLayout(buttons);
    addForm(*column_)->addRow(makeLabel_("Folder"), folder_);
    connect(folder_, &QLineEdit::textEdited, this, &OptionField::edited);
    connect(another, &QToolButton::clicked, this, [this] {
        const QString file = entries_.back().file->text();
        addEntry().file->setText(file);
        Q_EMIT edited();
    });
    addEntry();
    showRecent();
}

ScriptField::Entry& ScriptField::addEntry() {
    const QString number = entries_.empty() ? "" : " " + QString::number(entries_.size() + 1);
    const Entry entry{new QWidget,
                      namedField("Script file" + number, "train.py, or -m MODULE",
                                 "Pick the file, or drop it on the window. A script without a file is left out"),
                      namedField("Script arguments" + number, "--lr 1e-3",
                                 "They are split as a shell would. {NAME} stands for the values of a parameter")};
    QToolButton* browse = smallButton("…", "Pick script" + number);
    auto* row = new QHBoxLayout;
    row->setSpacing(2);
    row->addWidget(entry.file, 1);
    row->addWidget(browse);
    QFormLayout* form = addForm(*column_, entry.body);
    form->addRow(makeLabel_("File" + number), row);
    form->addRow(makeLabel_("Arguments"), entry.arguments);
    column_->insertWidget(column_->count() - 2, entry.body);  // The folder stays last.
    for (const QLineEdit* field : {entry.file, entry.arguments})
        connect(field, &QLineEdit::textEdited, this, &OptionField::edited);
    connect(browse, &QToolButton::clicked, this, [this, file = entry.file] {
        askForScript(*file, [this, file](const QString& path) {
            file->setText(path);
            Q_EMIT edited();
        });
    });
    return entries_.emplace_back(entry);
}

void ScriptField::keepEntries(std::size_t count) {
    while (entries_.size() < count) addEntry();
    for (; entries_.size() > std::max<std::size_t>(count, 1); entries_.pop_back()) delete entries_.back().body;
}

WordList ScriptField::folder() const {
    if (const QString typed = typedPath(*folder_); !typed.isEmpty()) return {typed.toStdString()};
    for (const Entry& entry : entries_) {
        const QFileInfo file(typedPath(*entry.file));
        if (!file.filePath().isEmpty()) return file.isAbsolute() ? WordList{file.path().toStdString()} : WordList();
    }
    return {};
}

void ScriptField::setFolder(const WordList& words) {
    folder_->setText(qt(text::join(words, "")));
}

WordList ScriptField::words() const {
    const QDir home(qt(text::join(folder(), "")));
    WordList lines;
    for (const Entry& entry : entries_) {
        QString file = typedPath(*entry.file);
        if (file.isEmpty()) continue;
        // The same script then has the same options wherever its folder is.
        if (QDir::isAbsolutePath(file) && !home.relativeFilePath(file).startsWith("../")) {
            file = home.relativeFilePath(file);
            if (file.startsWith('-')) file.prepend("./");
        }
        const QString program = namesModule(typedPath(*entry.file)) ? file : qt(text::shellWord(file.toStdString()));
        lines.push_back((program + " " + entry.arguments->text().trimmed()).trimmed().toStdString());
    }
    return lines;
}

void ScriptField::setWords(const WordList& words) {
    keepEntries(words.size());
    for (std::size_t index = 0; index < entries_.size(); ++index) {
        const auto [program, arguments] = config::splitScript(index < words.size() ? words[index] : "");
        entries_[index].file->setText(qt(program));
        entries_[index].arguments->setText(qt(arguments));
    }
}

void ScriptField::setFiles(const QStringList& paths) {
    const QDir home(qt(text::join(folder(), "")));
    keepEntries(static_cast<std::size_t>(paths.size()));
    bool keepsAll = true;
    for (qsizetype index = 0; index < paths.size(); ++index) {
        const Entry& entry = entries_[index];
        const bool stays = QFileInfo(home, typedPath(*entry.file)) == QFileInfo(paths[index]);
        if (!stays) entry.arguments->clear();
        keepsAll = keepsAll && stays;
        entry.file->setText(paths[index]);
    }
    if (!keepsAll) folder_->clear();
    Q_EMIT edited();
}

void ScriptField::showRecent() {
    recent_->menu()->clear();
    for (const config::Words& words : recentScripts()) {
        const auto joined = [&](TextKey key) {
            const auto found = words.find(key);
            return qt(found == words.end() ? "" : text::join(found->second, "; "));
        };
        // In a menu, a tab begins the second column and an ampersand marks a key.
        QString label = joined(opt::script).simplified().left(80) + "\t" + joined(opt::scriptFolder).simplified();
        recent_->menu()->addAction(label.replace('&', "&&"), this, [this, words] { Q_EMIT recentPicked(words); });
    }
    recent_->setEnabled(!recent_->menu()->isEmpty());
}

}  // namespace gfnprof::ui
