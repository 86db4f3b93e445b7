#include "record/json.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "config/options.h"

namespace gfnprof::json {
namespace {

bool isWhole(double value) {
    return std::abs(value) < 9e15 && value == std::floor(value);
}

Json write(const Distribution& distribution) {
    return {{"kind", distribution.kind},     {"x_label", distribution.xLabel}, {"y_label", distribution.yLabel},
            {"x", distribution.x},           {"names", distribution.names},    {"learned", distribution.learned},
            {"target", distribution.target}, {"draws", distribution.draws}};
}

Distribution readDistribution(const Reader& reader) {
    Distribution result{reader.text("kind"),      reader.text("x_label"), reader.text("y_label"),
                        reader.numbers("x"),      reader.texts("names"),  reader.numbers("learned"),
                        reader.numbers("target"), reader.integer("draws")};
    if (result.kind == "histogram" || result.kind == "heatmap") {
        const std::size_t cells = result.x.size() * (result.kind == "heatmap" ? result.x.size() : 1);
        if (cells == 0 || result.learned.size() != cells) reader.fail("learned", "does not match the length of x");
        if (!result.target.empty() && result.target.size() != cells) reader.fail("target", "does not match learned");
    }
    return result;
}

}  // namespace

Reader::Reader(const Json& object, std::string path) : object_(&object), path_(std::move(path)) {
    if (!object.is_object() && !object.is_null()) {
        throw FormatError((path_.empty() ? "the top level" : path_) + " should be an object");
    }
}

std::string Reader::pathOf(const std::string& key) const {
    return path_.empty() ? key : path_ + "." + key;
}

void Reader::fail(const std::string& key, const std::string& problem) const {
    throw FormatError(pathOf(key) + " " + problem);
}

const Json& Reader::member(const std::string& key) const {
    static const Json absent;
    const auto found = object_->find(key);
    return found == object_->end() ? absent : *found;
}

const Json& Reader::array(const std::string& key) const {
    if (has(key) && !member(key).is_array()) fail(key, "should be an array");
    return member(key);
}

bool Reader::has(const std::string& key) const {
    return !member(key).is_null();
}

bool Reader::flag(const std::string& key) const {
    if (has(key) && !member(key).is_boolean()) fail(key, "should be true or false");
    return has(key) && member(key).get<bool>();
}

double Reader::number(const std::string& key) const {
    const Json& value = member(key);
    if (!value.is_null() && !value.is_number()) fail(key, "should be a number");
    return value.is_null() ? kNaN : value.get<double>();
}

std::int64_t Reader::integer(const std::string& key) const {
    if (!has(key)) return 0;
    if (!isWhole(number(key))) fail(key, "should be a whole number");
    return static_cast<std::int64_t>(number(key));
}

std::string Reader::text(const std::string& key) const {
    if (has(key) && !member(key).is_string()) fail(key, "should be a string");
    return has(key) ? member(key).get<std::string>() : std::string();
}

std::vector<double> Reader::numbers(const std::string& key) const {
    std::vector<double> result;
    for (const Json& item : array(key)) {
        if (!item.is_null() && !item.is_number())
            fail(key + "[" + std::to_string(result.size()) + "]", "should be a number");
        result.push_back(item.is_null() ? kNaN : item.get<double>());
    }
    return result;
}

std::vector<std::string> Reader::texts(const std::string& key) const {
    std::vector<std::string> result;
    for (const Json& item : array(key)) {
        if (!item.is_string()) fail(key, "should hold strings");
        result.push_back(item.get<std::string>());
    }
    return result;
}

Reader Reader::object(const std::string& key) const {
    return {member(key), pathOf(key)};
}

std::vector<Reader> Reader::objects(const std::string& key) const {
    std::vector<Reader> result;
    for (const Json& item : array(key))
        result.emplace_back(item, pathOf(key) + "[" + std::to_string(result.size()) + "]");
    return result;
}

std::vector<std::string> Reader::keys() const {
    std::vector<std::string> result;
    for (const auto& item : object_->items()) result.push_back(item.key());
    return result;
}

Values Reader::values() const {
    Values result;
    for (const std::string& key : keys()) {
        const Json& value = member(key);
        const config::Option* option = config::findOption(key);
        if (value.is_boolean()) result.set(key, value.get<bool>());
        if (value.is_string()) result.set(key, value.get<std::string>());
        if (!value.is_number()) continue;
        // Other JSON tools write 1.0 as 1, or the reverse.
        const bool whole = option != nullptr ? option->type == config::Type::Integer : value.is_number_integer();
        result.set(key, whole && isWhole(number(key)) ? Value(integer(key)) : Value(number(key)));
    }
    return result;
}

Status Reader::status(const std::string& key) const {
    const auto* const found = std::ranges::find(kStatusNames, text(key));
    if (found == kStatusNames.end()) {
        fail(key, "is '" + text(key) + "', but should be running, completed, stopped, interrupted, failed or skipped");
    }
    return static_cast<Status>(found - kStatusNames.begin());
}

void Reader::requireFormat(const std::string& format, int newestVersion) const {
    const std::string found = member("format").is_string() ? text("format") : "";
    if (found != format && found.starts_with("gfnprof"))
        throw FormatError("its format is " + found + ", and " + format + " is needed here");
    if (found != format) {
        throw FormatError(R"(it was not made by gfnprof: "format" should be ")" + format + "\"");
    }
    if (integer("version") < 1) fail("version", "should be 1 or more");
    if (integer("version") > newestVersion) {
        throw FormatError("it has format version " + std::to_string(integer("version")) +
                          ", and this gfnprof reads up to version " + std::to_string(newestVersion) +
                          ". Update gfnprof to open it");
    }
}

Json parse(std::string_view text) {
    if (text.empty()) throw FormatError("it is empty");
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
        throw FormatError("it is UTF-16; save it as UTF-8");
    // Copying a value recurses, so an absurd depth would overflow the stack.
    const auto limitDepth = [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
        if (depth > 100) throw FormatError("it is nested more than 100 levels deep");
        return true;
    };
    try {
        return Json::parse(text, limitDepth);
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();
        throw FormatError("it is not valid JSON: " + std::string(message.substr(message.find("] ") + 2, 200)));
    }
}

std::string dump(const Json& value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json count(double value) {
    return isWhole(value) ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

Json textOrNull(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

Json write(const Value& value) {
    return std::visit([](const auto& held) { return Json(held); }, value);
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
              {"graphs", count(compiled.graphs)},
              {"graph_breaks", count(compiled.graphBreaks)},
              {"recompilations", count(compiled.recompilations)},
              {"fallbacks", count(compiled.fallbacks)},
              {"break_reasons", compiled.breakReasons}}}};
}

Prepared readPrepared(const Reader& reader) {
    const Reader compiled = reader.object("compiled");
    return {reader.integer("parameters"), reader.number("setup_s"),
            Compiled{compiled.flag("estimators"), compiled.flag("loss"), compiled.flag("step"),
                     compiled.number("seconds"), compiled.number("max_relative_error"),
                     compiled.number("check_seconds"), compiled.number("graphs"), compiled.number("graph_breaks"),
                     compiled.number("recompilations"), compiled.number("fallbacks"), compiled.texts("break_reasons")}};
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
    Samples samples{reader.integer("iteration"), reader.text("drawing"), reader.text("x_label"), reader.text("y_label"),
                    reader.integer("size")};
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
