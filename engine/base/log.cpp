#include "base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/dist_sink.h>
#include <spdlog/sinks/rotating_file_sink.h>

#include <atomic>
#include <mutex>
#include <utility>

namespace gfnprof::log {
namespace {

const std::shared_ptr<spdlog::sinks::dist_sink_mt>& sinks() {
    static const auto all = std::make_shared<spdlog::sinks::dist_sink_mt>();
    return all;
}

std::atomic<spdlog::level::level_enum> threshold = spdlog::level::info;

}  // namespace

void write(Level level, std::string_view message) {
    static spdlog::logger logger("gfnprof", sinks());
    logger.set_level(spdlog::level::debug);
    logger.log(static_cast<spdlog::level::level_enum>(level), spdlog::string_view_t(message.data(), message.size()));
    logger.flush();
}

void addFile(const std::filesystem::path& file) {
    constexpr std::size_t maxBytes = 5'000'000;
    try {
        auto sink = std::make_shared<spdlog::sinks::rotating_file_sink_mt>(file.string(), maxBytes, 3);
        sink->set_pattern("%Y-%m-%d %H:%M:%S.%e [%P] %l: %v");
        sinks()->add_sink(std::move(sink));
    } catch (const spdlog::spdlog_ex& failure) {
        warning(std::string("No log file is kept: ") + failure.what());
    }
}

void setThreshold(std::string_view level) {
    threshold = spdlog::level::from_str(std::string(level));
}

class Listener::Sink : public spdlog::sinks::base_sink<std::mutex> {
public:
    explicit Sink(Callback callback) : callback_(std::move(callback)) {}

protected:
    void sink_it_(const spdlog::details::log_msg& message) override {
        if (message.level < threshold) return;
        callback_(static_cast<Level>(message.level), std::string(message.payload.data(), message.payload.size()));
    }
    void flush_() override {}

private:
    Callback callback_;
};

Listener::Listener(Callback callback) : sink_(std::make_shared<Sink>(std::move(callback))) {
    sinks()->add_sink(sink_);
}

Listener::~Listener() {
    sinks()->remove_sink(sink_);
}

}  // namespace gfnprof::log
