#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QPlainTextEdit>

#include "compare/table.h"
#include "models/run_files.h"
#include "pages/names_form.h"

namespace gfnprof::ui {

/// Previews the comparison of some runs as LaTeX, Markdown or CSV, lets its columns be chosen, and saves or copies it.
class TableDialog : public QDialog {
public:
    TableDialog(RunSnapshot runs, const compare::Options& options, std::shared_ptr<Names> names, RunFiles& files,
                QWidget* parent = nullptr);

private:
    QWidget* buildForm();
    std::string extension() const;
    compare::TableRequest request() const;
    void tickUsualColumns();
    void rename();
    void refresh();

    RunSnapshot runs_;
    compare::Options options_;
    compare::Comparison comparison_;
    QPlainTextEdit* preview_;
    QComboBox* format_;
    QListWidget* columns_;
    bool hasUsualColumns_ = true;
    QLineEdit* title_;
    QLineEdit* label_;
    QCheckBox* captioned_;
    NamesForm* names_;
    QPushButton* save_ = nullptr;
};

}  // namespace gfnprof::ui
