#include "pages/window_settings.h"

#include <QRegularExpression>
#include <QSettings>
#include <QSplitter>
#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "config/options.h"
#include "models/shown_run.h"

namespace gfnprof::ui {
namespace {

constexpr int kSettingsVersion = 1;
constexpr qsizetype kMostRecentScripts = 10;

bool areOurs(const QSettings& settings) {
    return settings.value("version").toInt() == kSettingsVersion;
}

/// A text may hold spaces, so each has a line of its own.
QStringList linesOf(const config::Words& all) {
    QStringList lines;
    for (const auto& [key, words] : all) {
        const bool isText = config::option(key).type == config::Type::Text;
        for (const std::string& rest : isText ? words : std::vector{text::join(words, " ")})
            lines << qt(key) + " " + qt(rest);
    }
    return lines;
}

/// Throws config::UsageError for a key that is unknown.
config::Words wordsOfLines(const QStringList& lines) {
    config::Words all;
    for (const QString& line : lines) {
        const std::string key = line.section(' ', 0, 0).toStdString();
        const std::string rest = line.section(' ', 1).toStdString();
        const bool isText = config::option(key).type == config::Type::Text;
        std::ranges::move(isText ? std::vector{rest} : text::split(rest, ' '), std::back_inserter(all[key]));
    }
    return all;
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
    config::Words words = request.words();
    words.erase(std::string(opt::doNotLoadCheckpoint));  // Tomorrow's first run must not delete today's.
    QSettings settings;
    settings.setValue("version", kSettingsVersion);
    settings.setValue("options", linesOf(words));
}

std::optional<config::Request> lastRequest() {
    const QSettings settings;
    if (!areOurs(settings) || !settings.contains("options")) return std::nullopt;
    try {
        return config::Request(wordsOfLines(settings.value("options").toStringList()));
    } catch (const config::UsageError& error) {
        log::warning(std::string("The last options were not restored: ") + error.what());
        return std::nullopt;
    }
}

void saveRecentScript(const config::Request& request) {
    config::Words words = request.words();
    std::erase_if(words, [](const auto& entry) {
        return config::option(entry.first).group != config::Group::Script && entry.first != opt::python;
    });
    QSettings settings;
    QVariantList recent = settings.value("recent_scripts").toList();
    const QStringList lines = linesOf(words);
    const auto naming = [](const QStringList& all) { return all.filter(QRegularExpression("^script(_folder)? ")); };
    recent.removeIf([&](const QVariant& earlier) { return naming(earlier.toStringList()) == naming(lines); });
    recent.prepend(QVariant(lines));
    settings.setValue("recent_scripts", recent.mid(0, kMostRecentScripts));
}

std::vector<config::Words> recentScripts() {
    std::vector<config::Words> recent;
    for (const QVariant& lines : QSettings().value("recent_scripts").toList()) {
        try {
            recent.push_back(config::Request(wordsOfLines(lines.toStringList())).words());
        } catch (const config::UsageError& error) {
            log::warning(std::string("A recent script is not listed: ") + error.what());
        }
    }
    return recent;
}

}  // namespace gfnprof::ui
