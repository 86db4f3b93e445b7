#include "app/doctor_report.h"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "base/system.h"
#include "base/text.h"
#include "record/json_parts.h"
#include "report/table_formats.h"

namespace gfnprof::app::doctor {
namespace {

std::string nameOf(Result result) {
    constexpr std::array kNames{"works", "absent", "fails"};
    return kNames.at(static_cast<std::size_t>(result));
}

/// Replaces `word` wherever no letter or digit adjoins it.
std::string withWordReplaced(std::string text, const std::string& word, const std::string& replacement) {
    const auto isLetter = [&](std::size_t place) {
        return place < text.size() && std::isalnum(static_cast<unsigned char>(text[place])) != 0;
    };
    for (std::size_t place = text.find(word); place != std::string::npos; place = text.find(word, place + 1)) {
        if ((place > 0 && isLetter(place - 1)) || isLetter(place + word.size())) continue;
        text.replace(place, word.size(), replacement);
        place += replacement.size() - 1;
    }
    return text;
}

/// The folders come first, since they hold the names.
std::vector<std::pair<std::string, std::string>> privateWords() {
    std::vector<std::pair<std::string, std::string>> words;
    const auto add = [&](const char* word, const char* replacement) {
        const std::string whole = word != nullptr ? word : "";
        const std::string trimmed = whole.substr(0, whole.find_last_not_of('/') + 1);
        if (!trimmed.empty()) words.emplace_back(trimmed, replacement);
    };
    const passwd* account = ::getpwuid(::getuid());
    for (const char* home : {std::getenv("HOME"), account != nullptr ? account->pw_dir : nullptr}) {
        if (home == nullptr) continue;
        std::error_code ignored;
        add(std::filesystem::canonical(home, ignored).c_str(), "~");
        add(home, "~");
    }
    add(hostName().c_str(), "<host>");
    for (const char* name :
         {std::getenv("USER"), std::getenv("LOGNAME"), account != nullptr ? account->pw_name : nullptr}) {
        if (name == nullptr || std::string_view(name) != "user") add(name, "<user>");
    }
    return words;
}

}  // namespace

Values publicFacts(const Values& machine) {
    Values facts;
    for (const auto& [key, value] : machine) {
        if (key != "host" && !key.starts_with("slurm_")) facts.set(key, value);
    }
    const std::string system = text::replaced(systemField("/etc/os-release", "PRETTY_NAME="), "\"", "");
    if (!system.empty()) facts.set("distribution", system);
    const std::string driver = systemField("/sys/module/nvidia/version", "");
    if (!driver.empty()) facts.set("nvidia_driver", driver);
    return facts;
}

Check withoutPrivateWords(Check check) {
    for (const auto& [word, replacement] : privateWords()) {
        if (check.kind == "python") check.subject = withWordReplaced(check.subject, word, replacement);
        check.detail = withWordReplaced(check.detail, word, replacement);
    }
    return check;
}

std::string toLine(const Check& check) {
    std::string result = check.result == Result::Fails ? "FAILS" : nameOf(check.result);
    result.resize(8, ' ');
    return result +
           report::printable(text::replaced(check.kind, "_", " ") + " " + check.subject + ", " + check.part + ": " +
                             check.detail) +
           "\n";
}

std::string toPlainText(const Values& facts, const std::vector<Check>& checks, bool isComplete) {
    std::string lines;
    for (const auto& [key, value] : facts) {
        std::string label = key;
        label.resize(std::max<std::size_t>(16, key.size() + 1), ' ');
        lines += label + report::printable(toText(value)) + "\n";
    }
    lines += "\n";
    for (const Check& check : checks) lines += toLine(check);
    const auto count = [&](Result result) { return text::grouped(std::ranges::count(checks, result, &Check::result)); };
    return lines + "\nWorking: " + count(Result::Works) + ". Absent: " + count(Result::Absent) +
           ". Failing: " + count(Result::Fails) + "." + (isComplete ? "" : " The other checks were interrupted.") +
           "\n";
}

std::string toJson(const Values& facts, const std::vector<Check>& checks, bool isComplete) {
    json::Json entries = json::Json::array();
    for (const Check& check : checks) {
        entries.push_back({{"kind", check.kind},
                           {"subject", check.subject},
                           {"part", check.part},
                           {"result", nameOf(check.result)},
                           {"detail", check.detail}});
    }
    return json::dump({{"format", "gfnprof-doctor"},
                       {"version", 1},
                       {"complete", isComplete},
                       {"machine", json::write(facts)},
                       {"checks", std::move(entries)}}) +
           "\n";
}

}  // namespace gfnprof::app::doctor
