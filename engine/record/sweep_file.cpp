#include "record/sweep_file.h"

#include <fcntl.h>

#include <algorithm>

#include "config/options.h"
#include "config/text.h"
#include "record/files.h"
#include "record/json.h"

namespace gfnprof {
namespace {

constexpr const char* kSweepFormat = "gfnprof-sweep";
constexpr std::size_t kMaxSweepFileBytes = 1'000'000;

/// A key may also be written as its flag.
const config::Option& optionNamed(const std::string& written) {
    std::string flag = text::lower(written.substr(std::min(written.size(), written.find_first_not_of('-'))));
    std::ranges::replace(flag, '_', '-');
    std::vector<std::string> keys;
    for (const config::Option& option : config::options()) {
        if (option.flag() == "--" + flag || option.alias == "--" + flag) return option;
        keys.push_back(option.key);
    }
    const auto guess = text::closest(written, keys);
    throw config::UsageError("'" + written + "' is no option." + (guess ? " Did you mean '" + *guess + "'?" : ""));
}

std::string wordOf(const json::Json& value) {
    if (value.is_string()) return value.get<std::string>();
    return json::dump(value.is_number_float() ? json::count(value.get<double>()) : value);
}

}  // namespace

void writeSweepFile(const std::filesystem::path& path, const config::Request& request) {
    json::Json options = json::Json::object();
    const config::Words given = request.words();
    for (const config::Option& option : config::options()) {
        if (!given.contains(option.key) || option.key == "python") continue;
        json::Json& values = options[option.key];
        for (const Value& value : request.valuesOf(option)) values.push_back(json::write(value));
        if (values.size() == 1) values = json::Json(values.front());
    }
    writeFileAtomically(path,
                        json::Json{{"format", kSweepFormat}, {"version", 1}, {"options", options}}.dump(2) + "\n");
}

config::Request readSweepFile(const std::filesystem::path& path) {
    const std::string bytes = File(path, O_RDONLY).read(kMaxSweepFileBytes + 1);
    try {
        if (bytes.size() > kMaxSweepFileBytes) throw json::FormatError("it is larger than 1 MB, the limit for a sweep");
        const json::Json document = json::parse(bytes);
        const json::Reader top(document, "");
        // One that is written by hand may hold the options alone.
        const bool isWrapped = top.has("format") || top.has("options");
        if (top.has("format")) top.requireFormat(kSweepFormat, 1);
        for (const std::string& key : top.keys()) {
            if (isWrapped && key != "format" && key != "version" && key != "options")
                top.fail(key, "is no key of a sweep; options go under \"options\"");
        }
        config::Request request;
        for (const std::string& key : (isWrapped ? top.object("options") : top).keys()) {
            const config::Option& option = optionNamed(key);
            if (option.key == "python") throw config::UsageError("a file may not choose the Python. Use --python.");
            if (request.words().contains(option.key)) throw config::UsageError(option.key + " is given twice.");
            const json::Json& value = (isWrapped ? document.at("options") : document).at(key);
            std::vector<std::string> words;
            for (const json::Json& entry : value.is_array() ? value : json::Json::array({value}))
                words.push_back(wordOf(entry));
            request.set(option.key, words);
        }
        return request;
    } catch (const std::runtime_error& error) {
        throw FileError("Cannot open " + path.string() + ": " + error.what());
    }
}

bool looksLikeSweepFile(const std::filesystem::path& path) {
    return File(path, O_RDONLY).read(200).find(kSweepFormat) != std::string::npos;
}

config::Request requestFor(const Run& run) {
    if (run.isScript())
        throw config::UsageError("The run " + run.id + " is not of gfnprof's own, so gfnprof cannot run it again.");
    config::Request request;
    for (const auto& [key, value] : run.config) request.set(key, {toText(value)});
    for (const auto& [key, value] : run.settings) {
        const config::Option* option = config::findOption(key);
        // The preset would set again what the run had left unset. Its name and its trackers are that run's alone.
        if (option == nullptr || key == "python" || key == "preset" || option->group == config::Group::Trackers)
            continue;
        if (option->group != config::Group::Experiment || key == "checkpoint_period") request.set(key, {toText(value)});
    }
    return request;
}

}  // namespace gfnprof
