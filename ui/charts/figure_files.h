#pragma once

// Figures for paper: a white background, a size in inches, 8-point text, 300 dpi in a PNG and real text in a PDF or an
// SVG. The window and the command line get the same picture.

#include <QByteArray>
#include <QImage>
#include <string_view>

#include "figure/figure.h"

namespace gfnprof::ui {

/// Both throw std::runtime_error if the figure does not fit its size.
QImage drawImage(const figure::Figure& figure, double dotsPerInch = 300);
/// `extension` is ".png", ".pdf" or ".svg".
std::string encodeFigure(const figure::Figure& figure, std::string_view extension);

}  // namespace gfnprof::ui
