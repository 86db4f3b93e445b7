#pragma once

#include <qcustomplot.h>

#include <QTest>
#include <memory>
#include <stdexcept>

#include "pages/main_window.h"

namespace gfnprof::test {

/// The real window, worked with mouse and keyboard.
class WindowDriver {
public:
    WindowDriver(std::unique_ptr<Backend> backend, const Library& library) : window(std::move(backend), library) {
        window.show();
        window.activateWindow();
        if (!QTest::qWaitForWindowExposed(&window)) throw std::runtime_error("the window did not appear");
    }

    template <typename Widget>
    Widget& find(const QString& name = {}) const {
        auto* widget = window.findChild<Widget*>(name);
        if (widget == nullptr) throw std::runtime_error("there is no widget " + name.toStdString());
        return *widget;
    }

    void click(const QString& name) const {
        auto& button = find<QAbstractButton>(name);
        QTest::mouseClick(&button, Qt::LeftButton, {}, {8, button.height() / 2});
    }

    void type(const QString& name, const QString& text) const {
        auto& field = find<QLineEdit>(name);
        field.selectAll();
        QTest::keyClick(&field, Qt::Key_Delete);
        QTest::keyClicks(&field, text);
    }

    /// Triggers a menu action, and answers the file dialog that it opens.
    void chooseFile(const QString& action, const QString& path) const {
        find<QAction>(action).trigger();
        answerFileDialog(path);
    }

    void answerFileDialog(const QString& path) const {
        auto& dialog = find<QFileDialog>();
        dialog.setOption(QFileDialog::DontConfirmOverwrite);
        auto* field = dialog.findChild<QLineEdit*>("fileNameEdit");
        field->setText(path);
        static_cast<QDialog&>(dialog).accept();
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }

    bool waitUntilIdle(int milliseconds = 120'000) const {
        return QTest::qWaitFor([&] { return !find<QPushButton>("stop").isEnabled(); }, milliseconds);
    }

    void showPage(const QString& title) const {
        auto& pages = find<QTabWidget>("pages");
        for (int index = 0; index < pages.count(); ++index) {
            if (pages.tabText(index) == title) pages.setCurrentIndex(index);
        }
    }

    QList<QCustomPlot*> charts(const QString& figure = "time chart") const {
        return find<QWidget>(figure).findChildren<QCustomPlot*>();
    }
    /// The lines of all panels of a figure, without the faint ones behind them.
    QList<const QCPGraph*> lines(const QString& figure = "time chart") const {
        QList<const QCPGraph*> all;
        for (const QCustomPlot* chart : charts(figure)) {
            for (int index = 0; index < chart->graphCount(); ++index) {
                if (!chart->graph(index)->name().isEmpty()) all << chart->graph(index);
            }
        }
        return all;
    }
    /// The last iteration that the time chart has for its `index`th case.
    int lastCharted(int index = 0) const {
        const QCPGraph* line = lines().value(index);
        return line == nullptr || line->dataCount() == 0 ? 0
                                                         : static_cast<int>(line->dataMainKey(line->dataCount() - 1));
    }

    QTreeView& tree() const { return find<QTreeView>("runs"); }
    QAbstractItemModel& runs() const { return *tree().model(); }
    /// The newest sweep is the first.
    QModelIndex sweepAt(int row = 0) const { return runs().index(row, 0); }
    QModelIndex caseAt(int row, int sweep = 0) const { return runs().index(row, 0, sweepAt(sweep)); }
    QString cell(int caseRow, int column, int sweep = 0) const {
        return caseAt(caseRow, sweep).siblingAtColumn(column).data().toString();
    }
    void select(const QModelIndex& row) const { tree().setCurrentIndex(row); }
    /// Clicks a row of the tree on its name, or on its box.
    void clickRow(const QModelIndex& row, bool onBox, Qt::KeyboardModifiers keys = {}) const {
        tree().scrollTo(row);
        const QRect cell = tree().visualRect(row);
        QTest::mouseClick(tree().viewport(), Qt::LeftButton, keys, {cell.left() + (onBox ? 9 : 90), cell.center().y()});
    }
    std::size_t tickedRuns() const { return dynamic_cast<ui::RunTreeModel&>(runs()).ticked().size(); }

    ui::MainWindow window;
};

}  // namespace gfnprof::test
