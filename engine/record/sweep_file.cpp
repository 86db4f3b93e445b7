#include "record/sweep_file.h"

#include <algorithm>

#include <set>
#include "base/files.h"
#include "base/json_document.h"
#include "base/text.h"
#include "config/options.h"
#include "config/script.h"
#include "record/json_parts.h"

namespace gfnprof {
namespace {

constexpr const char* kSweepFormat = "gfnprof-sweep";
constexpr std::size_t kMaxSweepFileBytes = 1'000'000;

/// A key may also be written as its flag.
const config::Option* optionNamed(const std::string& written) {
    std::string flag = text::lower(written.substr(std::min(written.size(), written.find_first_not_of('-'))));
    std::ranges::replace(flag, '_', '-');
    const auto found = std::ranges::find_if(config::options(), [&](const config::Option& option) {
        return option.flag() == "--" + flag || option.alias == "--" + flag;
    });
    return found != config::options().end() ? &*found : nullptr;
}

void addOption(config::Request& request, const json::Reader& options, const std::string& key) {
    const config::Option* option = optionNamed(key);
    if (option == nullptr) {
        std::vector<std::string> keys{"options"};
        for (const config::Option& each : config::options()) keys.push_back(each.key);
        throw config::UsageError("'" + key + "' is no option." + text::suggestion(key, keys));
    }
    if (option->key == opt::python) throw config::UsageError("a file may not choose the Python. Use --python.");
    if (request.has(option->key)) throw config::UsageError(option->key + " is given twice.");
    request.set(option->key, options.words(key));
}

config::Request readSweep(const json::Reader& top) {
    // One that is written by hand may hold the options alone.
    const bool isWrapped = top.has("format") || top.has("options");
    if (top.has("format")) top.requireFormat(kSweepFormat, 1);
    const std::vector<std::string> known{"format", "version", "options"};
    std::set<std::string> seen;
    for (const std::string& key : top.keys()) {
        if (isWrapped && std::ranges::count(known, text::lower(key)) == 0)
            top.fail(key, "is no key of a sweep; options go under \"options\"." + text::suggestion(key, known));
        if (!seen.insert(text::lower(key)).second) top.fail(key, "is given twice");
    }
    const json::Reader options = isWrapped ? top.object("options") : top;
    config::Request request;
    for (const std::string& key : options.keys()) {
        try {
            addOption(request, options, key);
        } catch (const config::UsageError& error) {
            throw json::FormatError(error.what(), options.pathOf(key));
        }
    }
    return request;
}

}  // namespace

void writeSweepFile(const std::filesystem::path& path, const config::Request& request) {
    json::Json options = json::Json::object();
    for (const config::Option& option : config::options()) {
        if (!request.has(option.key) || option.key == opt::python) continue;
        json::Json& values = options[option.key];
        for (const Value& value : request.valuesOf(option)) values.push_back(json::write(value));
        if (values.size() == 1) values = json::Json(values.front());
    }
    const json::Json document{{"format", kSweepFormat}, {"version", 1}, {"options", options}};
    std::string text = document.dump(2) + "\n";
    if (text.size() > kMaxSweepFileBytes) text = document.dump() + "\n";
    if (text.size() > kMaxSweepFileBytes)
        throw FileError("Cannot write " + path.string() + ": the options make more than 1 MB, which is the limit");
    writeFileAtomically(path, text);
}

config::Request readSweepFile(const std::filesystem::path& path) {
    config::Request request;
    json::visitFile(path, [&](const json::Reader& top) { request = readSweep(top); }, kMaxSweepFileBytes);
    return request;
}

bool looksLikeSweepFile(const std::filesystem::path& path) {
    const json::Json members = json::leadingMembers(path);
    if (members.contains("format") || members.empty()) return members.value("format", "") == kSweepFormat;
    const std::string firstKey = members.begin().key();
    return (firstKey == "options" || optionNamed(firstKey) != nullptr) && !members.contains("traceevents");
}

config::Request requestFor(const Run& run) {
    if (run.isForeign())
        throw config::UsageError("The run " + run.id + " is not of gfnprof's own, so gfnprof cannot run it again.");
    config::Request request;
    std::vector<std::string> params;
    for (const auto& [key, value] : run.config) {
        if (const auto name = config::parameterName(key); name && run.isScript()) {
            params.push_back(*name + "=" + toText(value));
        } else if (!run.isScript() || std::ranges::count(Keys{opt::name, opt::source, opt::launched}, key) == 0) {
            request.set(key, {toText(value)});
        }
    }
    if (!params.empty()) request.set(opt::param, params);
    // The preset would set again what the run had left unset. The others belong to its sweep or its machine.
    const Keys leftOut{opt::preset, opt::python, opt::repeats, opt::precision, opt::maxSeconds};
    for (const auto& [key, value] : run.settings) {
        const config::Option* option = config::findOption(key);
        // Its name and its trackers are that run's alone.
        if (option == nullptr || std::ranges::count(leftOut, key) > 0 || option->group == config::Group::Trackers)
            continue;
        if (option->group != config::Group::Experiment || key == opt::checkpointPeriod)
            request.set(key, {toText(value)});
    }
    return request;
}

}  // namespace gfnprof
