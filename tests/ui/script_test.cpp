#include <QClipboard>
#include <QJsonDocument>
#include <QJsonObject>
#include <QMenu>
#include <QSettings>
#include <QTemporaryDir>
#include <QToolButton>

#include "support/suite.h"
#include "support/window_driver.h"

namespace gfnprof::test {

class ScriptTest : public QObject {
    Q_OBJECT

    static constexpr const char* kLoop =
        "import sys, time\n"
        "print('given', sys.argv[1:], flush=True)\n"
        "def reward():\n"
        "    time.sleep(0.005)\n"
        "def update():\n"
        "    reward()\n"
        "while True:\n"
        "    update()\n";

    std::unique_ptr<QTemporaryDir> folder_;
    std::unique_ptr<WindowDriver> driver_;

    Library library() const { return Library(folder_->filePath("library").toStdString()); }
    void openWindow() {
        driver_.reset();
        driver_ = std::make_unique<WindowDriver>(makeBackend(), library());
    }
    QString write(const QString& name, const std::string& text) const {
        writeFileAtomically(folder_->filePath(name).toStdString(), text);
        return folder_->filePath(name);
    }
    QString text(const QString& label) const { return driver_->find<QLabel>(label).text(); }
    QString output() const { return driver_->find<QPlainTextEdit>("script output").toPlainText(); }
    QString command() const {
        driver_->find<QAction>("copy command").trigger();
        return QApplication::clipboard()->text();
    }
    /// The first cell of every row, at all depths.
    // NOLINTNEXTLINE(misc-no-recursion)
    static QStringList namesIn(const QAbstractItemModel& rows, const QModelIndex& parent = {}) {
        QStringList names;
        for (int row = 0; row < rows.rowCount(parent); ++row)
            names << rows.index(row, 0, parent).data().toString() << namesIn(rows, rows.index(row, 0, parent));
        return names;
    }
    QStringList namesIn(const QString& view) const { return namesIn(*driver_->find<QAbstractItemView>(view).model()); }

    void drop(const QString& path) const {
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(path)});
        QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent dropped({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(&driver_->window, &enter);
        QApplication::sendEvent(&driver_->window, &dropped);
    }
    void chooseShortRuns() const {
        driver_->type("script python", GFNPROF_TEST_PYTHON);
        driver_->type("iteration_end", "__main__:update");
        driver_->type("warmup_iters", "2");
        driver_->type("n_iterations", "20");
        driver_->type("repeats", "1");
    }
    void runToTheEnd() const {
        driver_->click("run");
        QVERIFY(driver_->waitUntilIdle());
    }

private Q_SLOTS:
    void init() {
        QSettings().clear();
        folder_ = std::make_unique<QTemporaryDir>();
        openWindow();
    }
    void cleanup() { driver_.reset(); }

    void aDroppedScriptIsRunAndShownByItsLines() {
        drop(write("my run.py", kLoop));
        QVERIFY(driver_->find<QAbstractButton>("my script").isChecked());
        QVERIFY(!driver_->find<QAbstractButton>("loss tb").isVisible());
        chooseShortRuns();
        driver_->type("script arguments", "--name 'a b' {size}");
        driver_->type("param", "size=16");
        runToTheEnd();
        QCOMPARE(text("status"), "1 completed");
        QTRY_COMPARE(driver_->lastCharted(), 22);

        driver_->showPage("Profile");
        QTRY_COMPARE(namesIn("my code").value(0), "my run.py:4");
        QVERIFY(driver_->find<QTableView>("my code").isVisible());
        QCOMPARE(driver_->find<QTableView>("source").currentIndex().siblingAtColumn(3).data(), "    time.sleep(0.005)");
        QVERIFY(text("findings").contains("Your hottest line is my run.py:4 in reward()"));
        driver_->find<QComboBox>("code unit").setCurrentText("By function");
        QCOMPARE(namesIn("my code").value(0), "reward");
        QTRY_COMPARE(namesIn("calls").filter("reward").size(), 1);
    }

    void myCodeOnlyHidesTheLibraries() {
        drop(write("train.py", "import copy\ndef update(): copy.deepcopy(list(range(9999)))\nwhile True: update()"));
        chooseShortRuns();
        runToTheEnd();
        driver_->showPage("Profile");
        QTRY_COMPARE(namesIn("my code").value(0), "train.py:2");
        QTRY_COMPARE(namesIn("calls").filter("update").size(), 1);
        QVERIFY(namesIn("calls").filter("deepcopy").isEmpty());
        driver_->click("my code only");
        QTRY_VERIFY(namesIn("my code").value(0).startsWith("copy.py:"));
        QTRY_VERIFY(!namesIn("calls").filter("deepcopy").isEmpty());
    }

    void aFailureShowsItsTracebackAndThePython() {
        drop(write("train.py", "def update(): pass\nprint('1%\\r\\x1b[1m100%')\nimport no_such_module\n"));
        chooseShortRuns();
        runToTheEnd();
        QTRY_VERIFY(output().startsWith("100%\nTraceback"));
        QVERIFY(driver_->find<QPlainTextEdit>("script output").isVisible());
        GFNPROF_VERIFY_CONTAINS(driver_->find<QFrame>("banner").findChild<QLabel*>()->text(),
                                GFNPROF_TEST_PYTHON " has no module no_such_module");
    }

    void eachSideOfTheFormKeepsItsOptionsAndScriptsAreRemembered() {
        const QString builtIn = command();
        drop(write("first.py", kLoop));
        chooseShortRuns();
        driver_->type("script arguments", "--lr 1");
        runToTheEnd();
        const QString first = command();
        driver_->click("built-in workload");
        QVERIFY(command().startsWith(builtIn));
        drop(write("second.py", kLoop));
        runToTheEnd();

        openWindow();
        GFNPROF_VERIFY_CONTAINS(command(), "--script second.py");
        const QList<QAction*> recent = driver_->find<QToolButton>("recent scripts").menu()->actions();
        QCOMPARE(recent.size(), 2);
        recent.back()->trigger();
        QCOMPARE(command(), first);
    }

    void aScriptFromAFileIsShownBeforeItRuns() {
        write("train.py", kLoop);
        const QJsonDocument options(
            QJsonObject{{"script", "train.py --from 'a file'"}, {"script_folder", folder_->path()}});
        driver_->window.openFiles({write("sweep.json", options.toJson().toStdString())});
        QTRY_VERIFY(driver_->find<QAbstractButton>("my script").isChecked());
        chooseShortRuns();
        driver_->click("run");
        GFNPROF_VERIFY_CONTAINS(driver_->find<QPlainTextEdit>("script commands").toPlainText(),
                                "train.py --from 'a file'");
        driver_->find<QDialog>("script consent").reject();
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        QVERIFY(!driver_->find<QPushButton>("stop").isEnabled() && library().list().runs.empty());

        driver_->click("run");
        driver_->click("run script");
        QVERIFY(driver_->waitUntilIdle());
        QCOMPARE(text("status"), "1 completed");
    }
};

GFNPROF_SUITE(Script);

}  // namespace gfnprof::test

#include "script_test.moc"
