#include "record/json_parts.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "config/options.h"

namespace gfnprof::json {

Json count(const std::vector<double>& values) {
    Json array = Json::array();
    for (const double value : values) array.push_back(count(value));
    return array;
}

Json write(const Value& value) {
    return std::visit([](const auto& held) { return Json(held); }, value);
}

Json write(const Values& values) {
    Json object = Json::object();
    for (const std::string& key : config::orderedKeys(values)) {
        object[key] = write(*values.find(key));
    }
    return object;
}

Json write(const std::vector<trace::Operator>& operators) {
    Json rows = Json::array();
    for (const trace::Operator& row : operators) {
        Json& object = rows.emplace_back(Json{{"name", row.name}});
        if (!row.group.empty()) object["group"] = row.group;
        if (row.isRest) object["rest"] = true;
        object["calls"] = row.calls;
        for (const auto& [key, field] : trace::kOperatorSums) object[key] = count(row.*field);
    }
    return rows;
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

std::vector<std::int64_t> readCounts(const Reader& reader, const char* key) {
    std::vector<std::int64_t> counts;
    for (const double number : reader.numbers(key)) {
        if (number != std::floor(number) || number < 0 || number > 1e15)
            reader.fail(key, "should hold whole numbers that are not negative");
        counts.push_back(static_cast<std::int64_t>(number));
    }
    return counts;
}

std::vector<trace::Operator> readOperators(const Reader& reader) {
    std::vector<trace::Operator> rows;
    for (const Reader& entry : reader.objects("operators")) {
        trace::Operator& row = rows.emplace_back(trace::Operator{entry.text("name"), entry.integer("calls")});
        for (const auto& [key, field] : trace::kOperatorSums) row.*field = entry.has(key) ? entry.number(key) : 0;
        // Older files and torch's own table lack the flag, and no call takes no time.
        row.isRest = entry.flag("rest") ||
                     (row.cpuTotalUs == 0 && (row.name == trace::kLooseMemory || row.name == trace::kLooseKernels));
    }
    return rows;
}

void validate(const Reader& reader, Resumed& resumed) {
    if (resumed.iteration < 0) reader.fail("iteration", "should be 0 or more");
}

void validate(const Reader& reader, Turn& turn) {
    if (turn.first < 0) reader.fail("first", "should be 0 or more");
    if (turn.count < 1) reader.fail("count", "should be 1 or more");
}

void validate(const Reader& reader, Turns& turns) {
    if (turns.first < 0) reader.fail("first", "should be 0 or more");
    if (std::ranges::count(turns.counts, 0) > 0) reader.fail("counts", "should hold whole numbers from 1 on");
}

void validate(const Reader& reader, Distribution& distribution) {
    distribution.kind = text::lower(distribution.kind);
    if (distribution.kind != "histogram" && distribution.kind != "heatmap") return;
    const std::size_t cells = distribution.x.size() * (distribution.kind == "heatmap" ? distribution.x.size() : 1);
    if (cells == 0 || distribution.learned.size() != cells) reader.fail("learned", "does not match the length of x");
    if (!distribution.target.empty() && distribution.target.size() != cells)
        reader.fail("target", "does not match learned");
}

void validate(const Reader& reader, Samples& samples) {
    samples.drawing = text::lower(samples.drawing);
    if (samples.size < 0 || samples.size > 1'000'000) reader.fail("size", "should be from 0 to 1000000");
}

void validate(const Reader& reader, TraceFile& file) {
    if (file.name.find('/') != std::string::npos) reader.fail("file", "should be a name in the run's folder");
}

void validate(const Reader& reader, ProfiledIterations& profiled) {
    if (profiled.first < 1 || profiled.first > 1'000'000'000) reader.fail("first", "should be from 1 to 1000000000");
    if (profiled.count < 1 || profiled.count > ProfiledIterations::kMostAtOnce)
        reader.fail("count", "should be from 1 to 1000000");
}

void validate(const Reader& reader, trace::CodeProfile& code) {
    for (const trace::CodeStack& stack : code.stacks) {
        if (!(stack.ms >= 0)) reader.fail("stacks", "holds a negative time or none");
        if (std::ranges::any_of(stack.frames, [&](std::int64_t frame) { return frame >= std::ssize(code.frames); }))
            reader.fail("stacks", "names a frame that is not in frames");
    }
}

void addOwnCode(Json& object, const trace::CodeProfile& code) {
    object["functions"] = write(trace::codeCosts(code, trace::CodeUnit::Function));
    // A trace knows only where each function begins.
    object["lines"] = code.samples > 0 ? write(trace::codeCosts(code, trace::CodeUnit::Line)) : Json::array();
}

}  // namespace gfnprof::json
