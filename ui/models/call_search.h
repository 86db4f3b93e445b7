#pragma once

#include <QString>

#include "models/loaded_trace.h"

namespace gfnprof::ui {

/// The calls and kernels on a timeline whose names hold a text, in any letter case.
struct CallSearch {
    CallSearch(const LoadedTrace& loaded, const QString& text);

    std::vector<std::vector<LoadedTrace::Lane>> lanes;  ///< The trace's own, without the other calls.
    std::vector<trace::SpanRef> calls;                  ///< In order of time.
};

}  // namespace gfnprof::ui
