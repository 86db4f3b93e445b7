#include "pages/details_pane.h"

#include <utility>

#include "report/run_details.h"

namespace gfnprof::ui {
namespace {

constexpr std::size_t kMostDetails = 200;
constexpr qsizetype kLongestLine = 4000;

QString htmlOf(const std::vector<report::Section>& sections) {
    QString html;
    for (const report::Section& section : sections) {
        html +=
            "<p style='margin:0 0 6px 0; white-space:pre-wrap'><b>" + oneLine(section.title).toHtmlEscaped() + "</b>";
        const std::size_t shown = std::min(section.lines.size(), kMostDetails);
        for (const std::string& line : std::span(section.lines).first(shown)) {
            const QString text = oneLine(line);
            html += "<br>" + text.left(kLongestLine).toHtmlEscaped() + (text.size() > kLongestLine ? "…" : "");
        }
        html +=
            shown < section.lines.size() ? QString("<br>and %1 more</p>").arg(section.lines.size() - shown) : "</p>";
    }
    return html;
}

}  // namespace

DetailsPane::DetailsPane(RunFeed& feed, QWidget* parent) : QTextBrowser(parent), feed_(&feed) {
    setObjectName("run details");
    setAccessibleName("Details of the selected runs");
    setFrameShape(QFrame::NoFrame);
}

void DetailsPane::setRuns(const RunSnapshot& runs) {
    feed_->post(this, [this, runs](RunStore& /*store*/) {
        return [this, html = htmlOf(report::detailsOf(runs.pointers()))] {
            if (std::exchange(html_, html) != html) setHtml(html);
        };
    });
}

}  // namespace gfnprof::ui
