#pragma once

// Numbers and words as text. Nothing here depends on the C locale, which Qt takes from the environment.

#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gfnprof::text {

/// Stands for a number that does not exist.
inline constexpr std::string_view kMissing = "–";

std::optional<std::int64_t> parseInteger(std::string_view text);
/// Takes only finite numbers.
std::optional<double> parseReal(std::string_view text);

/// The shortest text that reads back as the same number.
std::string exact(double value);
std::string fixed(double value, int decimals);
/// Keeps three significant digits: 0.0123, 1.20, 123, 12,300.
std::string significant(double value);
/// "13.4×".
std::string ratio(double value);
/// Separates the thousands: 149,510.
std::string grouped(std::int64_t value);
/// "1 run", "1,200 runs".
std::string counted(std::int64_t count, std::string_view noun);
/// `count` numbers from `first` on: "30–39", or "30".
std::string span(std::int64_t first, std::int64_t count);
/// A mean of whole numbers: three significant digits, or as many as its whole part has if it is large or whole.
std::string meanCount(double value);
/// Adds a metric suffix: 128k.
std::string metric(double value);
/// Uses decimal units: 1.50 GB.
std::string bytes(double count);
/// Picks the unit that suits: 12.0 ms, 3.20 s, 5.00 min.
std::string duration(double seconds);
/// In the user's time zone: 2026-03-01 14:05:09.
std::string localTime(std::time_t time);

/// Quotes the word if a POSIX shell would not take it for one plain word.
std::string shellWord(std::string_view word);
/// Splits at blanks by a POSIX shell's rules for quotes and backslashes, and expands nothing. There is no result if a
/// quote is left open.
std::optional<std::vector<std::string>> shellWords(std::string_view line);
/// Is the reverse of that.
std::string shellLine(std::vector<std::string> words);
std::string lower(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string replaced(std::string_view text, std::string_view from, std::string_view to);
/// Joins the parts that are not empty, with spaces between them.
std::string sentences(std::vector<std::string> parts);
std::vector<std::string> split(std::string_view text, char separator);
/// The candidate that `word` is most likely a misspelling of, if one is close.
std::optional<std::string> closest(std::string_view word, const std::vector<std::string>& candidates);
/// " Did you mean 'x'?", or nothing.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace gfnprof::text
