#include "charts/call_boxes.h"

#include "models/loaded_trace.h"
#include "models/shown_run.h"

namespace gfnprof::ui {

int boxHeight(const QFont& font) {
    return QFontMetrics(font).height() + 3;
}

QColor callColor(int hue, const Theme& theme, float strength) {
    return blend(theme.background, theme.seriesColor(hue), strength);
}

void drawCallBox(QPainter& painter, const QRect& box, std::string_view name, const Theme& theme) {
    painter.fillRect(box.adjusted(0, 0, box.width() > 2 ? -1 : 0, -1), callColor(hueOfCall(name), theme));
    if (box.width() < 28) return;
    if (name.starts_with("aten::") && box.width() < 110) name.remove_prefix(6);
    if (name.starts_with("void ")) name.remove_prefix(5);
    painter.setPen(theme.text);
    const QString label = oneLine(name.substr(0, static_cast<std::size_t>(box.width() / 3)));
    painter.drawText(box.adjusted(3, 0, -2, -1), Qt::AlignVCenter | Qt::TextSingleLine,
                     painter.fontMetrics().elidedText(label, Qt::ElideRight, box.width() - 5));
}

}  // namespace gfnprof::ui
