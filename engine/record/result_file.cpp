#include "record/result_file.h"

#include <algorithm>
#include <utility>

#include "base/files.h"
#include "base/json_document.h"
#include "base/text.h"
#include "config/backends.h"
#include "config/options.h"
#include "record/json_parts.h"

namespace gfnprof {
namespace {

using json::Json;
using json::Reader;

constexpr const char* kResultFormat = "gfnprof";

/// The names that the client allows, and the one for the rest. A further phase gets a whole column only if it is
/// common, since a new name in each iteration would make the file grow with the square of the run.
constexpr std::size_t kPhaseColumns = 501;

Json writeSeries(const Series& series) {
    Json object{{"ms", series.ms},
                {"loss", series.loss},
                {"transitions", json::count(series.transitions)},
                {"rows", json::count(series.rows)},
                {"phases", Json::object()}};
    for (std::size_t place = 0; const PhaseSeries& phase : series.phases) {
        if (place++ < kPhaseColumns || 10 * phase.count() >= series.size()) {
            object["phases"][phase.name()] = phase.column(series.size());
            continue;
        }
        Json& rare = object["rare_phases"][phase.name()];
        phase.forEach([&](std::size_t iteration, double ms) {
            rare["iterations"].push_back(iteration);
            rare["ms"].push_back(ms);
        });
    }
    return object;
}

/// An array that goes with another of `size` entries. One that is absent or empty is unknown throughout.
std::vector<double> readColumn(const Reader& reader, const std::string& key, std::size_t size) {
    std::vector<double> column = reader.numbers(key);
    if (column.empty()) column.assign(size, kNaN);
    if (column.size() != size) {
        reader.fail(key, "has " + std::to_string(column.size()) + " entries, but there are " + std::to_string(size) +
                             " iterations");
    }
    return column;
}

void readRarePhases(const Reader& phases, Series& series) {
    for (const std::string& name : phases.keys()) {
        const Reader times = phases.object(name);
        const std::vector<std::int64_t> iterations = json::readCounts(times, "iterations");
        const std::vector<double> ms = readColumn(times, "ms", iterations.size());
        if (series.placeOfPhase.contains(name)) phases.fail(name, "is given twice");
        if (!std::ranges::is_sorted(iterations) || (!iterations.empty() && iterations.back() >= std::ssize(series.ms)))
            times.fail("iterations", "should be in order, and count the series' iterations from 0");
        PhaseSeries& phase = series.phaseNamed(name);
        for (std::size_t index = 0; index < ms.size(); ++index)
            phase.add(static_cast<std::size_t>(iterations[index]), ms[index]);
    }
}

Series readSeries(const Reader& reader, bool isOwn) {
    Series series{reader.numbers("ms")};
    if (std::ranges::any_of(series.ms, [](double ms) { return !(ms >= 0); }))
        reader.fail("ms", "holds a negative time or none");
    series.loss = readColumn(reader, "loss", series.size());
    series.transitions = readColumn(reader, "transitions", series.size());
    series.rows = readColumn(reader, "rows", series.size());
    const Reader phases = reader.object("phases");
    std::vector<std::string> names = phases.keys();
    // Tools such as jq sort an object's keys.
    static constexpr std::array<std::string_view, 5> kOrder{"sample", "replay", "loss", "backward", "optimizer"};
    if (isOwn)
        std::ranges::stable_sort(names, {},
                                 [](const std::string& name) { return std::ranges::find(kOrder, text::lower(name)); });
    for (const std::string& name : names) {
        if (series.placeOfPhase.contains(isOwn ? text::lower(name) : name)) phases.fail(name, "is given twice");
        PhaseSeries& phase = series.phaseNamed(isOwn ? text::lower(name) : name);
        for (std::size_t iteration = 0; const double ms : readColumn(phases, name, series.size()))
            phase.add(iteration++, ms);
    }
    readRarePhases(reader.object("rare_phases"), series);
    return series;
}

Json writeQuality(const Run& run, bool full) {
    const auto last = run.finalEvaluation();
    if (!last) return {{"log_z", nullptr}, {"log_z_true", nullptr}, {"l1", nullptr}};
    Json quality = json::write(*last);
    if (full) quality["history"] = json::write(run.evaluations);
    return quality;
}

std::vector<Evaluation> readQuality(const Reader& quality) {
    std::vector<Evaluation> evaluations = json::readAll<Evaluation>(quality, "history");
    if (evaluations.empty() && (quality.has("log_z") || quality.has("l1")))
        evaluations.push_back(json::read<Evaluation>(quality));
    return evaluations;
}

Json writeVersusEager(const VersusEager& versus) {
    if (versus.baseline == nullptr) return nullptr;
    return {{"baseline", versus.baseline->id},
            {"speedup", versus.speedup.value},
            {"ci_low", versus.speedup.low},
            {"ci_high", versus.speedup.high},
            {"payoff_iterations", json::count(versus.payoffIterations)}};
}

Json writeRun(const Run& run, const VersusEager& versusEager, Detail detail) {
    const bool full = detail == Detail::Full && !run.brief;
    Json object{{"id", run.id},
                {"status", toText(run.status)},
                {"reason", json::textOrNull(run.reason)},
                {"stderr", json::textOrNull(run.output)},
                {"started", run.started},
                {"config", json::write(run.config)},
                {"settings", json::write(run.settings)},
                {"machine", json::write(run.machine)}};
    object.update(json::write(run.prepared.value_or(Prepared{.compiled = {.seconds = kNaN}})));

    object.update(json::write(run.notes));
    json::FieldWriter{&object}("damaged", run.damaged, "unread_lines", run.unread);
    object["summary"] = json::write(run.summary);
    object["versus_eager"] = writeVersusEager(versusEager);
    object["quality"] = writeQuality(run, full);
    if (!full) return object;

    json::FieldWriter{&object}("profile", run.profile, "compilations", run.compilations, "resumes", run.resumes,
                               "workers", run.workers, "samples", run.samples, "turns", run.turns);
    json::FieldWriter{&object}("profiled_iterations", run.profiledIterations, "slow_work", run.slowWork, "remarks",
                               run.remarks);
    if (run.code() != nullptr) json::addOwnCode(object["profile"], *run.code());
    object["warmup"] = writeSeries(run.warmup);
    object["timed"] = writeSeries(run.timed);
    return object;
}

/// Counts and loads, which are no options.
bool isNumericFact(const std::string& key) {
    return key == "cores" || key == "memory_mb" || key == "load_1min" || key == opt::repeat ||
           (key.starts_with("slurm_") && (key.ends_with("_id") || key.ends_with("_count")));
}

bool isNumberFor(const config::Option& option, const Value& value) {
    return (option.type == config::Type::Integer && std::holds_alternative<std::int64_t>(value)) ||
           (option.type == config::Type::Real && std::holds_alternative<double>(value));
}

/// Other keys may be a later version's, but every run of gfnprof's own has these.
void requireSpelling(const Reader& config) {
    std::vector<std::string> absent{"env",        "loss", "compile", "device",       "debug",
                                    "batch_size", "seed", "threads", "warmup_iters", "n_iterations"};
    std::erase_if(absent, [&](const std::string& key) { return config.has(key); });
    for (const std::string& key : config.keys()) {
        if (config::findOption(text::lower(key)) == nullptr && text::closest(key, absent))
            config.fail(key, "is no option." + text::suggestion(key, absent));
    }
}

/// Options and facts as gfnprof writes them, whatever an editor has made of their case and quotes.
Values readOwnValues(const Reader& reader) {
    Values values;
    for (auto [written, value] : json::readValues(reader)) {
        const std::string key = text::lower(written);
        if (values.has(key)) reader.fail(written, "is given twice");
        const config::Option* option = config::findOption(key);
        try {
            // A number that is out of today's range is still what was run.
            if (option != nullptr && !isNumberFor(*option, value)) value = option->parse(toText(value));
        } catch (const config::UsageError& error) {
            throw json::FormatError(error.what(), reader.pathOf(written));
        }
        if (isNumericFact(key)) {
            if (const auto whole = text::parseInteger(toText(value));
                whole && key != "load_1min" && key != "memory_mb") {
                value = *whole;
            } else if (const auto real = text::parseReal(toText(value))) {
                value = *real;
            }
        }
        values.set(key, std::move(value));
    }
    for (const std::string& written : reader.keys()) {
        const std::string key = text::lower(written);
        if (config::findOption(key) != nullptr && reader.has(written) && !values.has(key))
            reader.fail(written, "should be one value");
    }
    return values;
}

/// A script's keys and values are its author's, so those stay as they are.
bool isOwnRun(const Reader& config) {
    std::vector<std::string> backends = config::option(opt::backend).names();
    std::erase(backends, config::scriptBackend().choice.name);
    for (const auto& [key, value] : json::readValues(config)) {
        if (text::lower(key) != "backend") continue;
        const std::string backend = text::lower(toText(value));
        return std::ranges::count(backends, backend) > 0 || (config.has("compile") && text::closest(backend, backends));
    }
    return false;
}

Run readRun(const Reader& reader) {
    Run run;
    run.id = reader.text("id");
    if (run.id.empty()) reader.fail("id", "is missing");
    json::FieldReader{&reader}("started", run.started, "status", run.status, "reason", run.reason);
    const bool isOwn = isOwnRun(reader.object("config"));
    const auto valuesOf = [&](const char* key) {
        return isOwn ? readOwnValues(reader.object(key)) : json::readValues(reader.object(key));
    };
    if (isOwn) requireSpelling(reader.object("config"));
    run.config = valuesOf("config");
    run.settings = valuesOf("settings");
    run.machine = valuesOf("machine");
    run.notes = json::read<Notes>(reader);
    if (reader.has("parameters") || reader.object("compiled").has("seconds"))
        run.prepared = json::read<Prepared>(reader);
    json::FieldReader{&reader}("stderr", run.output, "damaged", run.damaged, "profile", run.profile, "compilations",
                               run.compilations, "resumes", run.resumes, "workers", run.workers, "samples", run.samples,
                               "turns", run.turns);
    json::FieldReader{&reader}("profiled_iterations", run.profiledIterations, "slow_work", run.slowWork, "remarks",
                               run.remarks, "unread_lines", run.unread);
    run.brief = !reader.has("timed");
    run.warmup = readSeries(reader.object("warmup"), isOwn);
    run.timed = readSeries(reader.object("timed"), isOwn);
    run.summary = json::read<Summary>(reader.object("summary"));
    run.summarize();
    run.evaluations = readQuality(reader.object("quality"));
    return run;
}

std::vector<Run> readRuns(const Reader& top) {
    top.requireFormat(kResultFormat, kResultVersion);
    if (!top.has("runs")) top.fail("runs", "is missing");
    std::vector<Run> runs;
    for (const Reader& run : top.objects("runs")) runs.push_back(readRun(run));
    return runs;
}

}  // namespace

std::string encodeResults(std::span<const Run* const> runs, std::span<const VersusEager> versusEager, Detail detail) {
    // One run a line keeps a file small and still lets line tools work on it.
    std::string text = R"({"format":")" + std::string(kResultFormat) + R"(","version":)" +
                       std::to_string(kResultVersion) +
                       (detail == Detail::Full && holdSource(runs) ? R"(,"holds_source":true)" : "") + R"(,"runs":[)";
    for (std::size_t index = 0; index < runs.size(); ++index) {
        text += (index == 0 ? "\n" : ",\n") + json::dump(writeRun(*runs[index], versusEager[index], detail));
        if (text.size() + 4 > json::kMaxDocumentBytes)
            throw FileError("These runs make more than 4 GB, the limit for a result file. Export fewer at a time.");
    }
    return text + "\n]}\n";
}

bool holdSource(std::span<const Run* const> runs) {
    return std::ranges::any_of(runs,
                               [](const Run* run) { return run->code() != nullptr && !run->code()->sources.empty(); });
}

std::vector<Run> decodeResults(std::string bytes) {
    std::vector<Run> runs;
    json::visit(std::move(bytes), [&](const Reader& top) { runs = readRuns(top); });
    return runs;
}

std::vector<Run> readResults(const std::filesystem::path& path) {
    std::vector<Run> runs;
    json::visitFile(path, [&](const Reader& top) { runs = readRuns(top); });
    return runs;
}

bool looksLikeResults(const std::filesystem::path& path) {
    const Json members = json::leadingMembers(path);
    return members.value("format", "") == kResultFormat || members.contains("runs");
}

std::vector<const Run*> pointersTo(const std::vector<Run>& runs) {
    std::vector<const Run*> pointers;
    pointers.reserve(runs.size());
    for (const Run& run : runs) pointers.push_back(&run);
    return pointers;
}

}  // namespace gfnprof
