#include "pages/findings_view.h"

#include <utility>

#include "models/shown_run.h"

namespace gfnprof::ui {

FindingsView::FindingsView(QWidget* parent) : QScrollArea(parent), label_(new QLabel) {
    label_->setObjectName("findings");
    label_->setTextFormat(Qt::RichText);
    label_->setWordWrap(true);
    label_->setAlignment(Qt::AlignTop);
    label_->setMinimumWidth(1);
    label_->setTextInteractionFlags(Qt::TextBrowserInteraction);
    connect(label_, &QLabel::linkActivated, this, [this](const QString& link) {
        // A copy, since showing it may replace the findings.
        const report::Evidence evidence = findings_.at(link.toUInt()).evidence;
        Q_EMIT evidencePicked(evidence);
    });
    setAccessibleName("Findings");
    setFrameShape(NoFrame);
    setWidgetResizable(true);
    setWidget(label_);
}

void FindingsView::setFindings(std::vector<report::Finding> findings) {
    findings_ = std::move(findings);
    QString html;
    for (int index = 0; const report::Finding& finding : findings_) {
        html += "<li style='margin-bottom:5px'>" + oneLine(finding.text).toHtmlEscaped();
        if (finding.evidence.exists()) html += QString(" <a href='%1'>Show</a>").arg(index);
        if (!finding.advice.empty()) html += "<br><i>" + oneLine(finding.advice).toHtmlEscaped() + "</i>";
        html += "</li>";
        ++index;
    }
    label_->setText(html.isEmpty() ? "" : "<ul style='-qt-list-indent:0; margin-left:18px'>" + html + "</ul>");
}

}  // namespace gfnprof::ui
