#include "pages/profile_page.h"

#include <QFileInfo>
#include <QVBoxLayout>
#include <algorithm>
#include <utility>

#include "base/text.h"
#include "charts/figure_files.h"
#include "compare/explain.h"
#include "report/labels.h"
#include "report/profile_tables.h"
#include "report/table_formats.h"

namespace gfnprof::ui {

ProfilePage::ProfilePage(const RunListModel& model, Library library, QWidget* parent)
    : Page(model, parent),
      library_(std::move(library)),
      picker_(new QComboBox),
      close_(new QPushButton("Close")),
      headline_(plainLabel()),
      clearRange_(new QPushButton),
      progress_(new QProgressBar),
      cancel_(new QPushButton("Cancel")),
      notice_(new Banner),
      views_(new ProfileViews(loader_)) {
    picker_->setObjectName("profile shown");
    picker_->setAccessibleName("The profile shown");
    picker_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    picker_->setMaximumWidth(360);
    close_->setToolTip("Take this trace off the list");
    clearRange_->setObjectName("clear range");
    clearRange_->setToolTip("The tables show only this range of the timeline. Click to show all again.");
    progress_->setAccessibleName("Progress of loading");
    progress_->setFixedWidth(180);
    cancel_->setObjectName("cancel loading");
    notice_->findChild<QLabel*>()->setObjectName("trace notice");
    connect(picker_, &QComboBox::activated, this, [this](int index) {
        pickedKey_ = sources_[index].key;
        load(!loader_.loaded() && !loader_.isLoading());
    });
    connect(close_, &QPushButton::clicked, this, &ProfilePage::closeTrace);
    connect(clearRange_, &QPushButton::clicked, this, [this] { views_->selectRange({}); });
    connect(cancel_, &QPushButton::clicked, &loader_, &ProfileLoader::cancel);
    connect(&loader_, &ProfileLoader::progressed, this,
            [this](double share) { progress_->setValue(qRound(100 * share)); });
    connect(&loader_, &ProfileLoader::traceChanged, this, &ProfilePage::showState);
    connect(&loader_, &ProfileLoader::analysisChanged, this, [this] {
        const ProfileAnalysis& analysis = loader_.analysis();
        const auto shown = std::min<std::ptrdiff_t>(2, std::ssize(analysis.findings));
        const bool whole = analysis.range == trace::Range();
        headline_->setText(whole ? qt(text::join({analysis.findings.begin(), analysis.findings.begin() + shown}, "\n"))
                                 : "");
        clearRange_->setVisible(!whole);
        clearRange_->setText(qt(text::duration(static_cast<double>(analysis.range.lengthNs()) / 1e9) + " picked  ✕"));
    });
    auto* open = new QPushButton("Open a PyTorch trace…");
    connect(open, &QPushButton::clicked, this, &ProfilePage::openRequested);
    addToEmptyPage(open);

    auto* heading = new QHBoxLayout;
    for (QWidget* part : std::initializer_list<QWidget*>{picker_, close_, headline_, clearRange_, progress_, cancel_})
        heading->addWidget(part, part == headline_ ? 1 : 0);
    headline_->setFixedHeight(2 * fontMetrics().lineSpacing() + 2);
    headline_->setContentsMargins(6, 0, 0, 0);
    auto* column = new QVBoxLayout(content());
    column->setContentsMargins(12, 6, 12, 4);
    column->setSpacing(4);
    column->addLayout(heading);
    column->addWidget(notice_);
    column->addWidget(views_, 1);
}

// The views point into the loader, so they go first.
ProfilePage::~ProfilePage() {
    delete views_;
}

void ProfilePage::openTrace(const QString& path) {
    const QFileInfo file(path);
    pickedKey_ = file.absoluteFilePath();
    std::erase_if(traces_, [&](const ProfileSource& source) { return source.key == pickedKey_; });
    const bool taken = std::ranges::count(traces_, file.fileName(), &ProfileSource::label) > 0;
    traces_.push_back({pickedKey_,
                       taken ? pickedKey_ : file.fileName(),
                       0,
                       file.fileName().toStdString(),
                       "",
                       {pickedKey_.toStdString()}});
    follow();
    load(true);
}

void ProfilePage::closeTrace() {
    std::erase_if(traces_, [&](const ProfileSource& source) { return source.key == loader_.source().key; });
    loader_.load({});
    follow();
}

QString ProfilePage::setRuns(const ShownRuns& runs) {
    const bool had = hasTable();
    const std::vector<ProfileSource> earlier = std::exchange(sources_, traces_);
    for (const ShownRun& shown : runs) {
        const Run& run = *shown.run;
        if (!run.profile) continue;
        const QString key =
            qt(run.id + " " + std::to_string(run.profile->steps) + (run.code() != nullptr ? " sampled" : ""));
        const auto known = std::ranges::find(earlier, key, &ProfileSource::key);
        sources_.push_back(
            {key, shown.label, shown.slot, fullLabel(run),
             text::sentences({report::describeProfile(*run.profile, run), compare::describeMachines(std::array{&run})}),
             library_.tracesOf(run), trace::StepTable{run.profile->operators, static_cast<double>(run.profile->steps)},
             known != earlier.end() ? known->sampled : sampledCodeOf(run)});
    }
    QStringList labels;
    for (const ProfileSource& source : sources_) labels << source.label;
    // It follows the newest until the user picks another.
    const auto picked = std::ranges::find(sources_, pickedKey_, &ProfileSource::key);
    setChoices(*picker_, labels,
               static_cast<int>(picked != sources_.end() ? picked - sources_.begin() : labels.size() - 1));
    if (had != hasTable()) Q_EMIT sourcesChanged();
    if (hasTable()) return {};
    if (std::ranges::any_of(runs, [](const ShownRun& shown) {
            return shown.run->status == Status::Running && shown.run->settings.get(opt::profile) == true;
        })) {
        return "The profile appears once its steps have been recorded.";
    }
    return "No ticked run has a profile. Run with Profile ticked on the left, or drop a trace here.";
}

void ProfilePage::redraw() {
    load(false);
}

void ProfilePage::load(bool again) {
    if (sources_.empty()) return;
    const ProfileSource& source = sources_[picker_->currentIndex()];
    if (again || source.key != loader_.source().key) loader_.load(source);
    views_->diff().setSources(sources_);
}

void ProfilePage::showState() {
    progress_->setValue(0);
    progress_->setVisible(loader_.isLoading());
    cancel_->setVisible(loader_.isLoading());
    close_->setVisible(!loader_.source().stored && !loader_.isLoading());
    notice_->hide();
    if (!loader_.problem().isEmpty()) notice_->showMessage(loader_.problem());
    if (loader_.loaded() && !loader_.loaded()->trace.repairs.empty()) {
        notice_->showMessage(qt("This trace was damaged, and has been repaired.\n" +
                                text::join(report::describeRepairs(loader_.loaded()->trace.repairs), "\n")));
    }
}

std::function<void(const std::filesystem::path&)> ProfilePage::tableWriter(const QString& path) {
    load(false);
    const ProfileViews::Export shown = views_->tableToExport();
    const std::string extension = "." + QFileInfo(path).suffix().toLower().toStdString();
    // A spreadsheet has room for all rows, and a page has not.
    auto bytes = report::toFormat(extension == ".csv" ? shown.table : shown.table.top(figure::kTableRows), extension);
    if (extension == ".json") bytes = encodeTraceReport(shown.json);
    if (!bytes) bytes = encodeFigure(figure::tableFigure(shown.title, shown.table, figure::kTableRows), extension);
    return [contents = *bytes](const std::filesystem::path& file) { writeFileAtomically(file, contents); };
}

}  // namespace gfnprof::ui
