// The only code that needs CUDA's headers and libraries. It is a module of its own, loaded when a case needs it.

#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAFunctions.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>

#include <memory>

#include "fused/capture/recorder.h"

namespace gfnprof::fused {
namespace {

/// Capture cannot use the default stream, and autograd joins the streams of all nodes in a backward pass. So
/// everything, captured or not, runs on one stream from the pool.
class GraphRecorder : public Recorder {
public:
    explicit GraphRecorder(c10::DeviceIndex device) : stream_(c10::cuda::getStreamFromPool(false, device)) {
        // The model's weights were made on the default stream.
        c10::cuda::device_synchronize();
    }

    Work record(const Work& work) override {
        c10::cuda::device_synchronize();
        // A graph has a memory pool of its own, and cached blocks cannot be freed while it is being captured.
        c10::cuda::CUDACachingAllocator::emptyCache();
        const auto graph = std::make_shared<at::cuda::CUDAGraph>();
        graph->capture_begin();
        try {
            work();
        } catch (...) {
            abandon(*graph);
            throw;
        }
        graph->capture_end();
        return [graph] { graph->replay(); };
    }

private:
    /// Takes the stream out of capture. That fails too, and says less than the first error.
    static void abandon(at::cuda::CUDAGraph& graph) {
        try {
            graph.capture_end();
        } catch (const c10::Error&) {  // NOLINT(bugprone-empty-catch)
        }
    }

    c10::cuda::CUDAStreamGuard stream_;
};

}  // namespace
}  // namespace gfnprof::fused

extern "C" gfnprof::fused::Recorder* gfnprofMakeGraphRecorder(int deviceIndex) {
    return new gfnprof::fused::GraphRecorder(static_cast<c10::DeviceIndex>(deviceIndex));
}
