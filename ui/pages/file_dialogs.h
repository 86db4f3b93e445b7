#pragma once

#include <QStringList>
#include <QWidget>
#include <functional>

namespace gfnprof::ui {

/// These return at once, and start in the folder that was used last.
void askToOpen(QWidget& parent, const std::function<void(const QStringList&)>& open);
void askForFolder(QWidget& parent, const std::function<void(const QString&)>& open);
void askForScript(QWidget& parent, const std::function<void(const QString&)>& pick);
/// The first suffix is the default.
void askToSave(QWidget& parent, const QString& name, const QStringList& suffixes,
               const std::function<void(const QString&)>& save);

}  // namespace gfnprof::ui
