#include "pages/style.h"

#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>

#include "charts/theme.h"
#include "pages/icons.h"

namespace gfnprof::ui {
namespace {

void outline(QPainter& painter, const QStyleOption& option, int alpha, bool isRound) {
    if (option.palette.window().color().lightness() >= 128) return;
    painter.save();
    painter.setPen(withAlpha(option.palette.text().color(), alpha));
    painter.setBrush(Qt::NoBrush);
    painter.setRenderHint(QPainter::Antialiasing, isRound);
    if (isRound) {
        painter.drawEllipse(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5));
    } else {
        painter.drawRect(option.rect.adjusted(0, 0, -1, -1));
    }
    painter.restore();
}

class OutlinedFusion : public QProxyStyle {
public:
    OutlinedFusion() : QProxyStyle("Fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        const bool isStrong =
            element == PE_IndicatorCheckBox || element == PE_IndicatorRadioButton || element == PE_PanelMenu;
        if (isStrong || element == PE_FrameLineEdit)
            outline(*painter, *option, isStrong ? 110 : 50, element == PE_IndicatorRadioButton);
    }

    void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                            const QWidget* widget) const override {
        QProxyStyle::drawComplexControl(control, option, painter, widget);
        if (control == CC_SpinBox) outline(*painter, *option, 50, false);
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
