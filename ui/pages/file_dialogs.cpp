#include "pages/file_dialogs.h"

#include <QFileDialog>
#include <QSettings>

namespace gfnprof::ui {
namespace {

QFileDialog* makeFileDialog(QWidget& parent, const QString& title, const QStringList& filters) {
    auto* dialog = new QFileDialog(&parent, title, QSettings().value("folder").toString());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setNameFilters(filters);
    QObject::connect(dialog, &QFileDialog::filesSelected, dialog, [](const QStringList& paths) {
        if (!paths.isEmpty()) QSettings().setValue("folder", QFileInfo(paths.front()).absolutePath());
    });
    return dialog;
}

}  // namespace

void askToOpen(QWidget& parent, const std::function<void(const QStringList&)>& open) {
    QFileDialog* dialog = makeFileDialog(
        parent, "Open", {"Runs, traces and sweeps (*.json *.gz *.zip *.zst *.xz *.bz2 *.tar *.tgz)", "All files (*)"});
    dialog->setFileMode(QFileDialog::ExistingFiles);
    QObject::connect(dialog, &QFileDialog::filesSelected, &parent, open);
    dialog->open();
}

void askForFolder(QWidget& parent, const std::function<void(const QString&)>& open) {
    QFileDialog* dialog = makeFileDialog(parent, "Open a Folder of Traces", {});
    dialog->setFileMode(QFileDialog::Directory);
    QObject::connect(dialog, &QFileDialog::fileSelected, &parent, open);
    dialog->open();
}

void askForScript(QWidget& parent, const std::function<void(const QString&)>& pick) {
    QFileDialog* dialog = makeFileDialog(parent, "Pick a Script", {"Python scripts (*.py)", "All files (*)"});
    dialog->setFileMode(QFileDialog::ExistingFile);
    QObject::connect(dialog, &QFileDialog::fileSelected, &parent, pick);
    dialog->open();
}

void askToSave(QWidget& parent, const QString& name, const QStringList& suffixes,
               const std::function<void(const QString&)>& save) {
    QStringList filters;
    for (const QString& suffix : suffixes) filters << suffix.toUpper() + " (*." + suffix + ")";
    QFileDialog* dialog = makeFileDialog(parent, "Export", filters);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(suffixes.front());
    dialog->selectFile(name + "." + suffixes.front());
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog,
                     [=](const QString& filter) { dialog->setDefaultSuffix(suffixes.value(filters.indexOf(filter))); });
    QObject::connect(dialog, &QFileDialog::fileSelected, &parent, save);
    dialog->open();
}

}  // namespace gfnprof::ui
