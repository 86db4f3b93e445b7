#include "pages/python_dialog.h"

#include <QDialogButtonBox>
#include <QVBoxLayout>

#include "pages/widgets.h"

namespace gfnprof::ui {

PythonDialog::PythonDialog(QWidget* parent)
    : QDialog(parent), stage_(plainLabel()), bar_(new QProgressBar), output_(new QPlainTextEdit) {
    setWindowTitle("Set up Python");
    setAttribute(Qt::WA_DeleteOnClose);
    QLabel* intro = plainLabel(
        "The torchgfn backend needs a Python with torch and torchgfn. This downloads them, about "
        "7 GB, into " +
        qt(python::privateFolder().string()) +
        ".\n\nTo use an environment of your own instead, name it under Python and processes.");
    for (QLabel* label : {intro, stage_}) label->setWordWrap(true);
    stage_->setObjectName("python stage");
    bar_->setTextVisible(false);
    bar_->setAccessibleName("Progress of the set-up");
    output_->setReadOnly(true);
    output_->setLineWrapMode(QPlainTextEdit::NoWrap);
    output_->setAccessibleName("Output of the set-up");
    auto* buttons = new QDialogButtonBox;
    install_ = buttons->addButton("Install", QDialogButtonBox::AcceptRole);
    install_->setObjectName("install python");
    close_ = buttons->addButton("Cancel", QDialogButtonBox::RejectRole);
    connect(buttons, &QDialogButtonBox::accepted, this, &PythonDialog::start);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    auto* column = new QVBoxLayout(this);
    for (QWidget* part : std::initializer_list<QWidget*>{intro, stage_, bar_, output_, buttons})
        column->addWidget(part);
    resize(620, 400);
}

void PythonDialog::start() {
    install_->setEnabled(false);
    output_->clear();
    pool_.start([this] {
        const auto later = [this](auto show) {
            QMetaObject::invokeMethod(this, std::move(show), Qt::QueuedConnection);
        };
        try {
            const auto made = python::setUp("python3", stop_, [&](const python::SetUpProgress& progress) {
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
