#pragma once

#include "app/comparison_flags.h"
#include "compare/table.h"
#include "figure/figure.h"

namespace gfnprof::app {

/// The flags of `export`. Their functions throw config::UsageError.
struct ExportFlags {
    ComparisonFlags comparison;
    std::string out;
    std::string jsonFile;
    std::string dataFile;
    std::string captionFile;
    std::vector<std::string> renames;

    void addTo(CLI::App& command);
    figure::Request figureRequest() const;
    compare::TableRequest tableRequest() const;
    /// Gives a sentence for each flag that was given and can have no effect on the outputs that are asked for.
    std::vector<std::string> unheeded(const std::string& extension, bool makesFigure) const;

private:
    const CLI::App* command_ = nullptr;
    std::string kind_ = "iterations";
    std::string parts_ = "auto";
    std::string table_ = "comparison";
    std::optional<std::string> width_;
    std::optional<std::string> height_;
    bool noCaption_ = false;
    figure::Request figure_;
    compare::TableRequest columns_;
};

}  // namespace gfnprof::app
