#pragma once

#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>

#include "config/presets.h"
#include "pages/option_field.h"

namespace gfnprof::ui {

/// The scripts of a sweep, each as a file and its arguments, and their working folder. Its words are those of
/// `--script`.
class ScriptField : public OptionField {
    Q_OBJECT

public:
    /// Gives a label as wide as those of the form's other rows.
    using LabelMaker = std::function<QLabel*(const QString& text)>;
    explicit ScriptField(LabelMaker makeLabel);

    WordList words() const override;
    /// A file that is not absolute is taken from the folder, so that is set first.
    void setWords(const WordList& words) override;
    /// Gives the folder that is typed, or else the first file's, unless that is the current one.
    WordList folder() const;
    void setFolder(const WordList& words);
    /// Puts the files in place of the present ones. The arguments of a file that stays are kept.
    void setFiles(const QStringList& paths);
    void showRecent();

Q_SIGNALS:
    void recentPicked(const gfnprof::config::Words& words);

private:
    struct Entry {
        QWidget* body;
        QLineEdit* file;
        QLineEdit* arguments;
    };

    Entry& addEntry();
    void keepEntries(std::size_t count);

    LabelMaker makeLabel_;
    std::vector<Entry> entries_;
    QVBoxLayout* column_;
    QLineEdit* folder_;
    QToolButton* recent_;
};

}  // namespace gfnprof::ui
