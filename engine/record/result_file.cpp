#include "record/result_file.h"

#include <fcntl.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "record/baseline.h"
#include "record/files.h"
#include "record/json.h"

namespace gfnprof {
namespace {

using json::Json;
using json::Reader;

constexpr const char* kResultFormat = "gfnprof";

Json counts(const std::vector<double>& values) {
    Json array = Json::array();
    for (const double value : values) array.push_back(json::count(value));
    return array;
}

Json writeSeries(const Series& series) {
    Json phases = Json::object();
    for (const PhaseSeries& phase : series.phases) phases[phase.name] = phase.ms;
    return {{"ms", series.ms},
            {"loss", series.loss},
            {"transitions", counts(series.transitions)},
            {"rows", counts(series.rows)},
            {"phases", std::move(phases)}};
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

Series readSeries(const Reader& reader) {
    Series series{reader.numbers("ms")};
    if (std::ranges::any_of(series.ms, [](double ms) { return !(ms >= 0); }))
        reader.fail("ms", "holds a negative time or none");
    series.loss = readColumn(reader, "loss", series.size());
    series.transitions = readColumn(reader, "transitions", series.size());
    series.rows = readColumn(reader, "rows", series.size());
    const Reader phases = reader.object("phases");
    for (const std::string& name : phases.keys())
        series.phases.push_back({name, readColumn(phases, name, series.size())});
    return series;
}

constexpr std::array<std::pair<const char*, double Summary::*>, 9> kSummaryFields{{
    {"median_ms", &Summary::medianMs},
    {"mean_ms", &Summary::meanMs},
    {"std_ms", &Summary::stdMs},
    {"p95_ms", &Summary::p95Ms},
    {"elapsed_s", &Summary::elapsedS},
    {"mean_transitions", &Summary::meanTransitions},
    {"mean_rows", &Summary::meanRows},
    {"transitions_per_s", &Summary::transitionsPerS},
    {"peak_rss_mb", &Summary::peakRssMb},
}};

Json writeSummary(const Summary& summary) {
    Json object{{"iterations", summary.iterations}};
    for (const auto& [key, field] : kSummaryFields) object[key] = summary.*field;
    return object;
}

Summary readSummary(const Reader& reader) {
    Summary summary{reader.integer("iterations")};
    for (const auto& [key, field] : kSummaryFields) summary.*field = reader.number(key);
    return summary;
}

Json writeEvaluation(const Evaluation& evaluation) {
    return {{"log_z", evaluation.logZ},
            {"log_z_true", evaluation.logZTrue},
            {"l1", evaluation.l1},
            {"iteration", evaluation.iteration},
            {"seconds", evaluation.seconds}};
}

Evaluation readEvaluation(const Reader& reader) {
    return {reader.integer("iteration"), reader.number("seconds"), reader.number("log_z"), reader.number("log_z_true"),
            reader.number("l1")};
}

Json writeQuality(const Run& run, bool full) {
    const auto last = run.finalEvaluation();
    if (!last) return {{"log_z", nullptr}, {"log_z_true", nullptr}, {"l1", nullptr}};
    Json quality = writeEvaluation(*last);
    if (!full) return quality;
    Json& history = quality["history"];
    for (const Evaluation& evaluation : run.evaluations) history.push_back(writeEvaluation(evaluation));
    return quality;
}

std::vector<Evaluation> readQuality(const Reader& quality) {
    std::vector<Evaluation> evaluations;
    for (const Reader& entry : quality.objects("history")) evaluations.push_back(readEvaluation(entry));
    if (evaluations.empty() && (quality.has("log_z") || quality.has("l1")))
        evaluations.push_back(readEvaluation(quality));
    return evaluations;
}

Json writeVersusEager(const Run& run, const EagerRuns& eager) {
    const auto versus = eager.versus(run);
    if (!versus) return nullptr;
    return {{"baseline", versus->baseline->id},
            {"speedup", versus->speedup},
            {"payoff_iterations", json::count(versus->payoffIterations)}};
}

Json writeRun(const Run& run, const EagerRuns& eager, Detail detail) {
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
    object["damaged"] = run.damaged;
    object["summary"] = writeSummary(run.summary);
    object["versus_eager"] = writeVersusEager(run, eager);
    object["quality"] = writeQuality(run, full);
    if (!full) return object;

    object["profile"] = run.profile ? json::write(*run.profile) : Json();
    Json& compilations = object["compilations"] = Json::array();
    for (const Compilation& each : run.compilations) compilations.push_back(json::write(each));
    Json& resumes = object["resumes"] = Json::array();
    for (const Resume& each : run.resumes)
        resumes.push_back({{"iteration", each.iteration}, {"started", each.time}, {"warmup_ms", each.warmupMs}});
    object["workers"] = run.workers ? json::write(*run.workers) : Json();
    Json samples = Json::array();
    for (const Samples& each : run.samples) samples.push_back(json::write(each));
    object["samples"] = std::move(samples);
    object["warmup"] = writeSeries(run.warmup);
    object["timed"] = writeSeries(run.timed);
    return object;
}

Run readRun(const Reader& reader) {
    Run run;
    run.id = reader.text("id");
    if (run.id.empty()) reader.fail("id", "is missing");
    run.started = reader.text("started");
    run.status = reader.status("status");
    run.reason = reader.text("reason");
    run.config = reader.object("config").values();
    run.settings = reader.object("settings").values();
    run.machine = reader.object("machine").values();
    run.output = reader.text("stderr");
    run.notes = json::readNotes(reader);
    run.damaged = reader.flag("damaged");
    if (reader.has("parameters") || reader.object("compiled").has("seconds")) run.prepared = json::readPrepared(reader);
    for (const Reader& each : reader.objects("compilations")) run.compilations.push_back(json::readCompilation(each));
    for (const Reader& each : reader.objects("resumes"))
        run.resumes.push_back({each.integer("iteration"), each.text("started"), each.numbers("warmup_ms")});
    if (reader.has("workers")) run.workers = json::readWorkerTotals(reader.object("workers"));
    run.brief = !reader.has("timed");
    run.warmup = readSeries(reader.object("warmup"));
    run.timed = readSeries(reader.object("timed"));
    run.summary = readSummary(reader.object("summary"));
    run.summarize();
    run.evaluations = readQuality(reader.object("quality"));
    for (const Reader& samples : reader.objects("samples")) run.samples.push_back(json::readSamples(samples));
    if (reader.has("profile")) run.profile = json::readProfile(reader.object("profile"));
    return run;
}

}  // namespace

std::string encodeResults(std::span<const Run* const> runs, Detail detail) {
    // One run a line keeps a file small and still lets line tools work on it.
    std::string text = R"({"format":")" + std::string(kResultFormat) + R"(","version":)" +
                       std::to_string(kResultVersion) + R"(,"runs":[)";
    const EagerRuns eager(runs);
    for (const Run* const& run : runs)
        text += (&run == runs.data() ? "\n" : ",\n") + json::dump(writeRun(*run, eager, detail));
    return text + "\n]}\n";
}

std::vector<Run> decodeResults(std::string_view text) {
    const Json document = json::parse(text);
    const Reader reader(document, "");
    reader.requireFormat(kResultFormat, kResultVersion);
    if (!reader.has("runs")) reader.fail("runs", "is missing");
    std::vector<Run> runs;
    for (const Reader& run : reader.objects("runs")) runs.push_back(readRun(run));
    return runs;
}

void writeResults(const std::filesystem::path& path, std::span<const Run* const> runs, Detail detail) {
    writeFileAtomically(path, encodeResults(runs, detail));
}

std::vector<Run> readResults(const std::filesystem::path& path) {
    try {
        return decodeResults(readFile(path));
    } catch (const json::FormatError& error) {
        throw FileError("Cannot open " + path.string() + ": " + error.what());
    }
}

bool looksLikeResults(const std::filesystem::path& path) {
    const std::string start = File(path, O_RDONLY).read(65536);
    return std::min(start.find("\"runs\""), start.find("\"gfnprof\"")) <
           std::min(start.find("\"traceEvents\""), start.find("\"ph\""));
}

std::vector<const Run*> pointersTo(const std::vector<Run>& runs) {
    std::vector<const Run*> pointers;
    pointers.reserve(runs.size());
    for (const Run& run : runs) pointers.push_back(&run);
    return pointers;
}

}  // namespace gfnprof
