#include "charts/figure_files.h"

#include <qcustomplot.h>

#include <QBuffer>
#include <QPdfWriter>
#include <QSvgGenerator>
#include <stdexcept>

#include "charts/figure_layout.h"
#include "charts/theme.h"

namespace gfnprof::ui {
namespace {

void paintOn(QPaintDevice& device, const FigureLayout& layout, double dotsPerInch, bool vectors) {
    QCPPainter painter(&device);
    painter.setMode(QCPPainter::pmNonCosmetic);
    painter.setMode(QCPPainter::pmVectorized, vectors);
    painter.scale(dotsPerInch / kUnitsPerInch, dotsPerInch / kUnitsPerInch);
    if (vectors) painter.fillRect(QRectF(QPointF(), layout.inches() * kUnitsPerInch), Qt::white);
    layout.paint(painter);
}

}  // namespace

QImage drawImage(const figure::Figure& figure, double dotsPerInch) {
    const FigureLayout layout(figure);
    const QSize size = (layout.inches() * dotsPerInch).toSize();
    QImage image = size.height() <= 32000 ? QImage(size, QImage::Format_RGB32) : QImage();
    if (image.isNull())
        throw std::runtime_error("The figure would be too tall for an image. Export fewer runs, or a PDF.");
    image.fill(Qt::white);
    paintOn(image, layout, dotsPerInch, false);
    image.setDotsPerMeterX(qRound(dotsPerInch / 0.0254));
    image.setDotsPerMeterY(image.dotsPerMeterX());
    return image;
}

std::string encodeFigure(const figure::Figure& figure, std::string_view extension) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (extension == ".png") {
        if (!drawImage(figure).save(&buffer, "PNG")) throw std::runtime_error("The image could not be encoded.");
        return buffer.data().toStdString();
    }
    const FigureLayout layout(figure);
    if (extension == ".pdf") {
        QPdfWriter pdf(&buffer);
        pdf.setCreator("gfnprof");
        // A page is a whole number of points, and must not fall short of the figure.
        const QSizeF points = layout.inches() * 72;
        pdf.setPageSize(QPageSize(QSize(qCeil(points.width()), qCeil(points.height())), {}, QPageSize::ExactMatch));
        pdf.setPageMargins({});
        paintOn(pdf, layout, pdf.resolution(), true);
    } else if (extension == ".svg") {
        QSvgGenerator svg;
        svg.setOutputDevice(&buffer);
        svg.setResolution(static_cast<int>(kUnitsPerInch));
        svg.setSize((layout.inches() * kUnitsPerInch).toSize());
        svg.setViewBox(QRect(QPoint(), svg.size()));
        // Qt 6.4 writes these two without escaping them, so they hold none of the user's text.
        svg.setTitle("gfnprof figure");
        svg.setDescription("Made by gfnprof");
        paintOn(svg, layout, kUnitsPerInch, true);
    } else {
        throw std::runtime_error("A figure can be written as .png, .pdf or .svg.");
    }
    return buffer.data().toStdString();
}

}  // namespace gfnprof::ui
