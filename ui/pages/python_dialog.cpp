#include "pages/python_dialog.h"

#include <QDialogButtonBox>
#include <QVBoxLayout>
#include <utility>

#include "pages/widgets.h"

namespace gfnprof::ui {
namespace {

QString introduction(const config::PythonNeed& need, const std::optional<std::string>& found) {
    const std::string folder = python::privateFolder(need).string();
    if (!found) {
        return qt("The " + need.backend + " backend needs a Python with " + need.libraries +
                  ". This downloads them, about " + need.size + ", into " + folder +
                  ".\n\nTo use an environment of your own instead, name it " +
                  (need.isMain ? "under Python and processes." : "in the variable " + need.variable + "."));
    }
    return qt("The " + need.backend + " backend uses ") + oneLine(*found) +
           qt(", so nothing needs to be downloaded.\n\n`" + need.setUpCommand() +
              (found->starts_with(folder + "/") ? "` brings it up to date." : "` makes a private one."));
}

}  // namespace

PythonDialog::PythonDialog(config::PythonNeed need, const std::optional<std::string>& found, QWidget* parent)
    : QDialog(parent),
      need_(std::move(need)),
      stage_(plainLabel()),
      bar_(new QProgressBar),
      output_(new QPlainTextEdit) {
    setWindowTitle("Set up Python");
    setAttribute(Qt::WA_DeleteOnClose);
    const bool isNeeded = !found.has_value();
    QLabel* intro = plainLabel(introduction(need_, found));
    intro->setObjectName("python intro");
    for (QLabel* label : {intro, stage_}) label->setWordWrap(true);
    stage_->setObjectName("python stage");
    bar_->setTextVisible(false);
    bar_->setAccessibleName("Progress of the set-up");
    output_->setReadOnly(true);
    output_->setLineWrapMode(QPlainTextEdit::NoWrap);
    output_->setAccessibleName("Output of the set-up");
    auto* buttons = new QDialogButtonBox;
    install_ = buttons->addButton("&Download and Install", QDialogButtonBox::ActionRole);
    install_->setObjectName("install python");
    install_->setAutoDefault(false);  // A stray Return must not start a download.
    close_ = buttons->addButton(isNeeded ? "Cancel" : "Close", QDialogButtonBox::RejectRole);
    close_->setDefault(true);
    connect(install_, &QPushButton::clicked, this, &PythonDialog::start);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    auto* column = new QVBoxLayout(this);
    for (QWidget* part : std::initializer_list<QWidget*>{intro, stage_, bar_, output_, buttons})
        column->addWidget(part);
    for (QWidget* part : std::initializer_list<QWidget*>{stage_, bar_, output_}) part->hide();
    install_->setVisible(isNeeded);
    close_->setFocus();
    resize(560, 160);
}

void PythonDialog::start() {
    install_->setEnabled(false);
    output_->clear();
    for (QWidget* part : std::initializer_list<QWidget*>{stage_, bar_, output_}) part->show();
    resize(size().expandedTo({620, 400}));
    pool_.start([this] {
        const auto later = [this](auto show) {
            QMetaObject::invokeMethod(this, std::move(show), Qt::QueuedConnection);
        };
        try {
            const auto made = python::setUp(need_, "python3", stop_, [&](const python::SetUpProgress& progress) {
                later([this, progress] { showProgress(progress); });
            });
            if (made) later([this] { showEnd("Python is ready.", true); });
        } catch (const std::exception& error) {
            later([this, message = qt(error.what())] { showEnd(message, false); });
        }
    });
}

void PythonDialog::showProgress(const python::SetUpProgress& progress) {
    stage_->setText(QString("%1 of %2: ").arg(progress.stage).arg(progress.stages) + qt(progress.title));
    bar_->setRange(0, progress.stages);
    bar_->setValue(progress.stage - 1);
    if (!progress.line.empty()) output_->appendPlainText(qt(progress.line));
}

void PythonDialog::showEnd(const QString& message, bool succeeded) {
    stage_->setText(message);
    if (succeeded) bar_->setValue(bar_->maximum());
    install_->setEnabled(!succeeded);
    close_->setText("Close");
}

}  // namespace gfnprof::ui
