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

    /// The last iteration that the time chart has for its `index`th run.
    int lastCharted(int index = 0) const {
        const auto& chart = find<QCustomPlot>("time chart");
        if (index >= chart.graphCount() / 2 || chart.graph(index)->dataCount() == 0) return 0;
        return static_cast<int>(chart.graph(index)->dataMainKey(chart.graph(index)->dataCount() - 1));
    }

    ui::MainWindow window;
};

}  // namespace gfnprof::test
