#include "native/profiler.h"

#include <torch/csrc/autograd/profiler_kineto.h>

#include <cstdlib>
#include <regex>

#include "base/files.h"
#include "base/stderr_filter.h"
#include "config/schedule.h"
#include "gfn/scope.h"
#include "trace/kernel_table.h"
#include "trace/reader.h"

namespace gfnprof::native {
namespace {

namespace kineto = torch::autograd::profiler;

/// Kineto prints harmless lines marked ERROR when it starts without a GPU or off the main thread, and the allocator one
/// about memory from before the recording. What precedes one on its line is another thread's, and stays.
std::string withoutHarmlessMessage(const std::string& line) {
    static const std::regex harmless(
        R"((ERROR: External init callback must run in same thread as registerClient \([-\d]+ != [-\d]+\))"
        R"(|ERROR:[-\d :]+ \w+\.cpp:\d+\] gpuGetDeviceCount failed with code \d+)"
        R"(|\[W[\d :.]+ CPUAllocator\.cpp:\d+\] Memory block of unknown size was allocated before [\w ,]+)\n$)");
    constexpr std::size_t kLongestLine = 1000;  // std::regex takes stack for each letter.
    return line.size() > kLongestLine ? line : std::regex_replace(line, harmless, "");
}

/// One cycle of LibTorch's profiler on this thread. It is always switched off again, or the next case would be timed
/// under it.
class Capture {
public:
    Capture(const Values& settings, c10::Device device)
        : config_(kineto::ProfilerState::KINETO, settings[opt::profileRecordShapes] || settings[opt::profileWithFlops],
                  settings[opt::profileMemory]),
          detail_{settings[opt::profileWithStack], settings[opt::profileWithModules]} {
        if (device.is_cuda()) {
            activities_.insert(kineto::ActivityType::CUDA);
            // Kineto tells of lost kernels in warnings, which are off by default. This process's parent looks for them.
            ::setenv("KINETO_LOG_LEVEL", "2", 0);
        } else {
            filter_.emplace(withoutHarmlessMessage);
        }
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
        setScopeDetail(detail_);
        started_ = true;
    }

    std::unique_ptr<kineto::ProfilerResult> finish() {
        finished_ = true;
        if (!started_) start();
        setScopeDetail({});
        return kineto::disableProfiler();
    }

private:
    std::optional<StderrFilter> filter_;
    kineto::ProfilerConfig config_;
    ScopeDetail detail_;
    std::set<kineto::ActivityType> activities_{kineto::ActivityType::CPU};
    bool started_ = false;
    bool finished_ = false;
};

/// The table is made from the saved trace, so that it is the one that opening that file gives.
Profile saveCycle(Capture& capture, const std::filesystem::path& folder, const TraceFile& file) {
    const std::filesystem::path packed = folder / file.name;
    const std::filesystem::path plain = folder / "trace.tmp";
    std::error_code ignored;
    try {
        makeFolder(folder);  // It may have been deleted meanwhile.
        capture.finish()->save(plain);
        if (!std::filesystem::exists(plain, ignored)) throw FileError("Cannot write the trace in " + folder.string());
        trace::gzipFile(plain, packed);
        const trace::Trace trace = trace::readTrace({&plain, 1});
        if (trace.repairs.count(trace::Damage::CutOff) > 0)
            throw FileError("Cannot write all of the trace in " + folder.string() + "; is the disk full?");
        std::filesystem::remove(plain, ignored);
        return {file.firstStep, file.steps, trace::operatorTable(trace), {file}, {}, trace::kernelTimes(trace)};
    } catch (const std::exception&) {
        for (const std::filesystem::path& path : {plain, packed}) std::filesystem::remove(path, ignored);
        throw;
    }
}

}  // namespace

void profileCase(const config::Case& toRun, Training& training, std::int64_t firstIndex, const std::atomic<bool>& stop,
                 const EventSink& sink) {
    const auto schedule = config::Schedule::of(toRun.settings);
    std::int64_t step = 0;
    const auto runUntil = [&](std::int64_t end) {
        for (; step < end && !stop; ++step) {
            const NamedScope scope("ProfilerStep#" + std::to_string(step));
            training.iterate(firstIndex + step);
        }
        if (step < end) throw SessionEnded({Status::Stopped});
    };
    for (std::int64_t cycle = 0; cycle < schedule.repeat; ++cycle) {
        const std::int64_t first = schedule.firstRecorded(cycle);
        runUntil(first - schedule.warmup);
        std::optional<Capture> capture(std::in_place, toRun.settings, training.device());
        runUntil(first);
        capture->start();
        runUntil(first + schedule.active);
        Profile profile = saveCycle(*capture, toRun.folder,
                                    {"trace-" + std::to_string(cycle + 1) + ".json.gz", first, schedule.active});
        capture.reset();
        sink(std::move(profile));
    }
}

}  // namespace gfnprof::native
