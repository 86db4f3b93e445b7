#include <cmath>

#include "figure/figure.h"
#include "report/table_formats.h"

namespace gfnprof::figure {
namespace {

struct Datum {
    std::string panel;
    std::string series;
    std::string part;
    std::string quantity;
    double x = kNaN;
    stats::Estimate y;
};

void addBarData(std::vector<Datum>& data, const std::string& title, const Panel& panel) {
    for (const Bar& bar : panel.bars) {
        for (const Bar::Dot& dot : bar.dots)
            data.push_back({bar.label, dot.series.name, "", panel.x.label, kNaN, dot.value});
        for (const Bar::Part& part : bar.parts) {
            if (std::isnan(bar.mark)) {
                data.push_back({title,
                                bar.label,
                                bar.parts.size() > 1 ? part.series.name : "",
                                panel.x.label,
                                kNaN,
                                {part.to - (panel.x.isLogarithmic ? 0 : part.from), bar.low, bar.high}});
                continue;
            }
            data.push_back(
                {title, bar.label, "median and quartiles", panel.x.label, kNaN, {bar.mark, part.from, part.to}});
            data.push_back(
                {title, bar.label, "median, p5 and p95", panel.x.label, kNaN, {bar.mark, bar.low, bar.high}});
        }
    }
}

void addRunData(std::vector<Datum>& data, const std::string& title, const Panel& panel, bool perTransition) {
    for (const RunLine& line : panel.runs) {
        std::int64_t entry = 0;
        for (const gfnprof::Series* series : {&line.run->warmup, &line.run->timed}) {
            const std::string part = line.run->id + (series == &line.run->warmup ? " warm-up" : "");
            for (std::size_t index = 0; index < series->size(); ++index) {
                const double ms = series->ms[index] / (perTransition ? series->transitions[index] : 1);
                data.push_back({title,
                                line.series.name,
                                part,
                                panel.y.label,
                                static_cast<double>(line.run->numberOf(entry++)),
                                {panel.showsLoss ? series->loss[index] : ms}});
            }
        }
    }
}

void addTableData(std::vector<Datum>& data, const std::string& title, const report::Table& table) {
    for (const std::size_t row : table.rows) {
        for (const report::Column& column : table.columns) {
            if (column.isNumeric())
                data.push_back({title, table.columns.front().text(row), "", column.title, kNaN, {column.value(row)}});
        }
    }
}

}  // namespace

std::string dataOf(const Figure& figure) {
    std::vector<Datum> data;
    for (std::size_t index = 0; index < figure.panels.size(); ++index) {
        const Panel& panel = figure.panels[index];
        const std::string& title = figure.panels[index - (index % figure.panelsPerRow)].title;
        addBarData(data, title, panel);
        addRunData(data, title, panel, figure.request.perTransition);
        if (panel.table) addTableData(data, title, *panel.table);
        for (const Line& line : panel.runs.empty() && panel.repeats.empty() ? panel.lines : panel.repeats) {
            for (const Point& point : line.points)
                data.push_back({title, line.series.name, "", panel.y.label, point.x, point.y});
        }
    }
    using report::Column;
    const auto words = [&](const char* title, std::string Datum::* field) {
        return Column::ofText(title, "", [&data, field](std::size_t index) { return data[index].*field; });
    };
    const auto numbers = [&](const char* title, double stats::Estimate::* field) {
        return Column::ofNumbers(title, "", [&data, field](std::size_t index) { return data[index].y.*field; });
    };
    return report::toCsv(report::Table::of(
        data.size(), {words("panel", &Datum::panel), words("series", &Datum::series), words("part", &Datum::part),
                      words("quantity", &Datum::quantity),
                      Column::ofNumbers("x", "", [&](std::size_t index) { return data[index].x; }),
                      numbers("value", &stats::Estimate::value), numbers("low", &stats::Estimate::low),
                      numbers("high", &stats::Estimate::high)}));
}

}  // namespace gfnprof::figure
