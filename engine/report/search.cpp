#include "report/search.h"

#include <algorithm>
#include <chrono>

#include "base/text.h"
#include "config/options.h"
#include "config/same_case.h"
#include "config/script.h"
#include "report/labels.h"
#include "report/sweep_names.h"

namespace gfnprof {
namespace {

/// Is the same however the flag and its number are written, as for --lr=1e-3 and lr=0.001.
std::string pairOf(std::string key, const std::string& value) {
    key.erase(0, key.find_first_not_of('-'));
    const std::optional<double> number = text::parseReal(value);
    std::string pair = text::lower(key + "=" + (number ? text::exact(*number) : value));
    std::ranges::replace_if(pair, [](char letter) { return letter == '-' || letter == ' '; }, '_');
    return pair;
}

std::string daysAgo(int days) {
    const auto then = std::chrono::system_clock::now() - std::chrono::days(days);
    return text::split(text::localTime(std::chrono::system_clock::to_time_t(then)), ' ').front();
}

}  // namespace

SearchWords::SearchWords(const Run& run) {
    const std::string started = localTime(run.started);
    std::vector<std::string> texts{run.id,
                                   run.notes.name,
                                   run.notes.note,
                                   run.notes.sweepName,
                                   run.stateText(),
                                   run.reason,
                                   fullLabel(run),
                                   run.origin,
                                   run.settings.textOr(opt::sweep),
                                   started.substr(0, 7),
                                   started.substr(0, 16),
                                   tagsAndOptions(run)};
    const auto addPair = [&](const std::string& key, const std::string& value) { words_ += pairOf(key, value) + ' '; };
    for (const auto& [key, value] : run.config) {
        if (std::holds_alternative<std::string>(value)) texts.push_back(toText(value));
        if (const auto name = config::parameterName(key)) addPair(*name, toText(value));
    }
    for (const Values* values : {&run.settings, &run.machine, &run.config}) {
        for (const auto& [key, value] : *values) addPair(key, toText(value));
    }
    for (const config::Option& option : config::options()) {
        if (option.role != config::Role::Config || run.config.has(option.key)) continue;
        if (const std::string usual = config::effectiveText(run.config, option.key); usual != "unset")
            addPair(option.key, usual);
    }
    addPair("status", run.stateText());
    for (const std::string& tag : run.notes.tags) addPair("tag", tag);

    std::string all = text::lower(text::join(texts, " "));
    std::ranges::replace_if(all, [](char letter) { return letter == '\n' || letter == '\t'; }, ' ');
    words_ += all + ' ';
    // A word also counts without the punctuation around it.
    std::ranges::replace_if(
        all, [](char letter) { return std::string_view("#,;:.!?()'\"").find(letter) != std::string_view::npos; }, ' ');
    words_ += all + ' ';
}

std::vector<bool> search(std::span<const SearchWords* const> runs, const std::string& query) {
    std::vector<bool> matches(runs.size(), true);
    for (std::string word : text::split(text::lower(query), ' ')) {
        if (word.empty()) continue;
        const auto isWhole = [&] {
            return std::ranges::any_of(runs, [&](const SearchWords* run) { return run->hasWord(word); });
        };
        if ((word == "today" || word == "yesterday") && !isWhole()) word = daysAgo(word == "today" ? 0 : 1);
        const std::size_t equals = word.find('=');
        const bool isPair = equals != std::string::npos && equals + 1 < word.size();
        const std::string pair = isPair ? pairOf(word.substr(0, equals), word.substr(equals + 1)) : word;
        const bool mustBeWhole = isPair || isWhole();
        for (std::size_t index = 0; index < runs.size(); ++index) {
            const SearchWords& run = *runs[index];
            matches[index] =
                matches[index] && (mustBeWhole ? run.hasWord(word) || run.hasWord(pair) : run.hasPart(word));
        }
    }
    return matches;
}

}  // namespace gfnprof
