// PROGRAM SUITE [QtTest's arguments]

#include <QApplication>
#include <QSettings>
#include <QTemporaryDir>
#include <map>
#include <string>

#include "support/suite.h"

namespace {

auto& suites() {
    static std::map<std::string, std::function<std::unique_ptr<QObject>()>> all;
    return all;
}

}  // namespace

bool gfnprof::test::registerSuite(const char* name, std::function<std::unique_ptr<QObject>()> make) noexcept {
    return suites().emplace(name, std::move(make)).second;
}

int main(int argc, char** argv) {
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("gfnprof-tests");
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    const QTemporaryDir settings;
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, settings.path());

    QStringList arguments = QApplication::arguments();
    const auto suite = suites().find(arguments.value(1).toStdString());
    if (suite == suites().end()) {
        for (const auto& entry : suites()) qWarning("Name a suite, such as %s", entry.first.c_str());
        return 2;
    }
    arguments.removeAt(1);
    return QTest::qExec(suite->second().get(), arguments);
}
