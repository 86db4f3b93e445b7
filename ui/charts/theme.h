#pragma once

#include <QColor>
#include <QFont>
#include <QPalette>
#include <QPen>

namespace gfnprof::ui {

/// How charts are drawn: on a light or dark screen, or for paper.
struct Theme {
    QColor background;
    QColor text;
    QColor muted;
    QColor grid;
    QFont font;
    /// Series also differ by dash, for greyscale print.
    bool dashes = false;

    static Theme of(const QPalette& palette, const QFont& font);
    /// In a figure's units, of which there are `kUnitsPerInch`.
    static Theme paper();

    bool isDark() const { return background.lightness() < 128; }
    /// Cases have Okabe and Ito's colours, and the parts of a bar Paul Tol's. Both are safe for colour-blind readers.
    QColor seriesColor(int slot) const;
    /// For text that is good news if `tone` is above 0, and bad news if it is below.
    QColor toneColor(int tone) const;
    QPen seriesPen(int slot, double width) const;
};

/// A figure is laid out at this resolution, where text of 12 units is 8 points high.
inline constexpr double kUnitsPerInch = 108;

/// The one colour that the window uses for emphasis.
inline constexpr QRgb kAccent = 0x0072B2;

QPalette windowPalette(bool dark);
QColor blend(const QColor& from, const QColor& to, float share);
QColor withAlpha(QColor color, int alpha);

}  // namespace gfnprof::ui
