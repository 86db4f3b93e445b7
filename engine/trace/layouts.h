#pragma once

#include <string>
#include <vector>

#include "trace/events.h"
#include "trace/scanner.h"

namespace gfnprof::trace {

/// A trace's events differ in their values, and hardly in the keys and punctuation between those. This learns the texts
/// between values from sound events, and then reads others by comparing them, which takes half the time of parsing.
class EventLayouts {
public:
    using Field = std::string_view RawEvent::*;

    /// A value as it is written, and where it goes. The field is null if it is of no use.
    struct Value {
        std::string_view written;
        Field field = nullptr;
    };

    /// `values` are all those in the event's text, in order.
    void learn(std::string_view event, const std::vector<Value>& values);
    /// Fails for an event of a layout that it has not met, and for any that is not sound.
    bool read(Scanner& scanner);
    /// The one that was read last.
    const RawEvent& event() const { return event_; }

private:
    /// The text up to a value, or up to the event's end. The texts of one event are a path from the first.
    struct Link {
        std::string text;
        Field field = nullptr;
        bool endsEvent = false;
        std::size_t next = 0;     ///< The first link that can follow, or 0.
        std::size_t sibling = 0;  ///< Another that can stand in its place, or 0.
    };

    /// Gives 0 if there is no room for it.
    std::size_t linkAfter(std::size_t before, std::string_view text, Field field, bool endsEvent);

    std::vector<Link> links_ = std::vector<Link>(1);
    RawEvent event_;
    std::vector<Field> filled_;  ///< An event has few of its fields, so only these are cleared for the next.
};

}  // namespace gfnprof::trace
