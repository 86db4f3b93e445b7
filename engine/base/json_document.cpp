#include "base/json_document.h"

#include <fcntl.h>

#include <algorithm>
#include <istream>
#include <optional>
#include <utility>

#include "base/files.h"
#include "base/system.h"
#include "base/text.h"
#include "base/utf8.h"

namespace gfnprof::json {
namespace {

/// Copying a value recurses.
constexpr std::size_t kMaxDepth = 100;
constexpr std::ptrdiff_t kFewObjects = 100;
constexpr std::size_t kStartBytes = 65536;

std::string atLineOf(std::string_view text, std::size_t position, const std::string& cause) {
    return "line " + std::to_string(std::ranges::count(text.substr(0, position), '\n') + 1) + ": " + cause;
}

/// Follows the library's parser through a text. It keeps the limits, and knows where the parser is.
class Cursor : private std::streambuf {
public:
    using Observer = std::function<void(const Cursor&, const Json& value)>;

    explicit Cursor(std::string_view text) : text_(text) {
        char* start = const_cast<char*>(std::to_address(text.begin()));
        setg(start, start, start + text.size());
    }

    /// An observer is shown each key, and each value as it begins, and then no value is kept.
    Json parse(const Observer& observer = {}) && {
        std::istream stream(this);
        try {
            return Json::parse(stream, [&](int /*depth*/, Json::parse_event_t event, Json& value) {
                return follow(event, value, observer);
            });
        } catch (const Json::exception& error) {
            const std::string_view message = error.what();
            const std::string cause(message.substr(message.find("] ") + 2, 200));
            if (cause.find("UTF-8") != std::string::npos) refuse("it is not UTF-8 or UTF-16; save it as one of those");
            if (cause.starts_with("parse error at line")) throw FormatError("it is not valid JSON: " + cause);
            refuse(cause);
        }
    }

    /// The parser may have read one byte too many.
    std::size_t position() const { return static_cast<std::size_t>(gptr() - eback()) - 1; }
    std::size_t depth() const { return open_.size(); }
    std::string path() const {
        std::string path;
        for (const Container& container : open_)
            path += container.keys.empty() ? "[" + std::to_string(container.size - 1) + "]"
                                           : (path.empty() ? "" : ".") + container.keys.back().first;
        return text::lower(path);
    }

private:
    struct Container {
        std::size_t size = 0;
        IndexedMap<std::string, bool> keys;
    };

    /// Says whether the parser is to keep what it has read.
    bool follow(Json::parse_event_t event, const Json& value, const Observer& observer) {
        using Kind = Json::parse_event_t;
        if (event == Kind::key) {
            const auto& name = value.get_ref<const std::string&>();
            if (!open_.back().keys.emplace(name, true).second) refuse("'" + name + "' is given twice");
            if (observer) observer(*this, Json());
            return true;
        }
        if (event == Kind::object_end || event == Kind::array_end) {
            open_.pop_back();
            return !observer;
        }
        if (!open_.empty()) ++open_.back().size;
        if (observer) observer(*this, value);
        if (event != Kind::object_start && event != Kind::array_start) return !observer;
        if (open_.size() == kMaxDepth) refuse("it is nested more than 100 levels deep, which is the limit");
        open_.emplace_back().keys.reserve(event == Kind::object_start ? 8 : 0);
        return true;
    }

    [[noreturn]] void refuse(const std::string& cause) const { throw FormatError(atLineOf(text_, position(), cause)); }

    std::string_view text_;
    std::vector<Container> open_;
};

/// Finds the value at a path, or if that is absent, the nearest one that would hold it.
std::size_t positionOf(std::string_view text, const std::string& path) {
    const std::string wanted = text::lower(path) + ".";
    std::size_t position = 0;
    Cursor(text).parse([&](const Cursor& cursor, const Json& /*value*/) {
        const std::string here = cursor.path();
        if (wanted.starts_with(here + ".") || wanted.starts_with(here + "[")) position = cursor.position();
    });
    return position;
}

/// Gives the text with each bare NaN or Infinity in quotes, or nothing if it has none.
std::optional<std::string> withWordsQuoted(std::string_view text) {
    if (text.find("NaN") == std::string_view::npos && text.find("Infinity") == std::string_view::npos) return {};
    std::string quoted;
    bool isInString = false;
    for (std::size_t at = 0, length = 0; at < text.size(); at += length) {
        const std::string_view rest = text.substr(at);
        const auto* const word =
            std::ranges::find_if(kNonFiniteWords, [&](std::string_view known) { return rest.starts_with(known); });
        const std::string_view quote = !isInString && word != kNonFiniteWords.end() ? "\"" : "";
        length = quote.empty() ? 1 + static_cast<std::size_t>(isInString && rest.front() == '\\') : word->size();
        isInString = isInString != (rest.front() == '"');
        quoted.append(quote).append(rest.substr(0, length)).append(quote);
    }
    return quoted.size() > text.size() ? std::optional(std::move(quoted)) : std::nullopt;
}

std::string readWithin(const std::filesystem::path& path, std::size_t maxBytes) {
    const File file(path, O_RDONLY);
    std::error_code unknown;
    const std::uintmax_t size = std::filesystem::file_size(path, unknown);
    if (unknown || size <= maxBytes) {
        std::string bytes = file.read(kStartBytes);
        // No encoding of JSON has these, so the rest need not be read.
        if (bytes.find(std::string(8, '\0')) != std::string::npos) return bytes;
        bytes += file.read(maxBytes);
        if (bytes.size() <= maxBytes) return bytes;
    }
    throw FormatError("it is larger than " + text::bytes(static_cast<double>(maxBytes)) + ", which is the limit");
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): the text that is parsed again has no such words left
Json parse(std::string_view text) {
    if (text.empty()) throw FormatError("it is empty");
    // The parser would take it for the end.
    if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos)
        throw FormatError(atLineOf(
            text, zero, "it has a zero byte, so it is damaged, is not text, or is UTF-16 without a byte-order mark"));
    if (const std::optional<std::string> quoted = withWordsQuoted(text)) return parse(*quoted);
    if (text.size() <= kStartBytes) return Cursor(text).parse();
    // A parser that runs out of memory ends the process, since taking its values down needs more.
    const auto need = (48 * std::ranges::count(text, ',')) + (160 * std::ranges::count(text, ':'));
    if (static_cast<double>(need) > availableMemory()) throw FormatError("there is not enough memory for it");
    // With a callback, the parser's time grows with the square of the objects that it keeps in an array.
    if (std::ranges::count(text, '{') <= kFewObjects) return Cursor(text).parse();
    Cursor(text).parse([](const Cursor& /*cursor*/, const Json& /*value*/) {});
    return Json::parse(text);
}

void visit(std::string bytes, const Visitor& visitor) {
    std::string text = utf8::fromFile(std::move(bytes));
    if (std::optional<std::string> quoted = withWordsQuoted(text)) text = std::move(*quoted);
    const Json document = parse(text);
    try {
        visitor(Reader(document, ""));
    } catch (const FormatError& error) {
        if (error.path().empty()) throw;
        throw FormatError(atLineOf(text, positionOf(text, error.path()), error.what()));
    }
}

void visitFile(const std::filesystem::path& path, const Visitor& visitor, std::size_t maxBytes) {
    try {
        json::visit(readWithin(path, maxBytes), visitor);
    } catch (const FileError&) {
        throw;
    } catch (const std::runtime_error& error) {
        throw FileError("Cannot open " + path.string() + ": " + error.what());
    } catch (const std::bad_alloc&) {
        throw FileError("Cannot open " + path.string() + ": there is not enough memory for it");
    }
}

Json leadingMembers(const std::filesystem::path& path) {
    const std::string start = utf8::fromFile(File(path, O_RDONLY).read(kStartBytes), false);
    Json members = Json::object();
    try {
        Cursor(start).parse([&](const Cursor& cursor, const Json& value) {
            if (cursor.depth() == 1)
                members[cursor.path()] = value.is_string() ? text::lower(value.get<std::string>()) : "";
        });
    } catch (const FormatError&) {  // NOLINT(bugprone-empty-catch): the start of a file may end anywhere
    }
    return members;
}

}  // namespace gfnprof::json
