#include <algorithm>
#include <memory>

#include "app/commands.h"
#include "app/comparison_flags.h"
#include "app/gui.h"
#include "app/terminal.h"
#include "base/text.h"
#include "compare/output.h"
#include "config/option.h"
#include "report/remarks.h"

namespace gfnprof::app {
namespace {

struct ExportFlags {
    ComparisonFlags comparison;
    std::string out;
    std::string jsonFile;
    std::string dataFile;
    std::string kind = "iterations";
    std::optional<std::string> width;
    std::optional<std::string> height;
    std::vector<std::string> renames;
    bool noCaption = false;
    figure::Request request;
};

figure::Request requestOf(const ExportFlags& flags) {
    figure::Request request = flags.request;
    std::vector<config::Choice> kinds(figure::kKindNames.size());
    std::ranges::transform(figure::kKindNames, kinds.begin(),
                           [](std::string_view name) { return config::Choice{std::string(name)}; });
    const std::string kind = toText(config::Option::choice({"figure"}, "", kinds, "").parse(flags.kind));
    request.kind = static_cast<figure::Kind>(std::ranges::find(figure::kKindNames, kind) - figure::kKindNames.begin());
    request.widthInches = numberFlag("width", flags.width, 3, 20).value_or(figure::kFullWidthInches);
    request.heightInches = numberFlag("height", flags.height, 0.5, 100);
    request.hasCaption = !flags.noCaption;
    request.comparison = flags.comparison.options();
    return request;
}

/// An old name may itself hold an equals sign, so each is matched against the figure's.
void addRenames(figure::Request& request, const std::vector<std::string>& renames, std::span<const Run* const> runs) {
    if (renames.empty()) return;
    const std::vector<std::string> names = figure::seriesNames(figure::makeFigure(request, runs));
    for (const std::string& rename : renames) {
        const auto old =
            std::ranges::find_if(names, [&](const std::string& name) { return rename.starts_with(name + "="); });
        if (old == names.end())
            throw config::UsageError("--rename: '" + rename +
                                     "' should be OLD=NEW, where OLD is one of: " + text::join(names, "; "));
        request.names[*old] = rename.substr(old->size() + 1);
    }
}

int exportNamed(const ExportFlags& flags, const Library& library) {
    const std::string extension =
        requireExtension("--out", flags.out, {".png", ".pdf", ".svg", ".json", ".csv", ".md", ".tex", ".zip"});
    if (flags.out.empty() && flags.jsonFile.empty() && flags.dataFile.empty())
        throw config::UsageError("export needs --out FILE. Its extension picks the format; see --help.");
    // Results written over a result file only add to it.
    requireNotAnInput({flags.dataFile, extension == ".json" ? "" : flags.out}, flags.comparison.runs);
    const TerminalLog terminalLog("warning");
    figure::Request request = requestOf(flags);
    const std::vector<Run> runs = library.gather(flags.comparison.runs);
    const std::vector<const Run*> pointers = pointersTo(runs);
    for (const Run& run : runs) {
        if (run.unread && flags.jsonFile.empty()) log::warning(run.id + ": " + describeUnreadLines(run));
    }
    if (isFigureExtension(extension) || !flags.dataFile.empty()) {
        addRenames(request, flags.renames, pointers);
        const figure::Figure made = figure::makeFigure(request, pointers);
        if (isFigureExtension(extension)) writeFigure(made, flags.out);
        if (!flags.dataFile.empty()) writeOutput(flags.dataFile, figure::dataOf(made));
    }
    if (!flags.out.empty() && !isFigureExtension(extension))
        compare::exportRuns(flags.out, pointers, request.comparison, library);
    if (!flags.jsonFile.empty()) showRuns(pointers, flags.jsonFile, Detail::Full);
    return kDone;
}

}  // namespace

Command addExportCommand(CLI::App& program) {
    CLI::App* command = program.add_subcommand("export", "Write runs as a figure, a table, JSON or a bundle");
    const auto flags = std::make_shared<ExportFlags>();
    command
        ->add_option(
            "--out", flags->out,
            "A figure (.png .pdf .svg), a table (.csv .md .tex), results (.json),\nor runs with their traces (.zip)")
        ->type_name("FILE");
    command->add_option("--json", flags->jsonFile, "Write the runs there; - puts them alone on stdout")
        ->type_name("FILE");
    flags->comparison.addTo(*command);
    command->option_defaults()->group("Figures");
    command
        ->add_option("--figure", flags->kind,
                     text::join({figure::kKindNames.begin(), figure::kKindNames.end()}, ", ") + " [iterations]")
        ->type_name("KIND");
    command->add_option("--width", flags->width, "In inches; one column is 3.25 [6.75]")->type_name("N");
    command->add_option("--height", flags->height, "In inches [as needed]")->type_name("N");
    command->add_option("--title", flags->request.title, "In place of the options that the runs share")
        ->type_name("TEXT");
    command->add_option("--x-label", flags->request.xLabel, "Of every panel")->type_name("TEXT");
    command->add_option("--y-label", flags->request.yLabel, "Of every panel")->type_name("TEXT");
    command->add_option("--rename", flags->renames, "Give a series or a panel another name; may be repeated")
        ->type_name("OLD=NEW")
        ->allow_extra_args(false);
    command->add_flag("--no-caption", flags->noCaption, "Leave out the lines on method and hardware");
    command->add_flag("--log", flags->request.logarithmic, "A logarithmic time axis, where there are no bars");
    command->add_flag("--per-transition", flags->request.perTransition,
                      "In iterations, divide each time by its transitions");
    command->add_option("--data", flags->dataFile, "Write the figure's numbers there, as CSV")->type_name("FILE");
    command->option_defaults()->group("Options");
    return {command, [flags](const Library& library) { return exportNamed(*flags, library); }};
}

}  // namespace gfnprof::app
