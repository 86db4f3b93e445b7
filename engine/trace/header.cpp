#include "trace/header.h"

#include <algorithm>

#include "trace/scanner.h"

namespace gfnprof::trace {
namespace {

using Members = std::map<std::string, std::string, std::less<>>;

/// Gives an object, or those of an array, as far as they can be read.
std::vector<Members> objectsIn(std::string_view value) {
    const std::string padded = std::string(value) + std::string(8, ' ');
    Scanner scanner;
    scanner.reset(padded.data(), padded.data() + value.size(), Leniency::PairedQuotes);
    scanner.take('[');
    std::vector<Members> objects;
    const auto member = [&](std::string_view key) {
        std::string_view text;
        const bool isRead = scanner.value(text, 2);
        objects.back().emplace(key, text);
        return isRead;
    };
    for (bool goesOn = scanner.peek() == '{'; goesOn; goesOn = scanner.object(member) && scanner.take(','))
        objects.emplace_back();
    return objects;
}

}  // namespace

void Header::take(std::string_view key, std::string_view value) {
    if (key == "baseTimeNanoseconds")
        baseTimeNs = std::clamp<std::int64_t>(integerOf(value).value_or(0), 0, 4'000'000'000'000'000'000);
    if (key != "distributedInfo" && key != "deviceProperties") return;
    for (Members& object : objectsIn(value)) {
        if (key == "deviceProperties") {
            deviceNames[plainNumber(object["id"])] = object["name"];
        } else if (const auto number = integerOf(object["rank"]); number && *number >= 0) {
            rank = number;
            worldSize = integerOf(object["world_size"]).value_or(0);
        }
    }
}

}  // namespace gfnprof::trace
