#include "trace/events.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "trace/layouts.h"

namespace gfnprof::trace {
namespace {

constinit const RawEvent kNoEvent;
constexpr std::string_view kEventsKey = "traceEvents";

EventLayouts::Field fieldOf(std::string_view key) {
    if (key == "ph") return &RawEvent::phase;
    if (key == "cat") return &RawEvent::category;
    if (key == "name") return &RawEvent::name;
    if (key == "pid") return &RawEvent::pid;
    if (key == "tid") return &RawEvent::tid;
    if (key == "ts") return &RawEvent::start;
    return key == "dur" ? &RawEvent::duration : nullptr;
}

EventLayouts::Field argumentOf(std::string_view key) {
    if (key == "External id" || key == "external id") return &RawEvent::externalId;
    if (key == "correlation") return &RawEvent::correlation;
    if (key == "Sequence number") return &RawEvent::sequence;
    if (key == "Fwd thread id") return &RawEvent::forwardThread;
    if (key == "Input Dims" || key == "Input dims") return &RawEvent::shapes;
    if (key == "Concrete Inputs") return &RawEvent::values;
    if (key == "Call stack") return &RawEvent::stack;
    if (key == "Module Hierarchy") return &RawEvent::module;
    if (key == "Bytes") return &RawEvent::bytes;
    if (key == "Total Allocated") return &RawEvent::totalBytes;
    if (key == "Device Type") return &RawEvent::deviceType;
    if (key == "Device Id") return &RawEvent::deviceId;
    if (key == "Input type") return &RawEvent::types;
    if (key == "blocks per SM") return &RawEvent::blocksPerSm;
    if (key == "est. achieved occupancy %") return &RawEvent::occupancy;
    if (key == "Process Group Name") return &RawEvent::processGroup;
    return key == "name" || key == "labels" ? &RawEvent::label : nullptr;
}

/// Also lists the event's values, or none if other events with the same text between them may mean something else.
bool scanEvent(Scanner& scanner, RawEvent& event, std::vector<EventLayouts::Value>& values) {
    event = kNoEvent;
    values.clear();
    bool hasOddArguments = false;
    std::string_view ignored;
    const auto into = [&](EventLayouts::Field field) {
        scanner.peek();
        const char* begin = scanner.position();
        const bool isRead = scanner.value(field != nullptr ? event.*field : ignored, kDepthOfArguments);
        values.push_back({{begin, scanner.position()}, field});
        return isRead;
    };
    const bool isRead = scanner.object([&](std::string_view key) {
        // A document that follows one that was cut off must not pass for a single event.
        if (key == kEventsKey) return false;
        if (key != "args") return into(fieldOf(key));
        if (scanner.peek() == '{') return scanner.object([&](std::string_view name) { return into(argumentOf(name)); });
        hasOddArguments = true;
        return into(nullptr);
    });
    if (hasOddArguments) values.clear();
    return isRead;
}

/// Whether the brace at `at` follows another event and opens one.
bool opensEvent(std::string_view text, std::size_t at) {
    const std::size_t before = text.find_last_not_of(" \t\r", at - 1);
    if (before == std::string_view::npos || (text[before] != ',' && text[before] != '\n' && text[before] != '}'))
        return false;
    const std::string_view start = text.substr(at + 1, 64);
    const std::string_view key = start.substr(std::min(start.size(), start.find_first_not_of(" \t\r\n\"")));
    constexpr std::array<std::string_view, 9> keys{"ph", "name", "cat", "pid", "tid", "ts", "dur", "args", "id"};
    return std::ranges::any_of(keys, [&](std::string_view known) {
        return key.starts_with(known) &&
               (key.substr(known.size()).starts_with("\":") || key.substr(known.size()).starts_with(':'));
    });
}

class EventReader {
public:
    EventReader(const ByteSource& source, const Limits& limits, DocumentSink& sink)
        : source_(&source), limits_(limits), sink_(&sink) {}

    void read() {
        while (text().size() < 4 && fill()) {
        }
        if (text().starts_with("\xFF\xFE") || text().starts_with("\xFE\xFF"))
            throw NotATrace("it is UTF-16; save it as UTF-8");
        skipByteOrderMark();
        if (next() == kEnd) throw NotATrace("it is empty");
        if (next() != '[' && next() != '{') throw NotATrace("it is not JSON, and so no Chrome trace");
        readDocument();
        while (findNextDocument()) readDocument();
        sink_->endDocument(header_);
    }

private:
    static constexpr int kEnd = -1;
    static constexpr std::size_t kPadding = 8;
    static constexpr std::size_t kLookAhead = 80;

    std::string_view text() const { return {buffer_.data() + begin_, end_ - begin_}; }

    void requireShort(std::size_t bytes) const {
        if (bytes <= limits_.eventBytes) return;
        const std::string cause = "it goes on for more than " + std::to_string(limits_.eventBytes / 1'000'000) +
                                  " MB without a new event, which is the limit";
        if (events_ == 0) throw NotATrace(cause);
        throw TraceError(cause);
    }

    /// Keeps what is unread, and adds at least as much again.
    bool fill() {
        const std::size_t kept = text().size();
        requireShort(kept);
        if (begin_ > 0) std::copy_n(buffer_.data() + begin_, kept, buffer_.data());
        begin_ = 0;
        end_ = kept;
        const std::size_t wanted = kept + std::max(kept, limits_.bufferBytes);
        if (buffer_.size() < wanted + kPadding) buffer_.resize(wanted + kPadding);
        for (std::size_t count = 1; end_ < wanted && count > 0; end_ += count)
            count = (*source_)(buffer_.data() + end_, wanted - end_);
        bytes_ += static_cast<std::int64_t>(end_ - kept);
        if (bytes_ > limits_.bytes)
            throw TraceError("it is larger than " + std::to_string(limits_.bytes / 1'000'000) + " MB, the limit");
        return end_ > kept;
    }

    /// The next byte that is not blank, which is left unread.
    int next() {
        for (std::size_t skipped = 0; begin_ < end_ || fill(); ++begin_, requireShort(++skipped)) {
            const char byte = buffer_[begin_];
            if (byte != ' ' && byte != '\n' && byte != '\t' && byte != '\r') return static_cast<unsigned char>(byte);
        }
        return kEnd;
    }

    /// On the first `length` bytes, or on as many as it takes. If `scan` succeeds, what it read is consumed.
    template <typename Scan>
    bool attempt(Leniency leniency, const Scan& scan, std::size_t length = std::string_view::npos) {
        const bool mayFill = length == std::string_view::npos;
        while (true) {
            const std::string_view part = text().substr(0, length);
            scanner_.reset(std::to_address(part.begin()), std::to_address(part.end()), leniency);
            if (scan()) break;
            if (!mayFill || !scanner_.ranOut() || !fill()) return false;
        }
        begin_ = static_cast<std::size_t>(scanner_.position() - buffer_.data());
        for (const Damage damage : scanner_.damage()) sink_->repairs().add(damage);
        return true;
    }

    /// The offset of the first match from `from` on, reading more as needed, or else the length of all that is left.
    template <typename Matches>
    std::size_t search(char lead, std::size_t from, const Matches& matches) {
        for (bool more = true;; more = fill()) {
            // A match is judged only with some text after it.
            const std::size_t limit =
                more ? text().size() - std::min<std::size_t>(text().size(), kLookAhead) : text().size();
            for (std::size_t at = from; (at = text().find(lead, at)) < limit; ++at) {
                if (matches(at)) return at;
            }
            if (!more) return text().size();
            from = std::max(from, limit);
        }
    }

    void skipByteOrderMark() {
        if (text().starts_with("\xEF\xBB\xBF")) begin_ += 3;
    }

    void readDocument() {
        const bool isObject = next() != '[';
        if (isObject) findEvents();
        if (next() != '[') throw NotATrace("its traceEvents are not an array");
        ++begin_;
        readArray();
        if (isObject) readLastMembers();
    }

    std::size_t nextEventsKey() {
        return search('t', 0, [&](std::size_t place) { return text().substr(place).starts_with(kEventsKey); });
    }

    /// Goes to the value of the key traceEvents.
    void findEvents() {
        const auto scanHeader = [&] {
            std::string_view key;
            std::string_view value;
            for (char lead = '{'; scanner_.take(lead) && scanner_.key(key); lead = ',') {
                if (key == kEventsKey) return true;
                if (key == "nodes") throw NotATrace("it is an execution trace, which holds a graph and no times");
                if (!scanner_.value(value, 1)) break;
                if (key == "format" && value.starts_with("gfnprof"))
                    throw NotATrace("it holds gfnprof's results, and is no trace");
                header_.take(key, value);
            }
            return false;
        };
        if (attempt(Leniency::None, scanHeader)) return;
        const std::size_t at = nextEventsKey();
        const std::size_t colon = text().find_first_not_of("\" \t\r\n", at + kEventsKey.size());
        if (colon == std::string_view::npos || text()[colon] != ':')
            throw NotATrace("it has no traceEvents, and so is no Chrome trace");
        const std::size_t length = colon + 2;
        if (attempt(Leniency::PairedQuotes, scanHeader, length) || attempt(Leniency::AnyQuotes, scanHeader, length))
            return;
        sink_->repairs().add(Damage::Syntax);
        begin_ += colon + 1;
    }

    /// The base time, the rank and the devices may follow the events.
    void readLastMembers() {
        const auto scanMember = [&] {
            std::string_view key;
            std::string_view value;
            if (!scanner_.take(',') || !scanner_.key(key) || !scanner_.value(value, 1)) return false;
            if (scanner_.peek() != ',' && scanner_.peek() != '}') return false;
            header_.take(key, value);
            return true;
        };
        while (next() == ',') {
            if (attempt(Leniency::None, scanMember)) continue;
            const std::size_t length = nextEventsKey();
            if (!attempt(Leniency::PairedQuotes, scanMember, length) &&
                !attempt(Leniency::AnyQuotes, scanMember, length))
                return;
        }
        if (next() == '}') ++begin_;
    }

    /// If there is one, this ends the present document. If not, all has been read, and with it gzip's checksum.
    bool findNextDocument() {
        if (next() == kEnd) return false;
        while (text().size() < kLookAhead && fill()) {
        }
        skipByteOrderMark();
        const std::size_t second = next() == '[' ? text().find_first_not_of(" \t\r\n", 1) : text().size();
        if (second >= text().size() || text()[second] != '{') {
            const std::size_t key = nextEventsKey();
            const bool hasKey = key < text().size();
            if (!hasKey || next() != '{') sink_->repairs().add(Damage::Syntax);
            if (!hasKey) return false;
            begin_ += std::min(text().find('{'), key);
        }
        sink_->endDocument(std::exchange(header_, {}));
        return true;
    }

    void readArray() {
        if (const int first = next(); first != '{' && first != ']' && first > ' ' && first != ',') {
            throw NotATrace(first == '[' ? "it is a memory timeline or another array of arrays, and holds no events"
                                         : "its array holds no events");
        }
        for (int commasDue = 0;;) {
            const int commas = skipBetweenEvents();
            if (next() == kEnd) break;
            if (commas != (next() == ']' ? 0 : commasDue)) sink_->repairs().add(Damage::Syntax);
            if (next() == ']') {
                ++begin_;
                return;
            }
            if (++events_ > limits_.events)
                throw TraceError("it has more than " + std::to_string(limits_.events) + " events, the limit");
            commasDue = readEvent() ? 1 : 0;
            if (commasDue == 0 && !skipEvent()) break;
        }
        sink_->repairs().add(Damage::CutOff);
        begin_ = end_;
    }

    /// Returns the number of commas.
    int skipBetweenEvents() {
        int commas = 0;
        int strays = 0;
        for (int byte = 0; (byte = next()) == ',' || (byte != kEnd && (byte < ' ' || byte >= 0x7F)); ++begin_) {
            if (byte != ',' && strays == 0) sink_->repairs().add(byte > 0x7F ? Damage::NotUtf8 : Damage::ControlByte);
            ++(byte == ',' ? commas : strays);
            requireShort(static_cast<std::size_t>(commas) + static_cast<std::size_t>(strays));
        }
        return commas;
    }

    std::size_t nextEvent() {
        return search('{', 1, [&](std::size_t at) { return opensEvent(text(), at); });
    }

    bool readEvent() {
        // A damaged event could seem to end early, so what follows it must fit too.
        const auto endsWell = [&] {
            const char after = scanner_.peek();
            return after == ',' || after == ']' || after == '{' || after == '\0';
        };
        if (attempt(Leniency::None, [&] { return layouts_.read(scanner_) && endsWell(); }, text().size())) {
            sink_->add(layouts_.event());
            return true;
        }
        const auto scanAndLearn = [&] {
            const char* begin = scanner_.position();
            if (!scanEvent(scanner_, event_, values_)) return false;
            if (scanner_.damage().empty() && !values_.empty()) layouts_.learn({begin, scanner_.position()}, values_);
            return endsWell();
        };
        const auto scan = [&] { return scanEvent(scanner_, event_, values_) && endsWell(); };
        if (!attempt(Leniency::None, scanAndLearn)) {
            const std::size_t length = nextEvent();
            if (!attempt(Leniency::PairedQuotes, scan, length) && !attempt(Leniency::AnyQuotes, scan, length))
                return false;
        }
        sink_->add(event_);
        return true;
    }

    /// Goes to the next event, or to the end of the array. False if the file ends first.
    bool skipEvent() {
        std::size_t length = nextEvent();
        if (length == text().size()) {
            length = search(']', 1, [&](std::size_t at) {
                const std::size_t before = text().find_last_not_of(" \t\r\n,", at - 1);
                return before != std::string_view::npos && text()[before] == '}';
            });
            if (length == text().size()) return false;
        }
        sink_->repairs().add(Damage::Unreadable);
        begin_ += length;
        return true;
    }

    const ByteSource* source_;
    Limits limits_;
    DocumentSink* sink_;
    Header header_;
    std::vector<char> buffer_ = std::vector<char>(kPadding);
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
    std::int64_t bytes_ = 0;
    std::int64_t events_ = 0;
    Scanner scanner_;
    EventLayouts layouts_;
    std::vector<EventLayouts::Value> values_;
    RawEvent event_;
};

}  // namespace

void readEvents(const ByteSource& source, const Limits& limits, DocumentSink& sink) {
    EventReader(source, limits, sink).read();
}

}  // namespace gfnprof::trace
