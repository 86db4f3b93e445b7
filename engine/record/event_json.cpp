#include "record/event_json.h"

#include <cmath>

#include <boost/mp11/algorithm.hpp>

#include "base/json_document.h"
#include "base/text.h"
#include "record/json_parts.h"

namespace gfnprof {
namespace {

using json::Json;

constexpr const char* kEventsFormat = "gfnprof-events";

/// These are in the order of the alternatives of `Event`.
constexpr std::array<std::string_view, std::variant_size_v<Event>> kEventNames{
    "started",     "described",    "resumed",    "rehearsal", "prepared", "iteration",           "turn",
    "compilation", "workers",      "evaluation", "samples",   "profile",  "profiled_iterations", "slow_work",
    "remark",      "unread_lines", "message",    "finished"};

void addFields(Json& line, const json::Part auto& event) {
    line.update(json::write(event));
}

void addFields(Json& line, const Iteration& event) {
    line["warmup"] = event.warmup;
    line["ms"] = event.ms;
    line["loss"] = event.loss;
    if (std::isinf(event.loss)) line["loss_is_infinite"] = true;
    line["transitions"] = json::count(event.transitions);
    line["rows"] = json::count(event.rows);
    Json& phases = line["phases"] = Json::object();
    for (const PhaseTime& phase : event.phases) phases[phase.name] = phase.ms;
}

template <json::Part T>
Event readEvent(const json::Reader& line, std::type_identity<T> /*kind*/) {
    return json::read<T>(line);
}

Event readEvent(const json::Reader& line, std::type_identity<Iteration> /*kind*/) {
    Iteration event{line.flag("warmup"), line.number("ms"), line.number("loss"), line.number("transitions"),
                    line.number("rows")};
    const auto isWrittenAsInfinite = [&] {
        return line.member("loss").is_string() && text::lower(line.text("loss")) != "nan";
    };
    if (std::isnan(event.loss) && (line.flag("loss_is_infinite") || isWrittenAsInfinite())) event.loss = HUGE_VAL;
    if (!(event.ms >= 0)) line.fail("ms", "should be a time of 0 or more");
    const json::Reader phases = line.object("phases");
    for (const std::string& name : phases.keys()) event.phases.push_back({name, phases.number(name)});
    return event;
}

}  // namespace

std::string encodeEvent(const Event& event) {
    Json line = Json::object();
    line["event"] = kEventNames.at(event.index());
    if (std::holds_alternative<Started>(event)) line.update({{"format", kEventsFormat}, {"version", kEventsVersion}});
    std::visit([&](const auto& held) { addFields(line, held); }, event);
    return json::dump(line) + "\n";
}

std::optional<Event> decodeEvent(std::string_view line) {
    const Json parsed = json::parse(line);
    const json::Reader reader(parsed, "");
    const std::string kind = text::lower(reader.text("event"));
    if (kind.empty()) reader.fail("event", "is missing");
    if (kind == "started") reader.requireFormat(kEventsFormat, kEventsVersion);
    const auto index = static_cast<std::size_t>(std::ranges::find(kEventNames, kind) - kEventNames.begin());
    if (index == kEventNames.size()) return std::nullopt;
    return boost::mp11::mp_with_index<kEventNames.size()>(index, [&](auto number) {
        return readEvent(reader, std::type_identity<std::variant_alternative_t<number.value, Event>>());
    });
}

}  // namespace gfnprof
