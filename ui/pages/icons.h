#pragma once

#include <QIcon>

namespace gfnprof::ui {

enum class Icon : std::uint8_t {
    Run,
    Stop,
    Pause,
    Skip,
    Again,
    Open,
    Export,
    Compare,
    Form,
    Search,
    Close,
    Help,
    Back,
    Next
};

/// It is drawn in the colour of the theme's text, or in `color` while it is enabled.
QIcon iconOf(Icon icon, const QColor& color = {});

}  // namespace gfnprof::ui
