#include "base/json_document.h"

#include <fcntl.h>

#include <algorithm>
#include <istream>
#include <ranges>
#include <utility>

#include "base/files.h"
#include "base/text.h"
#include "base/utf8.h"

namespace gfnprof::json {
namespace {

/// Copying a value recurses, and finding a key is a linear search.
constexpr std::size_t kMaxDepth = 100;
constexpr std::size_t kMaxKeys = 10'000;
constexpr std::size_t kGlimpseBytes = 65536;

std::string atLineOf(std::string_view text, std::size_t position, const std::string& cause) {
    return "line " + std::to_string(std::ranges::count(text.substr(0, position), '\n') + 1) + ": " + cause;
}

/// Builds a document within the limits, and knows where in the text and in the document it is.
class Builder : public nlohmann::json_sax<Json>, private std::streambuf {
public:
    using Observer = std::function<void(const Builder&)>;

    explicit Builder(std::string_view text, Observer afterValue = {})
        : text_(text), afterValue_(std::move(afterValue)) {
        char* start = const_cast<char*>(std::to_address(text.begin()));
        setg(start, start, start + text.size());
    }

    Json build() && {
        std::istream stream(this);
        try {
            Json::sax_parse(stream, static_cast<nlohmann::json_sax<Json>*>(this));
        } catch (const std::bad_alloc&) {
            // A container's destructor would itself allocate.
            for (Json* container : open_ | std::views::reverse) container->clear();
            throw;
        }
        return std::move(root_);
    }

    /// The parser may have read one byte too many.
    std::size_t position() const { return static_cast<std::size_t>(gptr() - eback()) - 1; }

    std::string path() const {
        std::string path;
        for (const Json* container : open_) {
            if (container->is_array()) path += "[" + std::to_string(container->size() - 1) + "]";
            if (container->is_object()) path += (path.empty() ? "" : ".") + std::prev(container->end()).key();
        }
        return path;
    }

    bool null() override { return add(nullptr); }
    bool boolean(bool value) override { return add(value); }
    bool number_integer(number_integer_t value) override { return add(value); }
    bool number_unsigned(number_unsigned_t value) override { return add(value); }
    bool number_float(number_float_t value, const string_t& / text * /) override { return add(value); }
    bool string(string_t& value) override { return add(std::move(value)); }
    bool binary(binary_t& /*value*/) override { return false; }
    bool start_object(std::size_t /*size*/) override { return add(Json::object()); }
    bool start_array(std::size_t /*size*/) override { return add(Json::array()); }
    bool end_object() override { return close(); }
    bool end_array() override { return close(); }

    bool key(string_t& name) override {
        auto& members = open_.back()->get_ref<Json::object_t&>();
        if (open_.back()->contains(name)) refuse("'" + name + "' is given twice");
        if (members.size() == kMaxKeys) refuse("an object has more than 10,000 keys, which is the limit");
        // Growing would copy the members, since their keys are constant.
        if (members.size() == members.capacity()) {
            Json::object_t larger;
            larger.reserve((2 * members.size()) + 8);
            for (auto& [known, value] : members) larger.emplace_back(known, std::move(value));
            members.swap(larger);
        }
        members.emplace_back(std::move(name), nullptr);
        return true;
    }

    bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const Json::exception& error) override {
        const std::string_view message = error.what();
        const std::string cause(message.substr(message.find("] ") + 2, 200));
        if (cause.find("UTF-8") != std::string::npos) refuse("it is not UTF-8 or UTF-16; save it as one of those");
        if (cause.starts_with("parse error at line")) throw FormatError("it is not valid JSON: " + cause);
        refuse(cause);
    }

private:
    [[noreturn]] void refuse(const std::string& cause) const { throw FormatError(atLineOf(text_, position(), cause)); }

    bool add(Json value) {
        Json* place = &root_;
        if (!open_.empty()) place = open_.back()->is_array() ? &open_.back()->emplace_back() : &open_.back()->back();
        *place = std::move(value);
        if (afterValue_) afterValue_(*this);
        if (place->is_structured()) open_.push_back(place);
        if (open_.size() > kMaxDepth) refuse("it is nested more than 100 levels deep, which is the limit");
        return true;
    }

    bool close() {
        open_.pop_back();
        return true;
    }

    std::string_view text_;
    Observer afterValue_;
    Json root_;
    std::vector<Json*> open_;
};

/// Of the value, or if that is absent, of the nearest one that would hold it.
std::size_t positionOf(std::string_view text, const std::string& path) {
    const std::string wanted = text::lower(path) + ".";
    std::size_t position = 0;
    Builder(text, [&](const Builder& builder) {
        const std::string here = text::lower(builder.path());
        if (wanted.starts_with(here + ".") || wanted.starts_with(here + "[")) position = builder.position();
    }).build();
    return position;
}

std::string readWithin(const std::filesystem::path& path, std::size_t maxBytes) {
    const File file(path, O_RDONLY);
    std::error_code unknown;
    const std::uintmax_t size = std::filesystem::file_size(path, unknown);
    if (unknown || size <= maxBytes) {
        std::string bytes = file.read(kGlimpseBytes);
        // No encoding of JSON has these, so the rest need not be read.
        if (bytes.find(std::string(8, '\0')) != std::string::npos) return bytes;
        bytes += file.read(maxBytes);
        if (bytes.size() <= maxBytes) return bytes;
    }
    throw FormatError("it is larger than " + text::bytes(static_cast<double>(maxBytes)) + ", which is the limit");
}

}  // namespace

Json parse(std::string_view text) {
    if (text.empty()) throw FormatError("it is empty");
    // The parser would take it for the end.
    if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos)
        throw FormatError(atLineOf(
            text, zero, "it has a zero byte, so it is damaged, is not text, or is UTF-16 without a byte-order mark"));
    return Builder(text).build();
}

void visit(std::string bytes, const Visitor& visitor) {
    const std::string text = utf8::fromFile(std::move(bytes));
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

std::string glimpse(const std::filesystem::path& path) {
    std::string start = text::lower(File(path, O_RDONLY).read(kGlimpseBytes));
    std::erase_if(start, [](unsigned char byte) { return byte <= ' ' || byte > '~'; });
    return start;
}

}  // namespace gfnprof::json
