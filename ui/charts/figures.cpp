#include "charts/figures.h"

#include <QBuffer>
#include <array>
#include <functional>
#include <limits>
#include <stdexcept>

#include "charts/legend.h"
#include "charts/series_chart.h"
#include "charts/table_figure.h"
#include "config/text.h"

#include "record/files.h"
#include "record/labels.h"
#include "report/profile_tables.h"

namespace gfnprof::ui {
namespace {

constexpr double kDotsPerInch = 300;
constexpr int kMargin = 4;

/// Paints at the origin if there is a painter, and returns its height either way.
using Strip = std::function<int(QCPPainter* painter)>;

int innerWidth(double widthInches) {
    return static_cast<int>(widthInches * kUnitsPerInch) - (2 * kMargin);
}

Strip paragraph(const QString& content, int width, bool isTitle) {
    return [=](QCPPainter* painter) {
        Theme theme = Theme::paper();
        theme.font.setBold(isTitle);
        const int height =
            QFontMetrics(theme.font).boundingRect({0, 0, width - 4, 0}, Qt::TextWordWrap, content).height();
        if (painter != nullptr) {
            painter->setFont(theme.font);
            painter->setPen(isTitle ? theme.text : theme.muted);
            painter->drawText(QRect(0, 0, width, height), Qt::TextWordWrap | Qt::TextDontClip, content);
        }
        return content.isEmpty() ? 0 : height;
    };
}

QImage stack(const std::vector<Strip>& strips, double widthInches) {
    int height = kMargin;
    for (const Strip& strip : strips) height += strip(nullptr) + kMargin;
    constexpr double scale = kDotsPerInch / kUnitsPerInch;
    QImage image(qRound(widthInches * kDotsPerInch), qRound(height * scale), QImage::Format_RGB32);
    if (image.isNull() || image.height() > 32000)
        throw std::runtime_error("The figure would be too tall. Export fewer runs.");
    image.fill(Qt::white);
    {
        QCPPainter painter(&image);
        painter.setMode(QCPPainter::pmNonCosmetic);
        painter.scale(scale, scale);
        painter.translate(kMargin, kMargin);
        for (const Strip& strip : strips) {
            painter.save();
            painter.QPainter::setRenderHint(QPainter::Antialiasing);
            const int used = strip(&painter);
            painter.restore();
            painter.translate(0, used + kMargin);
        }
    }
    image.setDotsPerMeterX(qRound(kDotsPerInch / 0.0254));
    image.setDotsPerMeterY(image.dotsPerMeterX());
    return image;
}

/// The hardware and the version of PyTorch, as far as all runs share them.
QString provenance(std::span<const Run* const> runs) {
    QStringList parts;
    for (const std::string key : {"cpu", "gpu", "torch"}) {
        const std::string value = runs.front()->machine.textOr(key);
        const bool shared =
            std::ranges::all_of(runs, [&](const Run* run) { return run->machine.textOr(key) == value; });
        if (shared && !value.empty()) parts << qt((key == "torch" ? "PyTorch " : "") + value);
    }
    return parts.isEmpty() ? QString() : " " + parts.join(", ") + ".";
}

QImage drawIterations(const Figure& figure, ShownRuns runs) {
    std::erase_if(runs, [](const ShownRun& shown) { return shown.run->warmup.size() + shown.run->timed.size() == 0; });
    if (runs.empty()) throw std::runtime_error("None of these runs has any iterations to draw.");
    for (ShownRun& shown : runs) {
        const Run& run = *shown.run;
        QStringList notes;
        if (run.timed.size() > 0 && !figure.axis.perTransition)
            notes << "median " + number(stats::quantile(run.timed.ms, 0.5)) + " ms";
        if (!run.isFullyTimed()) notes << qt(toText(run.status));
        if (!notes.isEmpty()) shown.label += " (" + notes.join(", ") + ")";
    }
    const int width = innerWidth(figure.widthInches);
    const int height = std::max(190, width * 2 / 5);
    SeriesChart chart;
    chart.fixTheme(Theme::paper());
    chart.setPlottingHint(QCP::phCacheLabels, false);
    chart.resize(width, height);
    chart.setRuns(runs);
    chart.setMeasure(figure.axis.perTransition ? Measure::TimePerTransition : Measure::Time, figure.axis.logarithmic);
    chart.refresh();
    return stack({paragraph(qt(sharedLabel(runsOf(runs))), width, true),
                  [&](QCPPainter* painter) {
                      return drawLegend(painter, runs, Theme::paper(), width, std::numeric_limits<int>::max());
                  },
                  [&](QCPPainter* painter) {
                      if (painter != nullptr) chart.toPainter(painter, width, height);
                      return height;
                  },
                  paragraph(chart.explanation() + provenance(runsOf(runs)), width, false)},
                 figure.widthInches);
}

void addTablePanel(std::vector<Strip>& strips, const std::string& title, const report::Table& table, std::size_t rows,
                   int width) {
    const report::Table top = report::mainColumns(table.top(rows));
    strips.push_back(paragraph(qt(title), width, true));
    strips.emplace_back([top, width](QCPPainter* painter) { return drawTable(painter, top, Theme::paper(), width); });
    strips.push_back(paragraph(qt(std::to_string(top.rows.size()) + " of " +
                                  text::counted(std::ssize(table.rows), "row") + ". " + table.caption),
                               width, false));
}

}  // namespace

std::string describeProfileOf(const Run& run) {
    return report::describeProfile(run.profile.value_or(Profile{}), !run.isScript()) +
           provenance(std::array{&run}).toStdString();
}

QImage drawTableFigure(const std::string& title, const report::Table& table, std::size_t rows, double widthInches) {
    std::vector<Strip> strips;
    addTablePanel(strips, title, table, rows, innerWidth(widthInches));
    return stack(strips, widthInches);
}

QImage drawFigure(const Figure& figure, const ShownRuns& runs) {
    if (figure.kind == FigureKind::Iterations) return drawIterations(figure, runs);

    std::vector<Strip> strips;
    for (const ShownRun& shown : runs) {
        const auto& profile = shown.run->profile;
        if (!profile) continue;
        report::Table table = report::operatorTable({profile->operators, static_cast<double>(profile->steps)});
        table.caption = describeProfileOf(*shown.run);
        addTablePanel(strips, fullLabel(*shown.run), table, kFigureRows, innerWidth(figure.widthInches));
    }
    if (strips.empty()) throw std::runtime_error("None of these runs has a profile. Run them again with --profile.");
    return stack(strips, figure.widthInches);
}

void savePng(const QImage& image, const std::filesystem::path& path) {
    QBuffer buffer;
    if (!image.save(&buffer, "PNG"))
        throw FileError("Cannot write " + path.string() + ": the image could not be encoded");
    writeFileAtomically(path, {buffer.data().constData(), static_cast<std::size_t>(buffer.data().size())});
}

}  // namespace gfnprof::ui
