#include "pages/icons.h"

#include <QApplication>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QSvgRenderer>
#include <array>

namespace gfnprof::ui {
namespace {

struct Shape {
    const char* path;  ///< In SVG's notation, on a grid of 16 by 16.
    bool isFilled = false;
};

constexpr std::array<Shape, 14> kShapes{{
    {"M4.5 3 L13 8 L4.5 13 Z", true},
    {"M4 4 H12 V12 H4 Z", true},
    {"M4.5 3.5 H6 V12.5 H4.5 Z M10 3.5 H11.5 V12.5 H10 Z", true},
    {"M3.5 4 L9.5 8 L3.5 12 Z M12.5 4 V12", true},
    {"M13 8 A5 5 0 1 1 11.4 4.3 M12 1.8 V4.8 H9"},
    {"M2 3.5 H6.5 L8 5.5 H14 V12.5 H2 Z"},
    {"M8 10 V2.5 M5 5.2 L8 2.2 L11 5.2 M2.8 9.5 V13.2 H13.2 V9.5"},
    {"M2.5 5 H13 M10.5 2.5 L13 5 L10.5 7.5 M13.5 11 H3 M5.5 8.5 L3 11 L5.5 13.5"},
    {"M2 3 H14 V13 H2 Z M6 3 V13"},
    {"M11 7 A4 4 0 1 1 3 7 A4 4 0 1 1 11 7 M10 10 L13.5 13.5"},
    {"M4 4 L12 12 M12 4 L4 12"},
    {"M5.3 5.6 A2.7 2.7 0 1 1 9.2 8 Q8 8.7 8 10 M8 13 V13.1"},
    {"M10 3.5 L5.5 8 L10 12.5"},
    {"M6 3.5 L10.5 8 L6 12.5"},
}};

class ThemedIcon : public QIconEngine {
public:
    ThemedIcon(Shape shape, const QColor& color) : shape_(shape), color_(color) {}

    QIconEngine* clone() const override { return new ThemedIcon(shape_, color_); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State /*state*/) override {
        const QPalette palette = QApplication::palette();
        QColor ink = color_.isValid() ? color_ : palette.color(QPalette::Active, QPalette::ButtonText);
        if (mode == QIcon::Disabled) ink = palette.color(QPalette::Disabled, QPalette::ButtonText);
        const QString svg =
            QString(
                "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'><path d='%1' stroke='%2' fill='%3' "
                "stroke-width='1.4' stroke-linecap='round' stroke-linejoin='round'/></svg>")
                .arg(shape_.path, ink.name(), shape_.isFilled ? ink.name() : "none");
        QSvgRenderer(svg.toUtf8()).render(painter, rect);
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        paint(&painter, picture.rect(), mode, state);
        return picture;
    }

private:
    Shape shape_;
    QColor color_;
};

}  // namespace

QIcon iconOf(Icon icon, const QColor& color) {
    return QIcon(new ThemedIcon(kShapes.at(static_cast<std::size_t>(icon)), color));
}

}  // namespace gfnprof::ui
