#include "config/script.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/text.h"
#include "config/options.h"

namespace gfnprof::config {
namespace {

constexpr std::string_view kParameterPrefix = "param_";

struct Parameter {
    std::string name;
    std::vector<Value> values;
};

[[noreturn]] void refuse(std::string_view key, const std::string& word, const std::string& cause) {
    throw UsageError(option(key).flag() + ": '" + word.substr(0, 200) + "' is not allowed. " + cause);
}

/// A number stays text unless it would be written the same again.
Value valueOf(const std::string& word) {
    const auto whole = text::parseInteger(word);
    constexpr std::int64_t kLimit = 1'000'000'000'000'000;
    if (whole && toText(*whole) == word && *whole < kLimit && *whole > -kLimit) return *whole;
    if (const auto real = text::parseReal(word); !whole && real && toText(*real) == word) return *real;
    return word;
}

Parameter parseParameter(const std::string& word) {
    const std::string name = word.substr(0, word.find('='));
    if (name.empty() || name == word || name.find_first_of("{} \t") != std::string::npos)
        refuse(opt::param, word, "Write it as NAME=A,B,C, with {NAME} among the script's arguments.");
    Parameter parameter{name};
    std::set<std::string> seen;
    for (const std::string& value : text::split(word.substr(name.size() + 1), ',')) {
        if (value.empty()) refuse(opt::param, word, "One of its values is empty.");
        if (seen.insert(value).second) parameter.values.push_back(valueOf(value));
    }
    if (parameter.values.empty()) refuse(opt::param, word, "It has no value.");
    return parameter;
}

/// The file is one word, and `-m MODULE` two.
std::ptrdiff_t programLength(const std::vector<std::string>& words) {
    return std::min<std::ptrdiff_t>(std::ssize(words), !words.empty() && words.front() == "-m" ? 2 : 1);
}

void requireScriptLine(const std::string& line) {
    const auto words = text::shellWords(line);
    if (!words) refuse(opt::script, line, "A quote in it is not closed.");
    if (words->empty() || words->front().empty() || *words == std::vector<std::string>{"-m"})
        refuse(opt::script, line, "It names no file and no module.");
    const std::string program = std::filesystem::path(words->front()).filename();
    const bool isPython =
        program.starts_with("python") && program.find_first_not_of("0123456789.", 6) == std::string::npos;
    if (isPython || (words->front().starts_with('-') && words->front() != "-m"))
        refuse(opt::script, line, "Begin with the file, or with -m MODULE. --python chooses the Python.");
}

std::string nameOf(const std::vector<std::string>& words) {
    const std::filesystem::path program = words[programLength(words) - 1];
    return program.is_absolute() ? program.filename() : program;
}

std::vector<Case> withEachValue(const std::vector<Case>& cases, const Parameter& parameter) {
    std::vector<Case> expanded;
    bool isUsed = false;
    for (const Case& toRun : cases) {
        if (toRun.config[opt::script].find("{" + parameter.name + "}") == std::string::npos) {
            expanded.push_back(toRun);
            continue;
        }
        isUsed = true;
        requireFewEnough(expanded.size() + parameter.values.size());
        for (const Value& value : parameter.values)
            expanded.emplace_back(toRun).config.set(std::string(kParameterPrefix) + parameter.name, value);
    }
    if (!isUsed) throw UsageError("--param: no script has {" + parameter.name + "} among its arguments.");
    return expanded;
}

}  // namespace

void requireScriptWord(std::string_view key, const std::string& word) {
    if (key == opt::script) requireScriptLine(word);
    if (key == opt::param) parseParameter(word);
    if ((key == opt::against || key == opt::revision) && word.starts_with('-'))
        refuse(key, word, "A revision does not begin with a dash.");
    const std::vector<std::string> parts = text::split(word, ':');
    if (key == opt::iterationEnd && (parts.size() != 2 || parts.front().empty() || parts.back().empty()))
        refuse(key, word, "Write it as MODULE:FUNCTION, such as train:update or agent:Agent.update.");
}

std::vector<Case> expandScripts(std::vector<Case> cases, const std::vector<Value>& params,
                                const std::vector<Value>& against) {
    std::set<std::string> names;
    for (const Value& word : params) {
        const Parameter parameter = parseParameter(toText(word));
        if (!names.insert(parameter.name).second) throw UsageError("--param: " + parameter.name + " is given twice.");
        cases = withEachValue(cases, parameter);
    }
    std::vector<Case> expanded;
    for (Case& toRun : cases) {
        toRun.config.set(opt::launched, true);
        toRun.config.set(opt::name, nameOf(scriptWords(toRun.config)));
        if (!against.empty() && toRun.config.has(opt::revision))
            throw UsageError("--against compares a revision with the working tree, so it has no use with --revision.");
        if (!against.empty()) expanded.emplace_back(toRun).config.set(opt::revision, against.front());
        expanded.push_back(std::move(toRun));
    }
    return expanded;
}

std::optional<std::string> parameterName(std::string_view key) {
    return key.starts_with(kParameterPrefix) ? std::optional<std::string>(key.substr(kParameterPrefix.size()))
                                             : std::nullopt;
}

std::vector<std::string> scriptWords(const Values& config) {
    std::vector<std::string> words = text::shellWords(config.textOr(opt::script)).value_or(std::vector<std::string>());
    for (std::string& word : words) {
        // From the right, so that braces in a value stay as they are.
        for (std::size_t open = word.size(); open > 0 && (open = word.rfind('{', open - 1)) != std::string::npos;) {
            const std::size_t close = word.find('}', open);
            if (close == std::string::npos) continue;
            if (const Value* value =
                    config.find(std::string(kParameterPrefix) + word.substr(open + 1, close - open - 1)))
                word.replace(open, close - open + 1, toText(*value));
        }
    }
    return words;
}

std::pair<std::string, std::string> splitScript(const std::string& line) {
    const auto words = text::shellWords(line).value_or(std::vector<std::string>());
    const std::vector program(words.begin(), words.begin() + programLength(words));
    // The user's own quoting is kept where the line begins in the plain way.
    const std::string head = text::shellLine(program) + " ";
    return {text::join(program, " "), line.starts_with(head)
                                          ? line.substr(head.size())
                                          : text::shellLine({words.begin() + programLength(words), words.end()})};
}

std::string scriptArguments(const Values& config) {
    const auto words = text::shellWords(config.textOr(opt::script)).value_or(std::vector<std::string>());
    return text::join({words.begin() + programLength(words), words.end()}, " ");
}

}  // namespace gfnprof::config
