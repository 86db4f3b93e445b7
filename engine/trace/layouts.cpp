#include "trace/layouts.h"

namespace gfnprof::trace {
namespace {

// These bound the memory and the comparisons for a file whose events are all different.
constexpr std::size_t kMostLinks = 4000;
constexpr std::size_t kMostSiblings = 12;
constexpr std::size_t kLongestLink = 200;

}  // namespace

std::size_t EventLayouts::linkAfter(std::size_t before, std::string_view text, Field field, bool endsEvent) {
    std::size_t last = 0;
    std::size_t siblings = 0;
    for (std::size_t link = links_[before].next; link != 0; link = links_[link].sibling, ++siblings) {
        if (links_[link].text == text) return link;
        last = link;
    }
    if (links_.size() == kMostLinks || siblings == kMostSiblings || text.size() > kLongestLink) return 0;
    (last == 0 ? links_[before].next : links_[last].sibling) = links_.size();
    links_.push_back({std::string(text), field, endsEvent});
    return links_.size() - 1;
}

void EventLayouts::learn(std::string_view event, const std::vector<Value>& values) {
    std::size_t link = 0;
    const char* from = std::to_address(event.begin());
    for (const Value& value : values) {
        link = linkAfter(link, {from, std::to_address(value.written.begin())}, value.field, false);
        if (link == 0) return;
        from = std::to_address(value.written.end());
    }
    linkAfter(link, {from, std::to_address(event.end())}, nullptr, true);
}

[[gnu::flatten]] bool EventLayouts::read(Scanner& scanner) {
    for (const Field field : filled_) event_.*field = {};
    filled_.clear();
    std::string_view ignored;
    for (std::size_t index = links_.front().next; index != 0;) {
        const Link& link = links_[index];
        if (!scanner.take(link.text)) {
            index = link.sibling;
            continue;
        }
        if (link.endsEvent) return true;
        if (link.field != nullptr) filled_.push_back(link.field);
        if (!scanner.value(link.field != nullptr ? event_.*link.field : ignored, kDepthOfArguments)) return false;
        index = link.next;
    }
    return false;
}

}  // namespace gfnprof::trace
