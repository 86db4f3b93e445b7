#pragma once

#include <QWidget>
#include <functional>

#include "record/run.h"

namespace gfnprof::ui {

/// Returns at once. With several runs, what the user leaves alone stays as it is in each. If they are a whole sweep,
/// the name is that of the sweep.
void askForNotes(QWidget& parent, const std::vector<const Run*>& runs, bool isSweep,
                 const std::function<void(const std::string& id, const Notes& notes)>& save);

}  // namespace gfnprof::ui
