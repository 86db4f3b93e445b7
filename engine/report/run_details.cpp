#include "report/run_details.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "config/options.h"
#include "config/same_case.h"
#include "record/sweep_file.h"
#include "report/sweep_names.h"

namespace gfnprof::report {
namespace {

constexpr std::size_t kMostValues = 8;

void addIfNew(std::vector<std::string>& values, const std::string& value) {
    if (std::ranges::count(values, value) == 0) values.push_back(value);
}

std::vector<std::string> linesOf(std::span<const Run* const> runs, Values Run::* part) {
    Values any;
    std::map<std::string, std::vector<std::string>> valuesByKey;
    for (const Run* run : runs) {
        for (const auto& [key, value] : run->*part) {
            any.set(key, value);
            if (valuesByKey[key].size() <= kMostValues) addIfNew(valuesByKey[key], toText(value));
        }
    }
    std::vector<std::string> lines;
    for (const std::string& key : config::orderedKeys(any)) {
        std::vector<std::string>& values = valuesByKey[key];
        if (values.size() > kMostValues) values.back() = "…";
        lines.push_back(key + " = " + text::join(values, ", "));
    }
    return lines;
}

std::vector<std::string> notesOf(std::span<const Run* const> runs) {
    std::vector<std::string> lines;
    const std::map<std::string, std::string> sweeps = sweepNames(runs);
    if (sweeps.size() == 1)
        lines.push_back("of " + sweeps.begin()->second +
                        (runs.front()->settings.has(opt::sweep) ? ", the sweep " + sweeps.begin()->first : ""));
    if (sweeps.size() > 1) lines.push_back("of " + text::counted(std::ssize(sweeps), "sweep"));
    for (const Run* run : runs) {
        for (const std::string& line :
             {run->notes.note, run->reason.empty() ? "" : run->stateText() + ": " + run->reason,
              run->origin.empty() ? "" : "opened from " + run->origin}) {
            if (!line.empty() && lines.size() < kMostValues) addIfNew(lines, line);
        }
    }
    return lines;
}

/// Has every value of the cases, without the options that all leave at their defaults. With a preset, those
/// are its values, and the options that it ties to others are left to it, since flags can only give a product.
config::Request requestForAll(const std::vector<const Run*>& cases, const config::Preset* preset = nullptr) {
    config::Words words;
    for (const Run* run : cases) {
        for (const auto& [key, values] : requestFor(*run).words()) {
            for (const std::string& value : values) addIfNew(words[key], value);
        }
    }
    const config::Request whole(words);
    config::Request request = whole;
    config::Request usual;
    if (request.isForScript()) usual.set(opt::script, words[std::string(opt::script)]);
    if (preset != nullptr) {
        for (config::Request* each : {&request, &usual}) each->set(opt::preset, {preset->choice.name});
        for (const config::Tie& tie : preset->ties) {
            for (const auto& entry : tie.values) request.unset(entry.first);
        }
    }
    for (const auto& entry : words) {
        const config::Option& option = config::option(entry.first);
        const bool isNeeded = option.key == opt::device || option.key == opt::script;
        if (!isNeeded && usual.valuesOf(option) == whole.valuesOf(option)) request.unset(option.key);
    }
    return request;
}

bool makesExactly(const config::Request& request, const std::set<std::string>& caseKeys) {
    const std::vector<config::Case> made = request.cases();
    const auto isWanted = [&](const config::Case& each) {
        return caseKeys.contains(config::caseIdentity(each.config).key());
    };
    return made.size() == caseKeys.size() && std::ranges::all_of(made, isWanted);
}

}  // namespace

std::string commandFor(std::span<const Run* const> runs) try {
    std::set<std::string> keys;
    std::vector<const Run*> cases;
    for (const Run* run : runs) {
        if (keys.insert(config::caseIdentity(run->config).key()).second) cases.push_back(run);
    }
    const auto isOfOtherSweep = [&](const Run* run) { return sweepKey(*run) != sweepKey(*runs.front()); };
    if (cases.empty() || std::ranges::any_of(runs, isOfOtherSweep)) return {};
    config::Request request = requestForAll(cases);
    if (cases.size() > 1 && !makesExactly(request, keys)) {
        request = requestForAll(cases, config::findPreset(runs.front()->settings.textOr(opt::preset)));
        if (!makesExactly(request, keys)) return {};
    }
    if (runs.size() > cases.size()) {
        const bool isAutomatic = config::repeatsAutomatically(runs.front()->settings);
        request.set(opt::repeats, {isAutomatic ? std::string(config::kAutomatic)
                                               : std::to_string((runs.size() + cases.size() - 1) / cases.size())});
    }
    return request.commandLine();
} catch (const config::UsageError&) {
    return {};  // Another program has made a run, or they differ in an option that takes one value.
}

std::vector<Section> detailsOf(std::span<const Run* const> runs) {
    const std::string command = commandFor(runs);
    std::vector<Section> sections{
        {runs.size() == 1 ? "Run " + runs.front()->id : text::counted(std::ssize(runs), "selected run"), notesOf(runs)},
        {"Command", command.empty() ? std::vector<std::string>() : std::vector{command}},
        {"Options", linesOf(runs, &Run::config)},
        {"Machine", linesOf(runs, &Run::machine)},
        {"Settings", linesOf(runs, &Run::settings)}};
    if (runs.size() == 1 && !runs.front()->output.empty())
        sections.push_back({"Last output", text::split(runs.front()->output, '\n')});
    std::erase_if(sections, [](const Section& section) { return section.lines.empty(); });
    return sections;
}

}  // namespace gfnprof::report
