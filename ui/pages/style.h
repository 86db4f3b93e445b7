#pragma once

#include <QStyle>

namespace gfnprof::ui {

/// Fusion, with outlines and icons that can be seen on a dark background. The caller owns it.
QStyle* makeStyle();

}  // namespace gfnprof::ui
