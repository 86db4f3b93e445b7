#include "backends/profiler.h"

#include <ATen/record_function.h>
#include <sys/mman.h>
#include <torch/csrc/autograd/profiler_kineto.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "backends/session.h"
#include "log/log.h"

namespace gfnprof::native {
namespace {

namespace kineto = torch::autograd::profiler;

// The schedule of torch.profiler with skip_first, wait, warmup and active all 10.
constexpr std::int64_t kPrepareStep = 20;
constexpr std::int64_t kFirstStep = 30;
constexpr std::int64_t kSteps = 10;

/// Sends what is written to stderr meanwhile to the log. Kineto prints harmless lines marked ERROR when it starts
/// without a GPU or off the main thread.
class StderrToLog {
public:
    StderrToLog() { ::dup2(capture_, STDERR_FILENO); }
    StderrToLog(const StderrToLog&) = delete;
    StderrToLog& operator=(const StderrToLog&) = delete;
    ~StderrToLog() {
        ::dup2(original_, STDERR_FILENO);
        std::array<char, 4096> buffer{};
        const bool any = ::pread(capture_, buffer.data(), buffer.size() - 1, 0) > 0;
        ::close(original_);
        ::close(capture_);
        if (any) log::debug(buffer.data());
    }

private:
    int original_ = ::dup(STDERR_FILENO);
    int capture_ = ::memfd_create("stderr", MFD_CLOEXEC);
};

/// LibTorch's profiler on this thread. It is always switched off again, or the next case would be timed under it.
class Capture {
public:
    explicit Capture(c10::Device device) {
        if (device.is_cuda()) activities_.insert(kineto::ActivityType::CUDA);
        const StderrToLog quiet;
        kineto::prepareProfiler(config_, activities_);
    }
    Capture(const Capture&) = delete;
    Capture& operator=(const Capture&) = delete;
    ~Capture() {
        try {
            if (!finished_) finish();
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the error that led here says more
        }
    }

    void start() {
        kineto::enableProfiler(config_, activities_);
        started_ = true;
    }

    std::unique_ptr<kineto::ProfilerResult> finish() {
        finished_ = true;
        const StderrToLog quiet;
        if (!started_) start();
        return kineto::disableProfiler();
    }

private:
    kineto::ProfilerConfig config_{kineto::ProfilerState::KINETO};
    std::set<kineto::ActivityType> activities_{kineto::ActivityType::CPU};
    bool started_ = false;
    bool finished_ = false;
};

/// torch.profiler leaves these out of its tables.
bool isBookkeeping(const kineto::KinetoEvent& event) {
    constexpr std::array<std::string_view, 5> names{"[memory]", "[OutOfMemory]", "aten::is_leaf", "aten::output_nr",
                                                    "aten::_version"};
    return event.isHiddenEvent() || std::ranges::count(names, event.name()) > 0;
}

std::vector<trace::Span> spansOf(const std::vector<kineto::KinetoEvent>& events) {
    std::vector<trace::Span> spans;
    std::unordered_map<std::uint64_t, std::size_t> operators;
    const auto add = [&](const kineto::KinetoEvent& event, std::uint64_t thread) {
        spans.push_back({event.name(), thread, static_cast<std::int64_t>(event.startNs()),
                         static_cast<std::int64_t>(event.durationNs())});
    };
    for (const kineto::KinetoEvent& event : events) {
        if (event.deviceType() != c10::kCPU || event.linkedCorrelationId() != 0 || event.isAsync() ||
            isBookkeeping(event))
            continue;
        operators.emplace(event.correlationId(), spans.size());
        add(event, event.startThreadId());
    }
    // Calls into the device's runtime, and the kernels that they launch, name the operator that they belong to.
    for (const kineto::KinetoEvent& event : events) {
        const auto owner = operators.find(event.linkedCorrelationId());
        if (event.linkedCorrelationId() == 0 || owner == operators.end()) continue;
        if (event.deviceType() == c10::kCPU) {
            add(event, spans[owner->second].thread);
        } else if (event.name() != spans[owner->second].name) {  // A scope's own echo on the device is no work.
            spans[owner->second].deviceNs += static_cast<std::int64_t>(event.durationNs());
        }
    }
    return spans;
}

}  // namespace

std::optional<Profile> profileCase(const Values& config, c10::Device device, const std::atomic<bool>& stop) {
    Session session(config, device);
    std::int64_t step = 0;
    const auto runUntil = [&](std::int64_t end) {
        for (; step < end && !stop; ++step) {
            RECORD_USER_SCOPE("ProfilerStep#" + std::to_string(step));
            session.iterate(step);
        }
    };
    runUntil(kPrepareStep);
    Capture capture(device);
    runUntil(kFirstStep);
    capture.start();
    runUntil(kFirstStep + kSteps);
    const auto result = capture.finish();
    if (step < kFirstStep + kSteps) return std::nullopt;

    Profile profile{kFirstStep, kSteps, trace::operatorTable(trace::buildCallTree(spansOf(result->events())))};
    if (profile.operators.empty()) throw std::runtime_error("LibTorch's profiler recorded nothing");
    return profile;
}

}  // namespace gfnprof::native
