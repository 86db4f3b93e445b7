#include "library/checkpoints.h"

#include <algorithm>

#include "base/json_document.h"
#include "base/log.h"
#include "base/text.h"
#include "config/same_case.h"
#include "library/library.h"
#include "record/json_parts.h"

namespace gfnprof {
namespace {

constexpr const char* kCheckpointFormat = "gfnprof-checkpoint";
constexpr std::int64_t kCheckpointVersion = 1;
constexpr std::string_view kCheckpointPrefix = "checkpoint-";
constexpr std::string_view kCheckpointSuffix = ".safetensors";

void requireOfCase(const TensorFile& file, std::int64_t iteration, const Values& config,
                   const std::filesystem::path& path) {
    try {
        if (file.text("format") != kCheckpointFormat || file.text("iteration") != std::to_string(iteration))
            throw json::FormatError("it is not the checkpoint that its name says");
        const json::Json stored = json::parse(file.text("config"));
        if (const auto other = config::firstDifference(json::readValues(json::Reader(stored, "config")), config))
            throw json::FormatError("it was made with " + *other);
    } catch (const json::FormatError& error) {
        throw FileError("Cannot use " + path.string() + ": " + error.what());
    }
}

}  // namespace

std::filesystem::path Checkpoints::pathOf(std::int64_t iteration) const {
    return folder_ / std::string(kCheckpointPrefix).append(std::to_string(iteration)).append(kCheckpointSuffix);
}

std::vector<std::int64_t> Checkpoints::all() const {
    std::vector<std::int64_t> found;
    for (const std::string& name : Library(folder_).names()) {
        if (!name.starts_with(kCheckpointPrefix) || !name.ends_with(kCheckpointSuffix)) continue;
        const auto iteration =
            text::parseInteger(std::filesystem::path(name).stem().string().substr(kCheckpointPrefix.size()));
        if (iteration && *iteration > 0) found.push_back(*iteration);
    }
    std::ranges::sort(found, std::greater());
    return found;
}

void Checkpoints::remove(std::int64_t iteration) const {
    std::error_code ignored;
    std::filesystem::remove(pathOf(iteration), ignored);
}

void Checkpoints::removeAll() const {
    for (const std::int64_t stored : all()) remove(stored);
}

void Checkpoints::write(std::int64_t iteration, const Values& config, TensorFile file) const {
    file.metadata.insert({{"format", kCheckpointFormat},
                          {"version", std::to_string(kCheckpointVersion)},
                          {"iteration", std::to_string(iteration)},
                          {"config", json::dump(json::write(config))}});
    writeTensorFile(pathOf(iteration), file);
    for (int kept = 0; const std::int64_t stored : all()) {
        if (stored > iteration || ++kept > 2) remove(stored);
    }
}

std::int64_t Checkpoints::fallBackTo(std::int64_t most, const Values& config) const {
    std::error_code ignored;
    // What a killed process was writing.
    for (const std::string& name : Library(folder_).names()) {
        if (name.ends_with(".tmp")) std::filesystem::remove(folder_ / name, ignored);
    }
    for (const std::int64_t iteration : all()) {
        try {
            const TensorFile file = read(iteration);
            if (text::parseInteger(file.text("version")).value_or(0) > kCheckpointVersion) {
                throw std::runtime_error(pathOf(iteration).string() + " has format version " + file.text("version") +
                                         ". Update gfnprof to resume it");
            }
            requireOfCase(file, iteration, config, pathOf(iteration));
            if (iteration <= most) return iteration;
            remove(iteration);
        } catch (const FileError& error) {
            log::warning(error.what() + std::string(". Going back to before it."));
            std::filesystem::rename(pathOf(iteration), pathOf(iteration) += ".damaged", ignored);
        }
    }
    return 0;
}

}  // namespace gfnprof
