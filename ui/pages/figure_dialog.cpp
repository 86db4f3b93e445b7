#include "pages/figure_dialog.h"

#include <QApplication>
#include <QClipboard>
#include <QDialogButtonBox>
#include <QFileInfo>
#include <QPushButton>
#include <utility>

#include "charts/figure_files.h"
#include "pages/file_dialogs.h"
#include "pages/widgets.h"

namespace gfnprof::ui {
namespace {

constexpr double kPreviewDotsPerInch = 108;

struct Switch {
    figure::Choice choice;
    const char* label;
    bool figure::Request::* field;
};

constexpr std::array kSwitches{Switch{figure::Choice::Logarithmic, "Log axis", &figure::Request::logarithmic},
                               Switch{figure::Choice::PerTransition, "Per transition", &figure::Request::perTransition},
                               Switch{figure::Choice::ByIteration, "By iteration", &figure::Request::byIteration},
                               Switch{figure::Choice::AsShares, "As shares", &figure::Request::asShares}};

QDoubleSpinBox* inchField(const QString& name, double least, double most) {
    auto* field = new QDoubleSpinBox;
    field->setObjectName(name);
    field->setRange(least, most);
    field->setSingleStep(0.25);
    field->setSuffix(" in");
    return field;
}

std::optional<std::string> typed(const QLineEdit& field) {
    return field.text().isEmpty() ? std::nullopt : std::optional(field.text().toStdString());
}

}  // namespace

FigureDialog::FigureDialog(RunSnapshot runs, figure::Request request, std::shared_ptr<Names> names, RunFiles& files,
                           QWidget* parent)
    : QDialog(parent),
      runs_(std::move(runs)),
      initial_(std::move(request)),
      files_(&files),
      preview_(plainLabel()),
      kind_(new QComboBox),
      size_(new QComboBox),
      width_(inchField("figure width", 3, 20)),
      height_(inchField("figure height", 0, 100)),
      title_(new QLineEdit),
      xLabel_(new QLineEdit),
      yLabel_(new QLineEdit),
      titled_(new QCheckBox("Title")),
      captioned_(new QCheckBox("Caption")),
      parts_(new QComboBox),
      withData_(new QCheckBox("Save the data beside it, as CSV")),
      names_(new NamesForm(std::move(names))) {
    setWindowTitle("Export a figure");
    setAttribute(Qt::WA_DeleteOnClose);
    preview_->setObjectName("figure preview");
    preview_->setAlignment(Qt::AlignCenter);
    auto* page = new QScrollArea;
    page->setWidget(preview_);
    page->setWidgetResizable(true);
    page->setBackgroundRole(QPalette::Mid);
    QScrollArea* form = scrolling(buildForm());
    form->setFixedWidth(fontMetrics().averageCharWidth() * 54);
    form->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    copy_ = buttons->addButton("&Copy", QDialogButtonBox::ActionRole);
    copyCaption_ = buttons->addButton("Copy C&aption", QDialogButtonBox::ActionRole);
    copyCaption_->setObjectName("copy caption");
    copyCaption_->setToolTip("As text, for the paper's own caption");
    connect(copyCaption_, &QPushButton::clicked, this, [this] {
        if (pause_.isActive()) refresh();
        if (figure_) QApplication::clipboard()->setText(oneLine(figure::captionText(*figure_)));
    });
    save_ = buttons->addButton("&Save…", QDialogButtonBox::AcceptRole);
    copy_->setObjectName("copy figure");
    save_->setObjectName("save figure");
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(copy_, &QPushButton::clicked, this, [this] { save({}); });
    connect(save_, &QPushButton::clicked, this, [this] {
        askToSave(*this, kind_->currentText(), {"pdf", "png", "svg"}, [this](const QString& path) { save(path); });
    });
    auto* grid = new QGridLayout(this);
    grid->addWidget(page, 0, 0);
    grid->addWidget(form, 0, 1);
    grid->addWidget(buttons, 1, 0, 1, 2);
    resize(1130, 620);

    pause_.setSingleShot(true);
    pause_.setInterval(120);
    connect(&pause_, &QTimer::timeout, this, &FigureDialog::refresh);
    refresh();
}

QWidget* FigureDialog::buildForm() {
    const auto changed = [this] { pause_.start(); };
    kind_->setObjectName("figure kind");
    for (const std::string_view name : figure::kKindNames) kind_->addItem(qt(name));
    kind_->setCurrentIndex(static_cast<int>(initial_.kind));
    size_->addItem("Full width", figure::kFullWidthInches);
    size_->addItem("One column", figure::kColumnInches);
    size_->addItem("Custom");
    width_->setValue(initial_.widthInches);
    height_->setSpecialValueText("as needed");
    title_->setObjectName("figure title");
    withData_->setObjectName("figure data");
    titled_->setChecked(true);
    captioned_->setChecked(true);
    for (const std::string_view name : figure::kPartsNames) parts_->addItem(qt(name));
    parts_->setCurrentIndex(static_cast<int>(initial_.parts));
    connect(parts_, &QComboBox::currentIndexChanged, this, changed);
    connect(names_, &NamesForm::changed, this, changed);
    connect(kind_, &QComboBox::currentIndexChanged, this, changed);
    connect(size_, &QComboBox::activated, this, [this] {
        if (size_->currentData().isValid()) width_->setValue(size_->currentData().toDouble());
    });
    connect(width_, &QDoubleSpinBox::valueChanged, this, [this](double inches) {
        size_->setCurrentIndex(size_->findData(inches) >= 0 ? size_->findData(inches) : 2);
    });
    for (const QDoubleSpinBox* field : {width_, height_}) connect(field, &QDoubleSpinBox::valueChanged, this, changed);
    for (const QLineEdit* field : {title_, xLabel_, yLabel_}) connect(field, &QLineEdit::textChanged, this, changed);
    for (const QCheckBox* box : {titled_, captioned_}) connect(box, &QCheckBox::toggled, this, changed);

    auto* body = new QWidget;
    auto* form = form_ = new QFormLayout(body);
    form->addRow("&Kind", kind_);
    form->addRow("Si&ze", size_);
    form->addRow("&Width", width_);
    form->addRow("&Height", height_);
    form->addRow(titled_, title_);
    title_->setAccessibleName("Title");
    form->addRow("&X label", xLabel_);
    form->addRow("&Y label", yLabel_);
    form->addRow("&By", parts_);
    for (const Switch& each : kSwitches) {
        QCheckBox* box = switches_[each.choice] = new QCheckBox(each.label);
        box->setChecked(initial_.*each.field);
        connect(box, &QCheckBox::toggled, this, changed);
        form->addRow(box);
    }
    for (QCheckBox* box : {captioned_, withData_}) form->addRow(box);
    form->addRow(plainLabel("Names", true));
    form->addRow(names_);
    return body;
}

figure::Request FigureDialog::request() const {
    figure::Request wanted = initial_;
    wanted.kind = static_cast<figure::Kind>(kind_->currentIndex());
    wanted.widthInches = width_->value();
    wanted.heightInches = height_->value() > 0 ? std::optional(height_->value()) : std::nullopt;
    for (const Switch& each : kSwitches)
        wanted.*each.field = figure::heeds(wanted.kind, each.choice) && switches_.at(each.choice)->isChecked();
    wanted.parts = static_cast<figure::Parts>(parts_->currentIndex());
    wanted.hasCaption = captioned_->isChecked();
    wanted.title = titled_->isChecked() ? typed(*title_) : "";
    wanted.xLabel = typed(*xLabel_);
    wanted.yLabel = typed(*yLabel_);
    return wanted;
}

void FigureDialog::refresh() {
    figure::Request wanted = request();
    for (const auto& [choice, box] : switches_) form_->setRowVisible(box, figure::heeds(wanted.kind, choice));
    for (const auto& [choice, field] : std::initializer_list<std::pair<figure::Choice, QWidget*>>{
             {figure::Choice::Parts, parts_}, {figure::Choice::XLabel, xLabel_}, {figure::Choice::YLabel, yLabel_}})
        form_->setRowVisible(field, figure::heeds(wanted.kind, choice));
    figure_.reset();
    try {
        figure::Request unnamed = wanted;
        unnamed.title = unnamed.xLabel = unnamed.yLabel = std::nullopt;
        const figure::Figure plain = figure::makeFigure(unnamed, runs_.pointers());
        names_->setOldNames(figure::seriesNames(plain));
        wanted.comparison.names = names_->names();
        title_->setPlaceholderText(qt(plain.title));
        xLabel_->setPlaceholderText(qt(plain.panels.front().x.label));
        yLabel_->setPlaceholderText(qt(plain.panels.front().y.label));
        figure::Figure made = figure::makeFigure(wanted, runs_.pointers());
        QPixmap picture = QPixmap::fromImage(drawImage(made, kPreviewDotsPerInch * devicePixelRatioF()));
        picture.setDevicePixelRatio(devicePixelRatioF());
        preview_->setPixmap(picture);
        preview_->setMinimumSize(picture.deviceIndependentSize().toSize());
        figure_ = std::move(made);
    } catch (const std::runtime_error& error) {
        preview_->setText(qt(error.what()));
        preview_->setMinimumSize(1, 1);
    }
    for (QPushButton* button : {copy_, copyCaption_, save_}) button->setEnabled(figure_.has_value());
}

/// Without a path, to the clipboard.
void FigureDialog::save(const QString& path) {
    if (pause_.isActive()) refresh();
    if (!figure_) return;
    try {
        if (path.isEmpty()) {
            QApplication::clipboard()->setImage(drawImage(*figure_));
            Q_EMIT files_->done("Copied the figure");
            return;
        }
        const std::string picture = encodeFigure(*figure_, "." + QFileInfo(path).suffix().toLower().toStdString());
        const std::string numbers = withData_->isChecked() ? figure::dataOf(*figure_) : "";
        files_->write(path, "the figure", [picture, numbers](const std::filesystem::path& file) {
            writeFileAtomically(file, picture);
            if (!numbers.empty()) writeFileAtomically(file.string() + ".csv", numbers);
        });
    } catch (const std::runtime_error& error) {
        preview_->setText(qt(error.what()));
    }
}

}  // namespace gfnprof::ui
