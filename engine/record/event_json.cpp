#include "record/event_json.h"

#include <cmath>

#include "base/json_document.h"
#include "base/text.h"
#include "record/json_parts.h"

namespace gfnprof {
namespace {

using json::Json;

constexpr const char* kEventsFormat = "gfnprof-events";

Json tagged(const char* kind, const Json& body) {
    Json line{{"event", kind}};
    line.update(body);
    return line;
}

struct Encoder {
    Json operator()(const Started& event) const {
        return {{"event", "started"},
                {"format", kEventsFormat},
                {"version", kEventsVersion},
                {"id", event.id},
                {"started", event.time},
                {"locked", event.locked},
                {"config", json::write(event.config)},
                {"settings", json::write(event.settings)},
                {"machine", json::write(event.machine)}};
    }
    Json operator()(const Described& event) const {
        return {{"event", "described"}, {"config", json::write(event.config)}, {"machine", json::write(event.machine)}};
    }
    Json operator()(const Resumed& event) const {
        return {{"event", "resumed"},
                {"iteration", event.iteration},
                {"started", event.time},
                {"locked", event.locked},
                {"settings", json::write(event.settings)},
                {"machine", json::write(event.machine)}};
    }
    Json operator()(const Rehearsal& event) const { return {{"event", "rehearsal"}, {"ms", event.ms}}; }
    Json operator()(const WorkerTotals& event) const { return tagged("workers", json::write(event)); }
    Json operator()(const Message& event) const { return {{"event", "message"}, {"text", event.text}}; }
    Json operator()(const Compilation& event) const { return tagged("compilation", json::write(event)); }
    Json operator()(const Prepared& event) const { return tagged("prepared", json::write(event)); }
    Json operator()(const Iteration& event) const {
        Json line = Json::object();
        line["event"] = "iteration";
        line["warmup"] = event.warmup;
        line["ms"] = event.ms;
        line["loss"] = event.loss;
        if (std::isinf(event.loss)) line["loss_is_infinite"] = true;
        line["transitions"] = json::count(event.transitions);
        line["rows"] = json::count(event.rows);
        Json& phases = line["phases"] = Json::object();
        for (const PhaseTime& phase : event.phases) phases[phase.name] = phase.ms;
        return line;
    }
    Json operator()(const Evaluation& event) const {
        return {{"event", "evaluation"}, {"iteration", event.iteration}, {"seconds", event.seconds},
                {"log_z", event.logZ},   {"log_z_true", event.logZTrue}, {"l1", event.l1}};
    }
    Json operator()(const Samples& event) const { return tagged("samples", json::write(event)); }
    Json operator()(const Profile& event) const { return tagged("profile", json::write(event)); }
    Json operator()(const Finished& event) const {
        return {{"event", "finished"},
                {"status", toText(event.status)},
                {"reason", json::textOrNull(event.reason)},
                {"peak_rss_mb", event.peakRssMb},
                {"stderr", json::textOrNull(event.output)}};
    }
};

Iteration readIteration(const json::Reader& line) {
    Iteration event{line.flag("warmup"), line.number("ms"), line.number("loss"), line.number("transitions"),
                    line.number("rows")};
    if (std::isnan(event.loss) && line.flag("loss_is_infinite")) event.loss = HUGE_VAL;
    if (!(event.ms >= 0)) line.fail("ms", "should be a time of 0 or more");
    const json::Reader phases = line.object("phases");
    for (const std::string& name : phases.keys()) event.phases.push_back({name, phases.number(name)});
    return event;
}

}  // namespace

std::string encodeEvent(const Event& event) {
    return json::dump(std::visit(Encoder{}, event)) + "\n";
}

std::optional<Event> decodeEvent(std::string_view line) {
    const Json parsed = json::parse(line);
    const json::Reader reader(parsed, "");
    const std::string kind = text::lower(reader.text("event"));
    if (kind == "iteration") return readIteration(reader);
    if (kind == "started") {
        reader.requireFormat(kEventsFormat, kEventsVersion);
        return Started{reader.text("id"),
                       reader.text("started"),
                       json::readValues(reader.object("config")),
                       json::readValues(reader.object("settings")),
                       json::readValues(reader.object("machine")),
                       reader.flag("locked")};
    }
    if (kind == "described")
        return Described{json::readValues(reader.object("config")), json::readValues(reader.object("machine"))};
    if (kind == "resumed") {
        if (reader.integer("iteration") < 0) reader.fail("iteration", "should be 0 or more");
        return Resumed{reader.integer("iteration"), reader.text("started"), json::readValues(reader.object("settings")),
                       json::readValues(reader.object("machine")), reader.flag("locked")};
    }
    if (kind == "rehearsal") return Rehearsal{reader.numbers("ms")};
    if (kind == "workers") return json::readWorkerTotals(reader);
    if (kind == "message") return Message{reader.text("text")};
    if (kind == "compilation") return json::readCompilation(reader);
    if (kind == "prepared") return json::readPrepared(reader);
    if (kind == "evaluation") {
        return Evaluation{reader.integer("iteration"), reader.number("seconds"), reader.number("log_z"),
                          reader.number("log_z_true"), reader.number("l1")};
    }
    if (kind == "samples") return json::readSamples(reader);
    if (kind == "profile") return json::readProfile(reader);
    if (kind == "finished")
        return Finished{json::readStatus(reader), reader.text("reason"), reader.number("peak_rss_mb"),
                        reader.text("stderr")};
    if (kind.empty()) reader.fail("event", "is missing");
    return std::nullopt;
}

}  // namespace gfnprof
