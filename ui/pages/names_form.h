#pragma once

#include <QFormLayout>
#include <QWidget>
#include <memory>

#include "report/labels.h"

namespace gfnprof::ui {

/// Has a field for each word of an export, in which it can be given another name. All exports of a window share the new
/// names, so that a paper's figures and tables agree.
class NamesForm : public QWidget {
    Q_OBJECT

public:
    explicit NamesForm(std::shared_ptr<Names> names, QWidget* parent = nullptr);

    void setOldNames(const std::vector<std::string>& oldNames);
    /// Has only those that have a field.
    Names names() const;

Q_SIGNALS:
    void changed();

private:
    std::shared_ptr<Names> names_;
    std::vector<std::string> listed_;
    QFormLayout* form_;
};

}  // namespace gfnprof::ui
