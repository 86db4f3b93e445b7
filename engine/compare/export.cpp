#include "compare/export.h"

#include "base/log.h"
#include "base/text.h"
#include "compare/baseline.h"
#include "compare/explain.h"
#include "compare/output.h"
#include "library/bundle.h"
#include "report/table_formats.h"

namespace gfnprof::compare {

std::string encodeRuns(std::span<const Run* const> runs, Detail detail) {
    return encodeResults(runs, versusEager(runs), detail);
}

void exportRuns(const std::filesystem::path& path, std::span<const Run* const> runs, const Options& options,
                const Library& library) {
    const std::string extension = text::lower(path.extension().string());
    if (extension == ".json") {
        writeFileAtomically(path, encodeRuns(runs));
        return;
    }
    if (extension == ".zip") {
        writeBundle(path, encodeRuns(runs), runs, library);
        if (const std::string missing = describeMissingTraces(runs, library); !missing.empty()) log::warning(missing);
        return;
    }
    const Comparison comparison = compareRuns(runs, options);
    if (comparison.used.empty())
        throw std::runtime_error(
            text::sentences({"None of these runs has all its timed iterations.", describeLeftOut(comparison)}));
    const auto table =
        report::toFormat(comparisonTable(comparison, extension == ".csv" ? Columns::Data : Columns::Paper), extension);
    if (!table)
        throw std::runtime_error("Runs can be written as .json or .zip, and their comparison as .csv, .md or .tex.");
    writeFileAtomically(path, *table);
}

}  // namespace gfnprof::compare
