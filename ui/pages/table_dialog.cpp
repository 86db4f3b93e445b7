#include "pages/table_dialog.h"

#include <QApplication>
#include <QClipboard>
#include <QDialogButtonBox>
#include <QFontDatabase>
#include <QPushButton>
#include <QRegularExpressionValidator>
#include <utility>

#include "base/files.h"
#include "compare/caption.h"
#include "compare/output.h"
#include "pages/file_dialogs.h"
#include "pages/widgets.h"
#include "report/table_formats.h"

namespace gfnprof::ui {

TableDialog::TableDialog(RunSnapshot runs, const compare::Options& options, std::shared_ptr<Names> names,
                         RunFiles& files, QWidget* parent)
    : QDialog(parent),
      runs_(std::move(runs)),
      options_(options),
      comparison_(compare::compareRuns(runs_.pointers(), options)),
      preview_(new QPlainTextEdit),
      format_(new QComboBox),
      columns_(new QListWidget),
      title_(new QLineEdit),
      label_(new QLineEdit),
      captioned_(new QCheckBox("Caption")),
      names_(new NamesForm(std::move(names))) {
    setWindowTitle("Export the comparison");
    setAttribute(Qt::WA_DeleteOnClose);
    preview_->setObjectName("table preview");
    preview_->setAccessibleName("Preview");
    preview_->setReadOnly(true);
    preview_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    const QPushButton* copy = buttons->addButton("&Copy", QDialogButtonBox::ActionRole);
    save_ = buttons->addButton("&Save…", QDialogButtonBox::AcceptRole);
    save_->setObjectName("save table");
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(copy, &QPushButton::clicked, this, [this] { QApplication::clipboard()->setText(preview_->toPlainText()); });
    connect(save_, &QPushButton::clicked, this, [this, &files] {
        askToSave(*this, "comparison", {format_->currentData().toString()}, [this, &files](const QString& path) {
            files.write(path, "the comparison",
                        [text = compare::comparisonText(comparison_, extension(), request())](
                            const std::filesystem::path& file) { writeFileAtomically(file, text); });
        });
    });
    auto* grid = new QGridLayout(this);
    grid->addWidget(preview_, 0, 0);
    grid->addWidget(buildForm(), 0, 1);
    grid->addWidget(buttons, 1, 0, 1, 2);
    grid->setColumnStretch(0, 1);
    resize(1080, 600);
    names_->setOldNames(figure::namesInTable(comparison_));
    connect(names_, &NamesForm::changed, this, &TableDialog::rename);
    rename();
    tickUsualColumns();
}

QWidget* TableDialog::buildForm() {
    format_->setObjectName("table format");
    for (const auto& [name, suffix] :
         {std::pair{"LaTeX", "tex"}, {"Markdown", "md"}, {"CSV, with every option", "csv"}})
        format_->addItem(name, suffix);
    columns_->setObjectName("table columns");
    for (const std::string& title : compare::columnTitles(comparison_))
        (new QListWidgetItem(qt(title), columns_))->setCheckState(Qt::Unchecked);
    title_->setPlaceholderText(oneLine(compare::titleOf(comparison_.used)));
    label_->setObjectName("table label");
    label_->setPlaceholderText("none");
    label_->setValidator(new QRegularExpressionValidator(QRegularExpression("[A-Za-z0-9:._-]*"), label_));
    captioned_->setChecked(true);
    connect(format_, &QComboBox::currentIndexChanged, this, &TableDialog::tickUsualColumns);
    connect(columns_, &QListWidget::itemChanged, this, [this] {
        hasUsualColumns_ = false;
        refresh();
    });
    for (const QLineEdit* field : {title_, label_})
        connect(field, &QLineEdit::textChanged, this, &TableDialog::refresh);
    connect(captioned_, &QCheckBox::toggled, this, &TableDialog::refresh);

    auto* body = new QWidget;
    auto* form = new QFormLayout(body);
    form->setContentsMargins({});
    form->addRow("&Format", format_);
    form->addRow("&Title", title_);
    form->addRow("&Label", label_);
    form->addRow("", captioned_);
    form->addRow("C&olumns", columns_);
    form->addRow("Names", scrolling(names_));
    return body;
}

std::string TableDialog::extension() const {
    return "." + format_->currentData().toString().toStdString();
}

compare::TableRequest TableDialog::request() const {
    compare::TableRequest wanted{.label = label_->text().toStdString(), .hasCaption = captioned_->isChecked()};
    if (!title_->text().isEmpty()) wanted.title = title_->text().toStdString();
    for (int row = 0; !hasUsualColumns_ && row < columns_->count(); ++row) {
        if (columns_->item(row)->checkState() == Qt::Checked)
            wanted.columns.push_back(columns_->item(row)->text().toStdString());
    }
    return wanted;
}

void TableDialog::tickUsualColumns() {
    const QSignalBlocker blocker(columns_);
    const report::Table usual =
        compare::comparisonTable(comparison_, compare::usualColumns(extension()), {.hasCaption = false});
    for (int row = 0; row < columns_->count(); ++row) {
        const bool isUsual =
            std::ranges::count(usual.columns, columns_->item(row)->text().toStdString(), &report::Column::title) > 0;
        columns_->item(row)->setCheckState(isUsual ? Qt::Checked : Qt::Unchecked);
    }
    hasUsualColumns_ = true;
    label_->setEnabled(extension() == ".tex");
    for (QWidget* field : std::initializer_list<QWidget*>{title_, captioned_}) field->setEnabled(extension() != ".csv");
    refresh();
}

void TableDialog::rename() {
    options_.names = names_->names();
    comparison_ = compare::compareRuns(runs_.pointers(), options_);
    refresh();
}

void TableDialog::refresh() {
    try {
        preview_->setPlainText(qt(compare::comparisonText(comparison_, extension(), request())));
        save_->setEnabled(true);
    } catch (const std::runtime_error& error) {
        preview_->setPlainText(qt(error.what()));
        save_->setEnabled(false);
    }
}

}  // namespace gfnprof::ui
