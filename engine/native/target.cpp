#include "native/target.h"

#include <ATen/ATen.h>

#include <optional>

#include "backends/machine.h"
#include "base/files.h"
#include "base/text.h"
#include "config/environments.h"
#include "native/arrays.h"

namespace gfnprof::native {
namespace {

using Metadata = std::map<std::string, std::string>;

std::optional<gfn::TargetTable> readTarget(const std::filesystem::path& path, const Metadata& wanted) {
    try {
        const TensorFile file = readTensorFile(path);
        if (file.metadata != wanted || !file.arrays.contains("log_reward") || !file.arrays.contains("chart_cell"))
            return std::nullopt;
        return gfn::TargetTable{toTensor(file.arrays.at("log_reward")),
                                toTensor(file.arrays.at("chart_cell")).to(at::kLong)};
    } catch (const FileError&) {
        return std::nullopt;
    }
}

}  // namespace

gfn::TargetTable exactTarget(const config::Case& toRun, const EventSink& sink, const std::function<void()>& mayGoOn) {
    const Values& settings = toRun.settings;
    std::string options;
    for (const auto& [key, value] : config::rewardOptions(toRun.config)) options += key + "=" + toText(value) + " ";
    // Another version may have corrected a reward.
    const Metadata metadata{
        {"format", "gfnprof-target"}, {"version", "1"}, {"gfnprof", version()}, {"options", options}};
    const std::filesystem::path path =
        xdgFolder("XDG_CACHE_HOME", ".cache") / "targets" /
        (toRun.config[opt::env] + "-" + std::to_string(std::hash<std::string>()(options)) + ".safetensors");

    if (auto cached = settings[opt::ignoreCache] ? std::nullopt : readTarget(path, metadata)) {
        sink(Message{"Read the exact target from " + path.string()});
        return std::move(*cached);
    }
    gfn::TargetTable table = gfn::enumerateTarget(*gfn::makeWorkload(toRun.config, at::kCPU),
                                                  settings[opt::evalBatchSize], settings[opt::datasetThreads], mayGoOn);
    std::string note = "Enumerated the exact target's " + text::counted(table.logReward.numel(), "terminal state");
    try {
        if (!settings[opt::testRun]) {
            makeFolder(path.parent_path());
            writeTensorFile(
                path, {metadata, {{"log_reward", toArray(table.logReward)}, {"chart_cell", toArray(table.chartCell)}}});
        }
    } catch (const FileError& error) {
        note += std::string(". They are not cached: ") + error.what();
    }
    sink(Message{note});
    return table;
}

}  // namespace gfnprof::native
