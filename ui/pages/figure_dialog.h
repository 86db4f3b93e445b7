#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QTimer>

#include "figure/figure.h"
#include "models/run_files.h"
#include "pages/names_form.h"

namespace gfnprof::ui {

/// Previews a figure of some runs, lets its size and words be changed, and saves or copies it.
class FigureDialog : public QDialog {
public:
    FigureDialog(RunSnapshot runs, figure::Request request, std::shared_ptr<Names> names, RunFiles& files,
                 QWidget* parent = nullptr);

private:
    QWidget* buildForm();
    figure::Request request() const;
    void refresh();
    void save(const QString& path);

    RunSnapshot runs_;
    figure::Request initial_;
    RunFiles* files_;
    std::optional<figure::Figure> figure_;
    QTimer pause_;
    QLabel* preview_;
    QComboBox* kind_;
    QComboBox* size_;
    QDoubleSpinBox* width_;
    QDoubleSpinBox* height_;
    QLineEdit* title_;
    QLineEdit* xLabel_;
    QLineEdit* yLabel_;
    QCheckBox* titled_;
    QCheckBox* captioned_;
    QComboBox* parts_;
    /// Has a box for each choice that is on or off.
    std::map<figure::Choice, QCheckBox*> switches_;
    QFormLayout* form_ = nullptr;
    QCheckBox* withData_;
    NamesForm* names_;
    QPushButton* copy_;
    QPushButton* copyCaption_;
    QPushButton* save_;
};

}  // namespace gfnprof::ui
