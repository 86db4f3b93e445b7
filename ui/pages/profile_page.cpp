#include "pages/profile_page.h"

#include <QDir>
#include <QFileInfo>
#include <QVBoxLayout>
#include <algorithm>
#include <utility>

#include "base/text.h"
#include "charts/figure_files.h"
#include "compare/caption.h"
#include "report/labels.h"
#include "report/profile_tables.h"
#include "report/table_formats.h"

namespace gfnprof::ui {
namespace {

/// The profile is the run's, which the choice keeps alive.
ProfileChoice choiceOf(const ShownRun& shown, const Profile& profile, const Library& library) {
    // Samples are scaled to the iterations, which the window has only once the run has ended.
    const bool isSampled = shown.run->code() != nullptr && shown.run->status != Status::Running;
    const QString key = qt(shown.run->id + " " + std::to_string(profile.steps) + (isSampled ? " sampled" : ""));
    return {key, shown.label, [=, &profile] {
                const Run& run = *shown.run;
                return ProfileSource{key,
                                     shown.slot,
                                     fullLabel(run),
                                     text::sentences({report::describeProfile(profile, run),
                                                      compare::describeMachines(std::array{&run})}),
                                     library.tracesOf(run),
                                     trace::StepTable{profile.operators, static_cast<double>(profile.steps)},
                                     isSampled ? sampledCodeOf(run) : nullptr,
                                     profile.kernels};
            }};
}

}  // namespace

ProfilePage::ProfilePage(const RunTreeModel& model, Library library, QWidget* parent)
    : Page("docs/profiling.md#views", parent),
      model_(&model),
      library_(std::move(library)),
      picker_(new QComboBox),
      rank_(new QComboBox),
      close_(new QPushButton("Close")),
      headline_(plainLabel()),
      clearRange_(new QPushButton),
      progress_(new QProgressBar),
      cancel_(new QPushButton("Cancel")),
      notice_(new Banner),
      views_(new ProfileViews(loader_)) {
    picker_->setObjectName("profile shown");
    picker_->setAccessibleName("The profile shown");
    rank_->setObjectName("rank shown");
    rank_->setAccessibleName("The rank shown");
    rank_->setToolTip("Every view but Ranks shows this rank");
    rank_->hide();
    connect(rank_, &QComboBox::activated, &loader_, &ProfileLoader::pickRank);
    connect(&loader_, &ProfileLoader::foundUnrelated, this, &ProfilePage::openEachByItself);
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
    connect(clearRange_, &QPushButton::clicked, this, [this] { views_->selectPart({}); });
    connect(cancel_, &QPushButton::clicked, &loader_, &ProfileLoader::cancel);
    connect(&loader_, &ProfileLoader::progressed, this,
            [this](double share) { progress_->setValue(qRound(100 * share)); });
    connect(&loader_, &ProfileLoader::traceChanged, this, &ProfilePage::showState);
    connect(&loader_, &ProfileLoader::analysisChanged, this, [this] {
        const ProfileAnalysis& analysis = loader_.analysis();
        const bool whole = analysis.part.isWhole();
        QStringList lines;
        for (std::size_t index = 0; whole && index < std::min<std::size_t>(2, analysis.findings.size()); ++index)
            lines << oneLine(analysis.findings[index].text);
        headline_->setText(lines.join('\n'));
        headline_->setToolTip(plainToolTip(headline_->text()));
        clearRange_->setVisible(!whole);
        clearRange_->setText(
            qt(text::duration(static_cast<double>(analysis.part.range.lengthNs()) / 1e9) + " picked  ✕"));
    });
    auto* open = new QPushButton(iconOf(Icon::Open), "Open a PyTorch trace…");
    connect(open, &QPushButton::clicked, this, &ProfilePage::openRequested);
    addToEmptyPage(open);

    auto* heading = new QHBoxLayout;
    for (QWidget* part :
         std::initializer_list<QWidget*>{picker_, rank_, close_, headline_, clearRange_, progress_, cancel_})
        heading->addWidget(part, part == headline_ ? 1 : 0);
    headline_->setFixedHeight(2 * fontMetrics().lineSpacing() + 2);
    headline_->setContentsMargins(6, 0, 0, 0);
    auto* column = new QVBoxLayout(content());
    column->setContentsMargins(12, 6, 12, 4);
    column->setSpacing(4);
    column->addLayout(heading);
    column->addWidget(notice_);
    column->addWidget(views_, 1);
    connect(model_, &RunTreeModel::selectionChanged, this, &ProfilePage::follow);
    follow();
}

// The views point into the loader, so they go first.
ProfilePage::~ProfilePage() {
    delete views_;
}

void ProfilePage::addTraces(const QStringList& paths) {
    QStringList absolute;
    ProfileSource source;
    for (const QString& path : paths) {
        absolute << QDir::cleanPath(QFileInfo(path).absoluteFilePath());
        source.files.emplace_back(absolute.back().toStdString());
    }
    const QString more = paths.size() > 1 ? QString(" and %1 more").arg(paths.size() - 1) : "";
    const QString title = QFileInfo(absolute.front()).fileName() + more;
    source.key = pickedKey_ = absolute.join('\n');
    source.title = title.toStdString();
    std::erase_if(traces_, [&](const ProfileChoice& choice) { return choice.key == pickedKey_; });
    const bool taken = std::ranges::count(traces_, title, &ProfileChoice::label) > 0;
    traces_.push_back({pickedKey_, taken ? absolute.front() + more : title, [source] { return source; }});
}

void ProfilePage::openTraces(const QStringList& paths) {
    addTraces(paths);
    follow();
    load(true);
}

void ProfilePage::openEachByItself() {
    const ProfileSource together = loader_.source();
    std::erase_if(traces_, [&](const ProfileChoice& choice) { return choice.key == together.key; });
    for (const std::filesystem::path& file : together.files) addTraces({qt(file.string())});
    follow();
    load(true);
}

void ProfilePage::closeTrace() {
    std::erase_if(traces_, [&](const ProfileChoice& source) { return source.key == loader_.source().key; });
    loader_.load({});
    follow();
}

void ProfilePage::follow() {
    const bool had = hasTable();
    sources_ = traces_;
    for (const ShownRun& shown : model_->ticked()) {
        if (shown.run->profile) sources_.push_back(choiceOf(shown, *shown.run->profile, library_));
    }
    QStringList labels;
    for (const ProfileChoice& source : sources_) labels << source.label;
    // It follows the newest until the user picks another, but the one that is being read stays.
    auto picked = std::ranges::find(sources_, pickedKey_, &ProfileChoice::key);
    if (picked == sources_.end() && isVisible())
        picked = std::ranges::find(sources_, loader_.source().key, &ProfileChoice::key);
    setChoices(*picker_, labels,
               static_cast<int>(picked != sources_.end() ? picked - sources_.begin() : labels.size() - 1));
    if (had != hasTable()) Q_EMIT sourcesChanged();
    const bool isAwaited = std::ranges::any_of(model_->ticked(), [](const ShownRun& shown) {
        return shown.run->status == Status::Running && shown.run->settings.get(opt::profile) == true;
    });
    const char* advice =
        isAwaited ? "The profile appears once its steps have been recorded."
                  : "No ticked run has a profile. Run with Profile ticked in the form, or drop a trace here.";
    setAdvice(hasTable() ? "" : advice);
    if (isVisible()) load(false);
}

void ProfilePage::load(bool again) {
    if (sources_.empty()) return;
    const ProfileChoice& choice = sources_[picker_->currentIndex()];
    if (again || choice.key != loader_.source().key) loader_.load(choice.source());
    views_->diff().setSources(sources_);
}

void ProfilePage::showState() {
    progress_->setValue(0);
    progress_->setVisible(loader_.isLoading());
    cancel_->setVisible(loader_.isLoading());
    close_->setVisible(!loader_.source().stored && !loader_.isLoading());
    notice_->hide();
    if (!loader_.problem().isEmpty()) notice_->showMessage(loader_.problem());
    if (const trace::Repairs repairs = loader_.repairs(); !repairs.empty()) {
        notice_->showMessage(qt("Parts of this trace were repaired or left out.\n" +
                                text::join(report::describeRepairs(repairs), "\n")));
    }
    const auto& loaded = loader_.loaded();
    QStringList ranks;
    if (loaded) {
        const std::optional<std::size_t> straggler = trace::stragglerAmong(loaded->job->ranks);
        for (const trace::RankTime& time : loaded->job->ranks)
            ranks << QString("Rank %1").arg(time.rank) +
                         (static_cast<std::size_t>(ranks.size()) == straggler ? " (straggler)" : "");
        setChoices(*rank_, ranks, static_cast<int>(loaded->index));
    }
    rank_->setVisible(!ranks.isEmpty());
}

std::function<void(const std::filesystem::path&)> ProfilePage::tableWriter(const QString& path) {
    load(false);
    const ProfileViews::Export shown = views_->tableToExport();
    const std::string extension = "." + QFileInfo(path).suffix().toLower().toStdString();
    // A spreadsheet has room for all rows, and a page has not.
    auto bytes = report::toFormat(extension == ".csv" ? shown.table : shown.table.top(figure::kTableRows), extension);
    if (extension == ".json") bytes = encodeTraceReport(shown.json);
    if (!bytes)
        bytes = encodeFigure(shown.figure.value_or(figure::tableFigure(shown.title, shown.table, figure::kTableRows)),
                             extension);
    return [contents = *bytes](const std::filesystem::path& file) { writeFileAtomically(file, contents); };
}

}  // namespace gfnprof::ui
