#include "pages/style.h"

#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>

#include "charts/theme.h"
#include "pages/icons.h"

namespace gfnprof::ui {
namespace {

class OutlinedFusion : public QProxyStyle {
public:
    OutlinedFusion() : QProxyStyle("Fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        const bool isBox = element == PE_IndicatorCheckBox || element == PE_PanelMenu;
        if ((!isBox && element != PE_FrameLineEdit) || option->palette.window().color().lightness() >= 128) return;
        painter->save();
        painter->setPen(withAlpha(option->palette.text().color(), isBox ? 110 : 50));
        painter->setBrush(Qt::NoBrush);
        painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
        painter->restore();
    }

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* data) const override {
        return hint == SH_DialogButtonBox_ButtonsHaveIcons ? 0 : QProxyStyle::styleHint(hint, option, widget, data);
    }

    QIcon standardIcon(StandardPixmap icon, const QStyleOption* option, const QWidget* widget) const override {
        return icon == SP_LineEditClearButton ? iconOf(Icon::Close) : QProxyStyle::standardIcon(icon, option, widget);
    }
};

}  // namespace

QStyle* makeStyle() {
    return new OutlinedFusion;
}

}  // namespace gfnprof::ui
