#include "charts/theme.h"

#include <array>
#include <cmath>

#include "figure/panel.h"

namespace gfnprof::ui {
QColor blend(const QColor& from, const QColor& to, float share) {
    return QColor::fromRgbF(std::lerp(from.redF(), to.redF(), share), std::lerp(from.greenF(), to.greenF(), share),
                            std::lerp(from.blueF(), to.blueF(), share));
}

Theme Theme::of(const QPalette& palette, const QFont& font) {
    const QColor background = palette.color(QPalette::Active, QPalette::Base);
    const QColor text = palette.color(QPalette::Active, QPalette::Text);
    return {background, text, blend(background, text, 0.68F), blend(background, text, 0.1F), font};
}

Theme Theme::paper() {
    // Not the desktop's, so that the window and the command line draw alike.
    QFont font("DejaVu Sans");
    font.setStyleHint(QFont::SansSerif);
    font.setPixelSize(12);
    // Hinting would space the letters for the layout's resolution and not for the image's.
    font.setHintingPreference(QFont::PreferNoHinting);
    return {Qt::white, Qt::black, QColor(0x555555), QColor(0xE4E4E4), font, true};
}

QColor Theme::seriesColor(int slot) const {
    constexpr std::array<QRgb, 8> onLight{0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7,
                                          0xE69F00, 0x56B4E9, 0x000000, 0xF0E442};
    constexpr std::array<QRgb, 8> onDark{0x56B4E9, 0xE69F00, 0x009E73, 0xCC79A7,
                                         0xD55E00, 0x0072B2, 0xFFFFFF, 0xF0E442};
    constexpr std::array<QRgb, 8> partsOnLight{0x44AA99, 0x882255, 0xC9B64F, 0x332288,
                                               0xCC6677, 0x117733, 0x888888, 0xAA4499};
    constexpr std::array<QRgb, 8> partsOnDark{0x44BB99, 0xFFAABB, 0xEEDD88, 0x9988EE,
                                              0xEE8866, 0xBBCC33, 0xAAAAAA, 0x99DDFF};
    if (slot < 0) return muted;
    if (slot >= figure::kFirstPartSlot)
        return (isDark() ? partsOnDark : partsOnLight).at((slot - figure::kFirstPartSlot) % partsOnLight.size());
    return (isDark() ? onDark : onLight).at(slot % onLight.size());
}

QColor Theme::toneColor(int tone) const {
    if (tone == 0) return text;
    if (tone > 0) return isDark() ? 0x5FD4A8 : 0x00704B;
    return isDark() ? 0xFF9E6B : 0xB04000;
}

QPen Theme::seriesPen(int slot, double width) const {
    static const std::array<QList<qreal>, 5> patterns{{{}, {4, 1.5}, {1, 1}, {5, 1.2, 1, 1.2}, {8, 2}}};
    QPen pen(seriesColor(slot), width, Qt::SolidLine, Qt::FlatCap, Qt::RoundJoin);
    const auto& pattern = patterns.at(static_cast<std::size_t>(dashes ? slot : slot / 8) % patterns.size());
    if (!pattern.isEmpty()) pen.setDashPattern(pattern);
    return pen;
}

QPalette windowPalette(bool dark) {
    const QColor window = dark ? 0x2A2D31 : 0xF2F3F5;
    const QColor base = dark ? 0x1E2023 : 0xFFFFFF;
    const QColor text = dark ? 0xE6E8EB : 0x1C1F23;
    QPalette palette(dark ? QColor(0x383C42) : QColor(0xF7F8F9), window);
    palette.setColor(QPalette::Base, base);
    palette.setColor(QPalette::AlternateBase, blend(base, text, 0.03F));
    palette.setColor(QPalette::Highlight, QColor(kAccent));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, dark ? QColor(0x56B4E9) : QColor(kAccent));
    palette.setColor(QPalette::PlaceholderText, blend(base, text, 0.62F));
    palette.setColor(QPalette::Mid, blend(window, text, 0.16F));
    palette.setColor(QPalette::ToolTipBase, base);
    for (const auto role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, blend(window, text, 0.38F));
    }
    return palette;
}

QColor withAlpha(QColor color, int alpha) {
    color.setAlpha(alpha);
    return color;
}

}  // namespace gfnprof::ui
