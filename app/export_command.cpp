#include <memory>

#include "app/commands.h"
#include "app/gui.h"
#include "app/terminal.h"
#include "config/option.h"
#include "config/text.h"

namespace gfnprof::app {
namespace {

struct ExportFlags {
    std::vector<std::string> runs;
    std::string out;
    std::string jsonFile;
    std::string figure = "iterations";
    std::string width = "6.75";
    bool logAxis = false;
    bool perTransition = false;
};

int exportRuns(const ExportFlags& flags, const Library& library) {
    using config::Option;
    const std::string extension = requireExtension(flags.out, {".png", ".json"});
    if (flags.out.empty() && flags.jsonFile.empty())
        throw config::UsageError("export needs --out FILE, ending in .png or .json.");
    const FigureRequest figure{
        toText(Option::choice("figure", "", {{"iterations"}, {"operators"}}, "").parse(flags.figure)),
        std::get<double>(Option::real("width", "", {}, 3, 20, "").parse(flags.width)), flags.logAxis,
        flags.perTransition};

    const std::vector<Run> runs = library.gather(flags.runs);
    if (extension == ".png") writeFigure(figure, pointersTo(runs), flags.out);
    if (extension == ".json") writeResults(flags.out, pointersTo(runs));
    if (!flags.jsonFile.empty()) showRuns(pointersTo(runs), flags.jsonFile, Detail::Full);
    return kDone;
}

}  // namespace

Command addExportCommand(CLI::App& program) {
    CLI::App* command = program.add_subcommand("export", "Write runs as a figure or as JSON");
    const auto flags = std::make_shared<ExportFlags>();
    command->add_option("RUNS", flags->runs, "Run ids or result files")->type_name("")->required();
    command->add_option("--out", flags->out, "A .png figure or a .json result")->type_name("FILE");
    command->add_option("--json", flags->jsonFile, "Write the runs there; - puts them alone on stdout")
        ->type_name("FILE");
    command->add_option("--figure", flags->figure, "iterations or operators [iterations]")->type_name("KIND");
    command->add_option("--width", flags->width, "Of the figure, in inches; one column is 3.25 [6.75]")->type_name("N");
    command->add_flag("--log", flags->logAxis, "A logarithmic time axis");
    command->add_flag("--per-transition", flags->perTransition, "Divide each iteration's time by its transitions");
    return {command, [flags](const Library& library) { return exportRuns(*flags, library); }};
}

}  // namespace gfnprof::app
