#include "report/code_report.h"

#include <algorithm>
#include <memory>

#include "base/text.h"
#include "report/occasional_work.h"

namespace gfnprof::report {
namespace {

using trace::CodeCost;
using trace::CodeUnit;

constexpr std::size_t kMostNamed = 3;

std::string timeAndShare(double ms, double totalMs) {
    return text::duration(ms / 1000) + " (" + text::fixed(100 * ms / totalMs, 0) + "%)";
}

}  // namespace

std::string placeOf(const std::string& file, std::int64_t line) {
    return file.empty() ? "" : file + ":" + std::to_string(line);
}

std::string functionName(const std::string& function) {
    if (function == "<module>") return "the top level";
    return function.starts_with('<') ? function : function + "()";
}

Table codeTable(std::vector<CodeCost> costs, CodeUnit unit, double totalMs) {
    const auto rows = std::make_shared<const std::vector<CodeCost>>(std::move(costs));
    const auto scaled = [rows](double CodeCost::* field, double divisor) {
        return [rows, field, divisor](std::size_t index) { return (*rows)[index].*field / divisor; };
    };
    const auto place = [rows](std::size_t index) { return placeOf((*rows)[index].file, (*rows)[index].line); };
    const auto function = [rows](std::size_t index) { return (*rows)[index].function; };
    std::vector<Column> columns;
    if (unit == CodeUnit::Line) {
        columns = {Column::ofText("Line", "", place), Column::ofText("Function", "", function),
                   Column::ofText("Source", "As it was when it ran",
                                  [rows](std::size_t index) { return (*rows)[index].text; })};
    } else {
        columns = {Column::ofText("Function", "", function), Column::ofText("Defined at", "", place)};
    }
    const std::string own = "Wall time an iteration, with all that it calls except the other code of this table";
    columns.push_back(
        Column::ofShares("%", "Its ms, as a share of the iteration", scaled(&CodeCost::ms, totalMs / 100)));
    columns.push_back(Column::ofNumbers("ms", own, scaled(&CodeCost::ms, 1)));
    columns.push_back(Column::ofNumbers("Total ms", "With all that it calls", scaled(&CodeCost::totalMs, 1)));
    return Table::of(rows->size(), std::move(columns));
}

Table sourceTable(const trace::CodeProfile& code, const std::string& file, const std::vector<CompilePlace>& places) {
    struct Line {
        std::string text;
        double ms = 0;
        double totalMs = 0;
    };
    const auto lines = std::make_shared<std::vector<Line>>();
    for (const std::string& written : code.linesOf(file)) lines->push_back({text::replaced(written, "\t", "    ")});
    const auto lineAt = [&](const auto& place) {
        return place.file == file && place.line >= 1 && place.line <= std::ssize(*lines) ? &(*lines)[place.line - 1]
                                                                                         : nullptr;
    };
    for (const CodeCost& cost : trace::codeCosts(code, CodeUnit::Line)) {
        if (Line* line = lineAt(cost)) {
            // A lambda and the function around it share a line.
            line->ms += cost.ms;
            line->totalMs = std::max({line->totalMs, cost.totalMs, line->ms});
        }
    }
    for (const CompilePlace& place : places) {
        if (Line* line = lineAt(place))
            line->text += "    ◀ " + place.kind + (place.reason.empty() ? "" : ": " + place.reason);
    }
    const auto withGaps = [lines](Column column, double Line::* field) {
        column.text = [lines, field, shown = column.text](std::size_t index) {
            return (*lines)[index].*field > 0 ? shown(index) : "";
        };
        return column;
    };
    const double percent = code.totalMs() / 100;
    return Table::of(
        lines->size(),
        {withGaps(Column::ofShares("%", "The line's own time, as a share of the iteration",
                                   [lines, percent](std::size_t index) { return (*lines)[index].ms / percent; }),
                  &Line::ms),
         withGaps(Column::ofNumbers("Total ms", "Wall time an iteration, with all that it calls",
                                    [lines](std::size_t index) { return (*lines)[index].totalMs; }),
                  &Line::totalMs),
         Column::ofWords("Line", "", [](std::size_t index) { return std::to_string(index + 1); }),
         Column::ofText("Source", "As it was when it ran",
                        [lines](std::size_t index) { return (*lines)[index].text; })});
}

std::string describeCode(const trace::CodeProfile& code) {
    if (code.samples > 0) {
        return "Wall time an iteration, from " + text::counted(code.samples, "sample") + " of the stack in " +
               text::counted(code.iterations, "iteration") + " of " + text::duration(code.totalMs() / 1000) +
               " on average.";
    }
    return std::string(code.iterations > 0 ? "Wall time a step" : "Wall time") +
           " from the trace's stacks. Recording them slows small Python calls the most.";
}

std::vector<std::string> codeFindings(const trace::CodeProfile& code, const Run* run) {
    const double totalMs = code.totalMs();
    std::vector<std::string> findings;
    for (const CodeUnit unit : {CodeUnit::Line, CodeUnit::Function}) {
        if (unit == CodeUnit::Line && code.samples == 0) continue;
        if (unit == CodeUnit::Function && run != nullptr)
            std::ranges::move(describeOccasionalWork(*run), std::back_inserter(findings));
        std::vector<std::string> parts;
        for (const CodeCost& cost : trace::codeCosts(code, unit)) {
            if (parts.size() == kMostNamed || cost.ms < (parts.empty() ? 0.001 : 0.03) * totalMs) break;
            const std::string name = functionName(cost.function);
            parts.push_back((unit == CodeUnit::Line ? placeOf(cost.file, cost.line) + " in " + name
                                                    : name + (name.ends_with(')') ? "" : " of " + cost.file)) +
                            ", " + timeAndShare(cost.ms, totalMs));
        }
        if (parts.empty()) continue;
        findings.push_back(std::string("Your hottest ") + (unit == CodeUnit::Line ? "line" : "function") +
                           (parts.size() == 1 ? " is " : "s are ") + text::join(parts, "; ") + ".");
    }
    return findings;
}

}  // namespace gfnprof::report
