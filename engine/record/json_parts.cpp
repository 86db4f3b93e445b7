#include "record/json_parts.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "config/options.h"

namespace gfnprof::json {
namespace {

Json write(const Distribution& distribution) {
    return {{"kind", distribution.kind},     {"x_label", distribution.xLabel}, {"y_label", distribution.yLabel},
            {"x", distribution.x},           {"names", distribution.names},    {"learned", distribution.learned},
            {"target", distribution.target}, {"draws", distribution.draws}};
}

Distribution readDistribution(const Reader& reader) {
    Distribution result{text::lower(reader.text("kind")),
                        reader.text("x_label"),
                        reader.text("y_label"),
                        reader.numbers("x"),
                        reader.texts("names"),
                        reader.numbers("learned"),
                        reader.numbers("target"),
                        reader.integer("draws")};
    if (result.kind == "histogram" || result.kind == "heatmap") {
        const std::size_t cells = result.x.size() * (result.kind == "heatmap" ? result.x.size() : 1);
        if (cells == 0 || result.learned.size() != cells) reader.fail("learned", "does not match the length of x");
        if (!result.target.empty() && result.target.size() != cells) reader.fail("target", "does not match learned");
    }
    return result;
}

}  // namespace

Json write(const Value& value) {
    return std::visit([](const auto& held) { return Json(held); }, value);
}

Values readValues(const Reader& reader) {
    Values values;
    for (const std::string& key : reader.keys()) {
        const Json& value = reader.member(key);
        if (value.is_boolean()) values.set(key, value.get<bool>());
        if (value.is_string()) values.set(key, value.get<std::string>());
        if (!value.is_number()) continue;
        // Other JSON tools write 1.0 as 1, or the reverse.
        const config::Option* option = config::findOption(text::lower(key));
        const bool shouldBeWhole =
            option != nullptr ? option->type == config::Type::Integer : value.is_number_integer();
        const Json number = count(value.get<double>());
        values.set(key, shouldBeWhole && number.is_number_integer() ? Value(number.get<std::int64_t>())
                                                                    : Value(value.get<double>()));
    }
    return values;
}

Status readStatus(const Reader& reader) {
    const std::string name = reader.text("status");
    const auto* const found = std::ranges::find(kStatusNames, text::lower(name));
    if (found == kStatusNames.end()) {
        reader.fail("status", "is '" + name +
                                  "', but should be running, completed, stopped, interrupted, failed or skipped." +
                                  text::suggestion(name, {kStatusNames.begin(), kStatusNames.end()}));
    }
    return static_cast<Status>(found - kStatusNames.begin());
}

Json write(const Notes& notes) {
    return {{"name", textOrNull(notes.name)}, {"tags", notes.tags}, {"note", textOrNull(notes.note)}};
}

Notes readNotes(const Reader& reader) {
    return {reader.text("name"), reader.texts("tags"), reader.text("note")};
}

Json write(const Values& values) {
    Json object = Json::object();
    for (const std::string& key : config::orderedKeys(values)) {
        object[key] = write(*values.find(key));
    }
    return object;
}

Json write(const Prepared& prepared) {
    const Compiled& compiled = prepared.compiled;
    return {{"parameters", prepared.parameters > 0 ? Json(prepared.parameters) : Json()},
            {"setup_s", prepared.setupSeconds},
            {"compiled",
             {{"estimators", compiled.estimators},
              {"loss", compiled.loss},
              {"step", compiled.step},
              {"seconds", compiled.seconds},
              {"max_relative_error", compiled.maxRelativeError},
              {"check_seconds", compiled.checkSeconds},
              {"kernel_threads", count(compiled.kernelThreads)},
              {"graphs", count(compiled.graphs)},
              {"graph_breaks", count(compiled.graphBreaks)},
              {"recompilations", count(compiled.recompilations)},
              {"fallbacks", count(compiled.fallbacks)},
              {"break_reasons", compiled.breakReasons}}}};
}

Prepared readPrepared(const Reader& reader) {
    const Reader compiled = reader.object("compiled");
    return {
        reader.integer("parameters"), reader.number("setup_s"),
        Compiled{compiled.flag("estimators"), compiled.flag("loss"), compiled.flag("step"), compiled.number("seconds"),
                 compiled.number("max_relative_error"), compiled.number("check_seconds"), compiled.number("graphs"),
                 compiled.number("graph_breaks"), compiled.number("recompilations"), compiled.number("fallbacks"),
                 compiled.texts("break_reasons"), compiled.number("kernel_threads")}};
}

Json write(const Compilation& compilation) {
    return {{"iteration", compilation.iteration},
            {"seconds", compilation.seconds},
            {"graphs", compilation.graphs},
            {"reason", compilation.reason}};
}

Compilation readCompilation(const Reader& reader) {
    return {reader.integer("iteration"), reader.number("seconds"), reader.integer("graphs"), reader.text("reason")};
}

Json write(const WorkerTotals& totals) {
    Json sizes = Json::array();
    for (const double each : totals.batchSizes) sizes.push_back(count(each));
    return {{"iterations", totals.iterations},
            {"batch_sizes", std::move(sizes)},
            {"rows", count(totals.rows)},
            {"wait_ms", totals.waitMs},
            {"busy_ms", totals.busyMs},
            {"available_ms", totals.availableMs},
            {"retries", totals.retries},
            {"mean_batch_size", totals.requests() / totals.batches()},
            {"mean_wait_us", 1000 * totals.waitMs / totals.requests()},
            {"utilisation", totals.utilisation()}};
}

WorkerTotals readWorkerTotals(const Reader& reader) {
    return {reader.integer("iterations"), reader.numbers("batch_sizes"), reader.number("rows"),
            reader.number("wait_ms"),     reader.number("busy_ms"),      reader.number("available_ms"),
            reader.integer("retries")};
}

Json write(const Samples& samples) {
    Json rollouts = Json::array();
    for (const Rollout& rollout : samples.rollouts) {
        rollouts.push_back({{"log_reward", rollout.logReward},
                            {"actions", rollout.actions},
                            {"terminal_state", rollout.terminalState},
                            {"points", rollout.points}});
    }
    return {{"iteration", samples.iteration},
            {"drawing", samples.drawing},
            {"x_label", samples.xLabel},
            {"y_label", samples.yLabel},
            {"size", samples.size},
            {"rollouts", std::move(rollouts)},
            {"distribution", samples.distribution ? write(*samples.distribution) : Json()}};
}

Samples readSamples(const Reader& reader) {
    Samples samples{reader.integer("iteration"), text::lower(reader.text("drawing")), reader.text("x_label"),
                    reader.text("y_label"), reader.integer("size")};
    if (samples.size < 0 || samples.size > 1'000'000) reader.fail("size", "should be from 0 to 1000000");
    for (const Reader& rollout : reader.objects("rollouts")) {
        samples.rollouts.push_back({rollout.number("log_reward"), rollout.numbers("actions"),
                                    rollout.numbers("terminal_state"), rollout.numbers("points")});
    }
    if (reader.has("distribution")) samples.distribution = readDistribution(reader.object("distribution"));
    return samples;
}

Json write(const std::vector<trace::Operator>& operators) {
    Json rows = Json::array();
    for (const trace::Operator& row : operators) {
        Json& object = rows.emplace_back(Json{{"name", row.name}});
        if (!row.group.empty()) object["group"] = row.group;
        object["calls"] = row.calls;
        for (const auto& [key, field] : trace::kOperatorSums) object[key] = count(row.*field);
    }
    return rows;
}

Json write(const Profile& profile) {
    Json traces = Json::array();
    for (const TraceFile& file : profile.traces)
        traces.push_back({{"file", file.name}, {"first_step", file.firstStep}, {"steps", file.steps}});
    return {{"first_step", profile.firstStep},
            {"steps", profile.steps},
            {"traces", std::move(traces)},
            {"operators", write(profile.operators)}};
}

Profile readProfile(const Reader& reader) {
    Profile profile{reader.integer("first_step"), reader.integer("steps")};
    for (const Reader& entry : reader.objects("operators")) {
        trace::Operator& row =
            profile.operators.emplace_back(trace::Operator{entry.text("name"), entry.integer("calls")});
        for (const auto& [key, field] : trace::kOperatorSums) row.*field = entry.has(key) ? entry.number(key) : 0;
    }
    for (const Reader& file : reader.objects("traces")) {
        if (file.text("file").find('/') != std::string::npos) file.fail("file", "should be a name in the run's folder");
        profile.traces.push_back({file.text("file"), file.integer("first_step"), file.integer("steps")});
    }
    return profile;
}

}  // namespace gfnprof::json
