#pragma once

// The log. spdlog stays out of this header because LibTorch's include path carries an fmt that it cannot use.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace gfnprof::log {

/// The numbers are spdlog's.
enum class Level : std::uint8_t { Debug = 1, Info, Warning, Error };

void write(Level level, std::string_view message);
inline constexpr auto debug = [](std::string_view message) { write(Level::Debug, message); };
inline constexpr auto info = [](std::string_view message) { write(Level::Info, message); };
inline constexpr auto warning = [](std::string_view message) { write(Level::Warning, message); };
inline constexpr auto error = [](std::string_view message) { write(Level::Error, message); };

/// Also writes the log to `file`, rotated at 5 MB with three older files kept. Only warns if that is impossible.
void addFile(const std::filesystem::path& file);

/// Listeners get only messages of this level and above: debug, info, warning or error. The file gets all.
void setThreshold(std::string_view level);

/// Passes each message, on the thread that logs it, to a callback for as long as this object lives.
class Listener {
public:
    using Callback = std::function<void(Level, const std::string&)>;

    explicit Listener(Callback callback);
    ~Listener();
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;

private:
    class Sink;
    std::shared_ptr<Sink> sink_;
};

}  // namespace gfnprof::log
