#include "pages/notes_dialog.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <algorithm>

#include "base/text.h"
#include "models/shown_run.h"

namespace gfnprof::ui {

void askForNotes(QWidget& parent, const std::vector<const Run*>& runs, bool isSweep,
                 const std::function<void(const std::string& id, const Notes& notes)>& save) {
    if (runs.empty()) return;
    std::string Notes::* const named = isSweep ? &Notes::sweepName : &Notes::name;
    std::map<std::string, Notes> before;
    Notes shared = runs.front()->notes;
    for (const Run* run : runs) {
        const Notes& own = before[run->id] = run->notes;
        if (own.*named != shared.*named) (shared.*named).clear();
        if (own.note != shared.note) shared.note.clear();
        std::erase_if(shared.tags, [&](const std::string& tag) { return std::ranges::count(own.tags, tag) == 0; });
    }
    auto* dialog = new QDialog(&parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setObjectName("notes");
    dialog->setWindowTitle(qt("Describe " + text::counted(std::ssize(runs), "run")));
    auto* name = new QLineEdit(qt(shared.*named));
    auto* tags = new QLineEdit(qt(text::join(shared.tags, " ")));
    auto* note = new QPlainTextEdit(qt(shared.note));
    name->setObjectName("run name");
    name->setPlaceholderText(isSweep ? "In place of its date, also in figures"
                                     : "In place of its label, also in figures");
    tags->setObjectName("run tags");
    tags->setPlaceholderText("Separated by spaces");
    note->setTabChangesFocus(true);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Cancel);
    auto* form = new QFormLayout(dialog);
    form->addRow(isSweep ? "&Name of the sweep" : "&Name", name);
    form->addRow("&Tags", tags);
    form->addRow("N&ote", note);
    form->addRow(buttons);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(dialog, &QDialog::accepted, &parent, [=] {
        for (auto [id, notes] : before) {
            if (name->text() != qt(shared.*named)) notes.*named = name->text().trimmed().toStdString();
            if (note->toPlainText() != qt(shared.note)) notes.note = note->toPlainText().toStdString();
            notes.retag(shared.tags, {tags->text().simplified().toStdString()});
            save(id, notes);
        }
    });
    dialog->resize(440, 260);
    dialog->open();
}

}  // namespace gfnprof::ui
