#include "config/request.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "config/backends.h"
#include "config/environments.h"
#include "config/options.h"
#include "config/script.h"

namespace gfnprof::config {
namespace {

/// Whether its backend has a Python other than that of `--python`, and no tracker needs that one.
bool hasOwnPython(const Case& toRun) {
    const BackendEntry* backend = backendOf(toRun.config);
    return backend != nullptr && backend->python && !backend->python->isMain && !toRun.settings[opt::wandb] &&
           !toRun.settings.has(opt::tensorboard);
}

/// Throws UsageError unless the word can name a folder on any file system, and be typed as an argument.
void requireRunId(const std::string& id) {
    const auto isOdd = [](unsigned char letter) { return letter < ' ' || letter == 0x7F || letter == '/'; };
    if (id.size() <= 120 && !id.starts_with('.') && !id.starts_with('-') && std::ranges::none_of(id, isOdd)) return;
    throw UsageError("--run-id: '" + id +
                     "' is not allowed. It names a folder, so it has up to 120 bytes, no slash or control character, "
                     "and no dot or dash at its start.");
}

bool concernsCompiling(const Option& option) {
    return option.key == opt::compile || std::ranges::count(option.onlyWhen, "compile", &Condition::key) > 0;
}

bool isCondition(const Option& option) {
    return std::ranges::any_of(options(), [&](const Option& other) {
        return std::ranges::count(other.onlyWhen, option.key, &Condition::key) > 0;
    });
}

void doubleModelSizes(Values& config) {
    for (const Option& knob : options()) {
        if (knob.doubledByLargeModels && config.has(knob.key)) config.set(knob.key, 2 * config[IntegerKey(knob.key)]);
    }
}

void shortenToTest(Case& toRun) {
    toRun.config.set(opt::warmupIters, std::int64_t{0});
    toRun.config.set(opt::nIterations, std::int64_t{1});
    toRun.settings.set(opt::checkpointPeriod, std::int64_t{0});
    toRun.settings.set(opt::turns, false);
    for (const auto key : Keys{opt::runId, opt::repeats, opt::maxSeconds}) toRun.settings.erase(key);
    for (const Option& option : options()) {
        if (option.group == Group::Trackers) toRun.settings.erase(option.key);
        if (option.group == Group::Profiler && option.key.ends_with("_steps") && toRun.settings.has(option.key))
            toRun.settings.set(option.key, static_cast<std::int64_t>(option.min));
    }
}

}  // namespace

void requireFewEnough(std::size_t cases) {
    if (cases <= kMaxCases) return;
    throw UsageError("The listed values make more than " + text::grouped(kMaxCases) +
                     " runs, which is the limit. List fewer values or repeats.");
}

Request::Request(const Words& words) {
    for (const auto& [key, values] : words) set(key, values);
}

void Request::set(std::string_view key, std::vector<std::string> words) {
    for (std::string& word : words) word.erase(0, key == opt::script ? word.find_first_not_of(' ') : 0);
    std::vector<Value> values = option(key).parseList(words);
    if (key == opt::runId) requireRunId(words.front());
    for (const std::string& word : words) requireScriptWord(key, word);
    given_[std::string(key)] = std::move(values);
}

bool Request::isForScript() const {
    const auto chosen = given_.find(opt::backend);
    return has(opt::script) ||
           (chosen != given_.end() && std::ranges::count(chosen->second, Value(scriptBackend().choice.name)) > 0);
}

void Request::requireScriptAlone() const {
    if (!has(opt::script)) throw UsageError("Name the script, as in --script 'train.py --lr 1e-3'.");
    if (has(opt::preset) || valuesOf(option(opt::backend)) != std::vector<Value>{scriptBackend().choice.name}) {
        throw UsageError(
            "--script has no use with --preset or another --backend. Run them apart, and give both to `gfnprof "
            "compare`.");
    }
}

Words Request::words() const {
    Words result;
    for (const auto& [key, values] : given_) {
        for (const Value& value : values) result[key].push_back(toText(value));
    }
    return result;
}

std::vector<Value> Request::valuesOf(const Option& option, const Values& partial) const {
    if (const auto given = given_.find(option.key); given != given_.end()) return given->second;
    const auto isProfilers = [](const auto& entry) { return config::option(entry.first).group == Group::Profiler; };
    if (option.key == opt::profile && std::ranges::any_of(given_, isProfilers)) return {true};
    if (isForScript()) {
        if (option.key == opt::backend) return {scriptBackend().choice.name};
        if (const Value* usual = scriptBackend().defaults.find(option.key)) return {*usual};
    }
    if (const auto name = given_.find("preset"); name != given_.end()) {
        const Preset& preset = *findPreset(toText(name->second.front()));
        for (const auto& [condition, tied] : preset.ties) {
            if (tied.contains(option.key) && condition.holdsFor(partial.textOr(condition.key)))
                return option.parseList(tied.at(option.key));
        }
        if (preset.values.contains(option.key)) return option.parseList(preset.values.at(option.key));
    }
    if (const BackendEntry* backend = backendOf(partial); backend != nullptr && backend->defaults.has(option.key))
        return {*backend->defaults.find(option.key)};
    if (option.initial) return {*option.initial};
    return {};
}

bool Request::operator[](SwitchKey key) const {
    return std::get<bool>(valuesOf(option(key)).front());
}

std::string Request::logLevel(const std::string& usual) const {
    if (const auto level = valuesOf(option(opt::logLevel)); !level.empty()) return toText(level.front());
    return (*this)[opt::quiet] ? "error" : usual;
}

std::optional<std::int64_t> Request::repeats() const {
    const Value value = valuesOf(option(opt::repeats)).front();
    return std::holds_alternative<std::int64_t>(value) ? std::optional(std::get<std::int64_t>(value)) : std::nullopt;
}

std::vector<Case> Request::multiply(std::vector<Case> cases, const Option& option) const {
    std::vector<Case> result;
    for (Case& partial : cases) {
        const auto values = option.appliesTo(partial.config, partial.settings) ? valuesOf(option, partial.config)
                                                                               : std::vector<Value>{};
        requireFewEnough(result.size() + values.size());
        result.push_back(std::move(partial));
        for (const Value& value : values) {
            if (&value != values.data()) result.push_back(result.back());
            (option.role == Role::Config ? result.back().config : result.back().settings).set(option.key, value);
        }
    }
    return result;
}

std::vector<Case> Request::product(const std::function<bool(const Option&)>& includes) const {
    std::vector<Case> round(1);
    if (!repeats()) round.front().settings.set(opt::repeats, std::string(kAutomatic));
    for (const bool compiling : {false, true}) {
        for (const Option& each : options()) {
            if (each.role != Role::Shorthand && concernsCompiling(each) == compiling && includes(each))
                round = multiply(std::move(round), each);
        }
    }
    return round;
}

std::vector<Case> Request::cases() const {
    if (isForScript()) requireScriptAlone();
    // Counted from the few options that bear on the number, so that too many are refused before they are made.
    const auto counts = [&](const Option& each) { return isCondition(each) || valuesOf(each).size() > 1; };
    const std::int64_t count = (*this)[opt::testRun] ? 1 : repeats().value_or(1);
    requireFewEnough(product(counts).size() * static_cast<std::size_t>(count));

    std::vector<Case> round = product([](const Option& /*each*/) { return true; });
    const bool large = (*this)[opt::largeModels];
    for (Case& each : round) {
        if (large) doubleModelSizes(each.config);
        if ((*this)[opt::testRun]) shortenToTest(each);
        if (!each.config.has(opt::env)) continue;
        if (each.config[opt::replayCapacity] > 0 && !each.config.has(opt::replayBatchSize))
            each.config.set(opt::replayBatchSize, each.config[opt::batchSize]);
        if (const auto resolve = findEnvironment(each.config[opt::env])->resolve) resolve(each.config);
    }
    if (isForScript()) {
        round = expandScripts(std::move(round), valuesOf(option(opt::param)), valuesOf(option(opt::against)));
        requireFewEnough(round.size() * static_cast<std::size_t>(count));
    }

    std::vector<Case> all;
    for (std::int64_t repeat = 0; repeat < count; ++repeat) {
        for (const Case& each : round) all.emplace_back(each).settings.set(opt::repeat, repeat);
    }
    return all;
}

std::vector<std::string> Request::unusedFlags(const std::vector<Case>& cases) const {
    std::vector<std::string> flags;
    for (const auto& entry : given_) {
        const Option& given = option(entry.first);
        const auto uses = [&](const Case& toRun) {
            return given.appliesTo(toRun.config, toRun.settings) && !(given.key == opt::python && hasOwnPython(toRun));
        };
        if (std::ranges::none_of(cases, uses)) flags.push_back(given.flag());
    }
    return flags;
}

std::string Request::commandLine() const {
    const Words all = words();
    std::string line = "gfnprof run";
    for (const Option& each : options()) {
        if (const auto given = all.find(each.key); given != all.end()) {
            line += " " + each.flag();
            for (const std::string& word : given->second) line += " " + text::shellWord(word);
        }
    }
    return line;
}

}  // namespace gfnprof::config
