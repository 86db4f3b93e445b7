#pragma once

#include <QTabWidget>

#include "models/run_list_model.h"

namespace gfnprof::ui {

/// The list of runs, and behind it the log.
class RunsPanel : public QTabWidget {
public:
    explicit RunsPanel(RunListModel& model, QWidget* parent = nullptr);
};

}  // namespace gfnprof::ui
