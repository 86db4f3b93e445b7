#include "pages/script_consent.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFontDatabase>
#include <QPlainTextEdit>
#include <QPushButton>
#include <algorithm>

#include "base/text.h"
#include "pages/widgets.h"
#include "report/table_formats.h"
#include "sweep/scripts.h"

namespace gfnprof::ui {

void ScriptConsent::grant(const std::vector<config::Case>& cases) {
    for (const std::string& command : scriptCommands(cases)) granted_.insert(command);
}

void ScriptConsent::require(QWidget& parent, const std::vector<config::Case>& cases,
                            const std::function<void()>& proceed) {
    const std::vector<std::string> commands = scriptCommands(cases);
    if (std::ranges::all_of(commands, [this](const std::string& command) { return granted_.contains(command); })) {
        proceed();
        return;
    }
    auto* dialog = new QDialog(&parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setObjectName("script consent");
    dialog->setWindowTitle("Run This Script?");
    QLabel* question = plainLabel(
        "This comes from a file or a stored run. A script can do whatever you can, so run it only if you know it.");
    question->setWordWrap(true);
    auto* shown = new QPlainTextEdit;
    // A line break in an argument must not push the rest out of sight.
    for (const std::string& command : commands) shown->appendPlainText(qt(report::printable(command)).simplified());
    shown->moveCursor(QTextCursor::Start);
    shown->setObjectName("script commands");
    shown->setAccessibleName("The commands");
    shown->setReadOnly(true);
    shown->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(qt("Run " + text::counted(std::ssize(commands), "command")), QDialogButtonBox::AcceptRole)
        ->setObjectName("run script");
    auto* column = new QVBoxLayout(dialog);
    for (QWidget* part : std::initializer_list<QWidget*>{question, shown, buttons}) column->addWidget(part);
    buttons->button(QDialogButtonBox::Cancel)->setDefault(true);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(dialog, &QDialog::accepted, &parent, [this, commands, proceed] {
        granted_.insert(commands.begin(), commands.end());
        proceed();
    });
    dialog->resize(620, 220);
    dialog->open();
}

}  // namespace gfnprof::ui
