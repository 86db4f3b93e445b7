#include "app/export_flags.h"

#include <algorithm>

#include "base/text.h"
#include "config/option.h"
#include "report/latex.h"

namespace gfnprof::app {
namespace {

/// Gives the word's place among the names.
std::size_t chosen(const char* flag, const std::string& word, std::span<const std::string_view> names) {
    std::vector<config::Choice> choices(names.size());
    std::ranges::transform(names, choices.begin(),
                           [](std::string_view name) { return config::Choice{std::string(name)}; });
    const std::string name = toText(config::Option::choice({flag}, "", choices, "").parse(word));
    return static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
}

std::string listOf(std::span<const std::string_view> names) {
    return text::join({names.begin(), names.end()}, ", ");
}

}  // namespace

void ExportFlags::addTo(CLI::App& command) {
    command_ = &command;
    command
        .add_option(
            "--out", out,
            "A figure (.png .pdf .svg), a table (.csv .md .tex), results (.json),\nor runs with their traces (.zip)")
        ->type_name("FILE");
    command.add_option("--json", jsonFile, "Write the runs there; - puts them alone on stdout")->type_name("FILE");
    comparison.addTo(command);
    command.option_defaults()->group("Figures and tables");
    command.add_option("--title", figure_.title, "In place of the options that the runs share")->type_name("TEXT");
    command.add_option("--rename", renames, "Give a word of the labels another name, everywhere; may be repeated")
        ->type_name("OLD=NEW")
        ->allow_extra_args(false);
    command.add_flag("--no-caption", noCaption_, "Leave out the lines on method, engine and hardware");
    command.add_option("--caption", captionFile, "Write those lines there as text, or for .tex as LaTeX; - is stdout")
        ->type_name("FILE");
    command.option_defaults()->group("Figures");
    command.add_option("--figure", kind_, listOf(figure::kKindNames) + " [iterations]")->type_name("KIND");
    command.add_option("--width", width_, "In inches; one column is 3.25 [6.75]")->type_name("N");
    command.add_option("--height", height_, "In inches [as needed]")->type_name("N");
    command.add_option("--x-label", figure_.xLabel, "Of every panel")->type_name("TEXT");
    command.add_option("--y-label", figure_.yLabel, "Of every panel")->type_name("TEXT");
    command.add_flag("--log", figure_.logarithmic, "A logarithmic axis of time or speed-up");
    command.add_flag("--per-transition", figure_.perTransition, "In iterations, divide each time by its transitions");
    command.add_flag("--by-iteration", figure_.byIteration,
                     "In quality and log-z, go by iterations and not by seconds");
    command.add_flag("--shares", figure_.asShares, "In phases, give each as a share of the iteration");
    command.add_option("--by", parts_, "In reasons, the parts: " + listOf(figure::kPartsNames) + " [auto]")
        ->type_name("PARTS");
    command.add_option("--data", dataFile, "Write the figure's numbers there, as CSV")->type_name("FILE");
    command.option_defaults()->group("Tables");
    command.add_option("--table", table_, "comparison, or with .csv a row for each of the iterations [comparison]")
        ->type_name("KIND");
    command
        .add_option("--columns", columns_.columns, "By their titles or keys, options too, such as: median speedup p95")
        ->type_name("NAME");
    command.add_option("--label", columns_.label, "LaTeX's label")->type_name("KEY");
    command.option_defaults()->group("Options");
}

figure::Request ExportFlags::figureRequest() const {
    figure::Request request = figure_;
    request.kind = static_cast<figure::Kind>(chosen("figure", kind_, figure::kKindNames));
    request.parts = static_cast<figure::Parts>(chosen("by", parts_, figure::kPartsNames));
    request.widthInches = numberFlag("width", width_, 3, 20).value_or(figure::kFullWidthInches);
    request.heightInches = numberFlag("height", height_, 0.5, 100);
    request.hasCaption = !noCaption_;
    request.comparison = comparison.options();
    return request;
}

compare::TableRequest ExportFlags::tableRequest() const {
    compare::TableRequest request = columns_;
    request.hasIterations = chosen("table", table_, std::array<std::string_view, 2>{"comparison", "iterations"}) == 1;
    if (request.hasIterations && !text::lower(out).ends_with(".csv"))
        throw config::UsageError("--table iterations needs --out with a file that ends in .csv.");
    if (command_->count("--label") > 0 && !report::isLatexLabel(request.label))
        throw config::UsageError("--label: '" + request.label +
                                 "' is not allowed. Allowed: a word such as tab:speed-up.");
    request.title = figure_.title;
    request.hasCaption = !noCaption_;
    return request;
}

std::vector<std::string> ExportFlags::unheeded(const std::string& extension, bool makesFigure) const {
    using figure::Choice;
    const figure::Kind kind = figureRequest().kind;
    const auto heeds = [&](Choice choice) { return makesFigure && figure::heeds(kind, choice); };
    const bool hasCaptionedTable = extension == ".tex" || extension == ".md";
    const bool hasTable = hasCaptionedTable || extension == ".csv";
    const bool compares = hasTable && !tableRequest().hasIterations;
    const bool draws = extension == ".png" || extension == ".pdf" || extension == ".svg";
    const std::initializer_list<std::pair<const char*, bool>> isHeeded{
        {"--figure", makesFigure},
        {"--width", draws},
        {"--height", draws},
        {"--x-label", heeds(Choice::XLabel)},
        {"--y-label", heeds(Choice::YLabel)},
        // Those two kinds are logarithmic anyway.
        {"--log",
         heeds(Choice::Logarithmic) || (makesFigure && (kind == figure::Kind::Scaling || kind == figure::Kind::Loss))},
        {"--per-transition", heeds(Choice::PerTransition)},
        {"--by-iteration", heeds(Choice::ByIteration)},
        {"--shares", heeds(Choice::AsShares)},
        {"--by", heeds(Choice::Parts)},
        {"--title", draws || hasCaptionedTable},
        {"--no-caption", draws || hasCaptionedTable},
        {"--rename", makesFigure || hasTable},
        {"--table", hasTable},
        {"--columns", hasTable},
        {"--label", extension == ".tex"},
        {"--baseline", compares || heeds(Choice::Baseline)},
        {"--noise", compares || heeds(Choice::Baseline)},
        {"--target-l1", compares},
        {"--target-loss", compares},
        {"--sweeps-apart", makesFigure || hasTable}};
    const std::string output =
        makesFigure && !hasTable
            ? "the " + std::string(figure::kKindNames.at(static_cast<std::size_t>(kind))) + " figure"
            : "a " + (extension.empty() ? ".json" : extension) + " file";
    std::vector<std::string> sentences;
    for (const auto& [flag, hasEffect] : isHeeded) {
        if (!hasEffect && command_->count(flag) > 0) sentences.push_back(flag + (" has no effect on " + output + "."));
    }
    return sentences;
}

}  // namespace gfnprof::app
