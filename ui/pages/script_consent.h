#pragma once

#include <QWidget>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "config/request.h"

namespace gfnprof::ui {

/// Keeps a script that a file or a stored run names from being run before the user has seen its command.
class ScriptConsent {
public:
    /// The user has entered these cases by hand.
    void grant(const std::vector<config::Case>& cases);
    /// Calls `proceed` at once if the user has agreed to every command, and otherwise if a dialog is accepted.
    void require(QWidget& parent, const std::vector<config::Case>& cases, const std::function<void()>& proceed);

private:
    std::set<std::string> granted_;
};

}  // namespace gfnprof::ui
