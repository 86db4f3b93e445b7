#include "base/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include <boost/algorithm/string.hpp>

namespace gfnprof::text {
namespace {

template <typename Number>
std::optional<Number> parseWhole(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    Number value{};
    const char* end = std::to_address(text.end());
    const auto result = std::from_chars(std::to_address(text.begin()), end, value);
    if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
    return value;
}

template <typename... Format>
std::string print(double value, Format... format) {
    std::array<char, 400> buffer{};
    return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, format...).ptr};
}

/// `value` over the largest power of 1000 that leaves it at least 1, followed by that power's name.
std::string scaled(double value, const std::vector<std::string>& names) {
    if (!std::isfinite(value)) return std::string(kMissing);
    std::size_t power = 0;
    for (; std::abs(value) >= 999.5 && power + 1 < names.size(); ++power) value /= 1000;
    return significant(value) + names[power];
}

/// Swapping two neighbours counts as one edit.
std::size_t editDistance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    std::vector<std::size_t> above;
    for (std::size_t i = 1; i <= a.size(); ++i) {
        const std::vector<std::size_t> twoAbove = std::exchange(above, row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1), above[j] + 1, row[j - 1] + 1});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = std::min(row[j], twoAbove[j - 2] + 1);
        }
    }
    return row.back();
}

}  // namespace

std::optional<std::int64_t> parseInteger(std::string_view text) {
    return parseWhole<std::int64_t>(text);
}

std::optional<double> parseReal(std::string_view text) {
    const auto value = parseWhole<double>(text);
    return value && std::isfinite(*value) ? value : std::nullopt;
}

std::string exact(double value) {
    return print(value);
}

std::string fixed(double value, int decimals) {
    return std::isfinite(value) ? print(value, std::chars_format::fixed, decimals) : std::string(kMissing);
}

std::string significant(double value) {
    if (!std::isfinite(value)) return std::string(kMissing);
    if (value == 0) return "0";
    // Rounding first keeps 9.996 from becoming "10.00".
    std::string scientific = print(value, std::chars_format::scientific, 2);
    const auto exponent = static_cast<int>(parseInteger(scientific.substr(scientific.find('e') + 1)).value_or(0));
    if (exponent < -4 || exponent > 8) return scientific;
    if (exponent < 3) return fixed(value, 2 - exponent);
    return grouped(std::llround(parseReal(scientific).value_or(value)));
}

std::string ratio(double value) {
    return significant(value) + (std::isfinite(value) ? "×" : "");
}

std::string grouped(std::int64_t value) {
    std::string digits = std::to_string(value);
    const std::size_t first = value < 0 ? 1 : 0;
    for (std::size_t end = digits.size(); end > first + 3; end -= 3) digits.insert(end - 3, ",");
    return digits;
}

std::string counted(std::int64_t count, std::string_view noun) {
    return grouped(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string span(std::int64_t first, std::int64_t count) {
    return std::to_string(first) + (count == 1 ? "" : "–" + std::to_string(first + count - 1));
}

std::string meanCount(double value) {
    return (value >= 100 || value == std::floor(value)) && std::abs(value) < 1e15 ? grouped(std::llround(value))
                                                                                  : significant(value);
}

std::string metric(double value) {
    return scaled(value, {"", "k", "M", "G", "T"});
}

std::string bytes(double count) {
    return scaled(count, {" B", " kB", " MB", " GB", " TB", " PB"});
}

std::string localTime(std::time_t time) {
    std::tm parts{};
    std::array<char, 32> letters{};
    if (::localtime_r(&time, &parts) == nullptr) return {};
    return {letters.data(), std::strftime(letters.data(), letters.size(), "%F %T", &parts)};
}

std::string duration(double seconds) {
    if (seconds >= 3600) return significant(seconds / 3600) + " h";
    if (seconds >= 100) return significant(seconds / 60) + " min";
    return scaled(seconds * 1e6, {" µs", " ms", " s"});
}

std::string shellWord(std::string_view word) {
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/=@%";
    if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) return std::string(word);
    return "'" + replaced(word, "'", "'\\''") + "'";
}

std::optional<std::vector<std::string>> shellWords(std::string_view line) {
    std::vector<std::string> words;
    bool isInWord = false;
    char quote = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char letter = line[at];
        const bool isBlank = quote == 0 && std::string_view(" \t\r\n").find(letter) != std::string_view::npos;
        if (!std::exchange(isInWord, !isBlank) && !isBlank) words.emplace_back();
        if (isBlank) continue;
        const bool escapes =
            letter == '\\' && at + 1 < line.size() &&
            (quote == 0 || (quote == '"' && std::string_view("\"\\$`").find(line[at + 1]) != std::string_view::npos));
        if (escapes) {
            words.back() += line[++at];
        } else if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
            quote = quote == 0 ? letter : '\0';
        } else {
            words.back() += letter;
        }
    }
    return quote == 0 ? std::optional(words) : std::nullopt;
}

std::string shellLine(std::vector<std::string> words) {
    std::ranges::transform(words, words.begin(), shellWord);
    return join(words, " ");
}

std::string lower(std::string_view text) {
    return boost::algorithm::to_lower_copy(std::string(text), std::locale::classic());
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    return boost::algorithm::join(parts, separator);
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
    return boost::algorithm::replace_all_copy(std::string(text), from, to);
}

std::string sentences(std::vector<std::string> parts) {
    std::erase(parts, "");
    return join(parts, " ");
}

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> parts;
    return boost::algorithm::split(parts, text, [separator](char letter) { return letter == separator; });
}

std::optional<std::string> closest(std::string_view word, const std::vector<std::string>& candidates) {
    std::optional<std::string> best;
    std::size_t bestDistance = (word.size() / 3) + 2;
    for (const std::string& candidate : candidates) {
        if (word.size() >= candidate.size() + bestDistance) continue;
        const std::size_t distance = editDistance(lower(word), lower(candidate));
        if (distance < bestDistance && distance < word.size()) {
            best = candidate;
            bestDistance = distance;
        }
    }
    return best;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& candidates) {
    const auto guess = closest(word, candidates);
    return guess ? " Did you mean '" + *guess + "'?" : "";
}

}  // namespace gfnprof::text
