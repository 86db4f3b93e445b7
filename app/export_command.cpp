#include <algorithm>
#include <memory>

#include "app/commands.h"
#include "app/export_flags.h"
#include "app/gui.h"
#include "app/terminal.h"
#include "base/text.h"
#include "compare/output.h"
#include "config/option.h"
#include "report/latex.h"
#include "report/remarks.h"

namespace gfnprof::app {
namespace {

/// An old name may itself hold an equals sign, so each is matched against those that there are.
Names readRenames(const std::vector<std::string>& renames, const std::vector<std::string>& known) {
    Names names;
    for (const std::string& rename : renames) {
        const auto old =
            std::ranges::find_if(known, [&](const std::string& name) { return rename.starts_with(name + "="); });
        const std::vector<std::string> parts = partsOfLabel(rename.substr(0, rename.find('=')));
        if (old != known.end()) {
            names.byOld[*old] = rename.substr(old->size() + 1);
        } else if (parts.size() > 1 && std::ranges::all_of(parts, [&](const std::string& part) {
                       return std::ranges::count(known, part) > 0;
                   })) {
            log::warning("--rename: '" + rename +
                         "' has no effect, since those words are in different labels. Rename each.");
        } else {
            throw config::UsageError("--rename: '" + rename +
                                     "' should be OLD=NEW, where OLD is one of: " + text::join(known, "; "));
        }
    }
    return names;
}

Names namesFor(const ExportFlags& flags, const figure::Request& request, std::span<const Run* const> runs,
               bool makesFigure) {
    if (flags.renames.empty()) return {};
    return readRenames(flags.renames, makesFigure
                                          ? figure::seriesNames(figure::makeFigure(request, runs))
                                          : figure::namesInTable(compare::compareRuns(runs, request.comparison)));
}

void writeCaption(const std::string& file, const std::string& caption) {
    writeOutput(file, (text::lower(file).ends_with(".tex") ? report::latexText(caption) : printable(caption)) + "\n");
}

int exportNamed(const ExportFlags& flags, const Library& library) {
    const std::string extension =
        requireExtension("--out", flags.out, {".png", ".pdf", ".svg", ".json", ".csv", ".md", ".tex", ".zip"});
    if (flags.out.empty() && flags.jsonFile.empty() && flags.dataFile.empty() && flags.captionFile.empty())
        throw config::UsageError("export needs --out FILE. Its extension picks the format; see --help.");
    // Results written over a result file only add to it.
    requireNotAnInput({flags.dataFile, flags.captionFile, extension == ".json" ? "" : flags.out},
                      flags.comparison.runs);
    const TerminalLog terminalLog("warning");
    const bool makesTable = extension == ".csv" || extension == ".md" || extension == ".tex";
    const bool makesFigure =
        isFigureExtension(extension) || !flags.dataFile.empty() || (!flags.captionFile.empty() && !makesTable);
    figure::Request request = flags.figureRequest();
    const compare::TableRequest table = flags.tableRequest();
    const std::vector<Run> runs = library.gather(flags.comparison.runs);
    const std::vector<const Run*> pointers = pointersTo(runs);
    std::ranges::for_each(flags.unheeded(extension, makesFigure), log::warning);
    for (const Run& run : runs) {
        if (run.unread && flags.jsonFile.empty()) log::warning(run.id + ": " + describeUnreadLines(run));
    }
    if (makesFigure || makesTable) request.comparison.names = namesFor(flags, request, pointers, makesFigure);

    if (makesFigure) {
        const figure::Figure made = figure::makeFigure(request, pointers);
        if (isFigureExtension(extension)) writeFigure(made, flags.out);
        if (!flags.dataFile.empty()) writeOutput(flags.dataFile, figure::dataOf(made));
        if (!flags.captionFile.empty() && !makesTable) writeCaption(flags.captionFile, figure::captionText(made));
    }
    if (!flags.out.empty() && !isFigureExtension(extension))
        compare::exportRuns(flags.out, pointers, request.comparison, library, table);
    if (!flags.captionFile.empty() && makesTable) {
        const compare::Comparison comparison = compare::compareRuns(pointers, request.comparison);
        writeCaption(
            flags.captionFile,
            compare::comparisonTable(
                comparison, compare::Columns::Few,
                {.columns = table.hasIterations ? std::vector<std::string>() : table.columns, .title = table.title})
                .caption);
    }
    if (!flags.jsonFile.empty()) showRuns(pointers, flags.jsonFile, Detail::Full);
    return kDone;
}

}  // namespace

Command addExportCommand(CLI::App& program) {
    CLI::App* command = program.add_subcommand("export", "Write runs as a figure, a table, JSON or a bundle");
    const auto flags = std::make_shared<ExportFlags>();
    flags->addTo(*command);
    return {command, [flags](const Library& library) { return exportNamed(*flags, library); }};
}

}  // namespace gfnprof::app
