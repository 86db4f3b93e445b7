#include "pages/window_settings.h"

#include <QSettings>
#include <QSplitter>

#include "base/log.h"
#include "base/text.h"
#include "config/options.h"
#include "models/shown_run.h"

namespace gfnprof::ui {
namespace {

constexpr int kSettingsVersion = 1;

bool areOurs(const QSettings& settings) {
    return settings.value("version").toInt() == kSettingsVersion;
}

}  // namespace

void saveLayout(const QMainWindow& window) {
    QSettings settings;
    settings.setValue("version", kSettingsVersion);
    settings.setValue("geometry", window.saveGeometry());
    for (const QSplitter* splitter : window.findChildren<QSplitter*>()) {
        if (!splitter->objectName().isEmpty()) settings.setValue(splitter->objectName(), splitter->saveState());
    }
}

void restoreLayout(QMainWindow& window) {
    const QSettings settings;
    if (!areOurs(settings)) return;
    window.restoreGeometry(settings.value("geometry").toByteArray());
    for (QSplitter* splitter : window.findChildren<QSplitter*>()) {
        if (!splitter->objectName().isEmpty())
            splitter->restoreState(settings.value(splitter->objectName()).toByteArray());
    }
}

void saveLastRequest(const config::Request& request) {
    QStringList lines;
    for (const auto& [key, words] : request.words()) {
        // Tomorrow's first run must not delete today's.
        if (key != opt::doNotLoadCheckpoint) lines << qt(key + " " + text::join(words, " "));
    }
    QSettings settings;
    settings.setValue("version", kSettingsVersion);
    settings.setValue("options", lines);
}

std::optional<config::Request> lastRequest() {
    const QSettings settings;
    if (!areOurs(settings) || !settings.contains("options")) return std::nullopt;
    try {
        config::Request request;
        for (const QString& line : settings.value("options").toStringList()) {
            const std::string key = line.section(' ', 0, 0).toStdString();
            const std::string rest = line.section(' ', 1).toStdString();
            request.set(key,
                        config::option(key).type == config::Type::Text ? std::vector{rest} : text::split(rest, ' '));
        }
        return request;
    } catch (const config::UsageError& error) {
        log::warning(std::string("The last options were not restored: ") + error.what());
        return std::nullopt;
    }
}

}  // namespace gfnprof::ui
