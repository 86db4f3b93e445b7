#pragma once

#include <QLabel>
#include <QScrollArea>

#include "report/finding.h"

namespace gfnprof::ui {

/// A profile's findings. Each one with evidence has a link to it.
class FindingsView : public QScrollArea {
    Q_OBJECT

public:
    explicit FindingsView(QWidget* parent = nullptr);
    void setFindings(std::vector<report::Finding> findings);

Q_SIGNALS:
    void evidencePicked(const gfnprof::report::Evidence& evidence);

private:
    QLabel* label_;
    std::vector<report::Finding> findings_;
};

}  // namespace gfnprof::ui
