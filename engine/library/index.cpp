#include "library/index.h"

#include <sys/stat.h>

#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "base/files.h"

namespace gfnprof {

/// Raise this with any change below. The bindings stop compiling when their struct gains a field.
constexpr std::string_view kIndexVersion = "gfnprof-index 6\n";

// NOLINTBEGIN(misc-use-internal-linkage): cereal finds these by their arguments' namespace
template <typename Archive>
void serialize(Archive& archive, Summary& summary) {
    auto& [iterations, median, mean, deviation, p95, elapsed, transitions, rows, throughput, peak, gpuPeak] = summary;
    archive(iterations, median, mean, deviation, p95, elapsed, transitions, rows, throughput, peak, gpuPeak);
}

template <typename Archive>
void serialize(Archive& archive, Evaluation& evaluation) {
    auto& [iteration, seconds, logZ, logZTrue, l1] = evaluation;
    archive(iteration, seconds, logZ, logZTrue, l1);
}

template <typename Archive>
void serialize(Archive& archive, CompilePlace& place) {
    auto& [kind, file, line, reason] = place;
    archive(kind, file, line, reason);
}

template <typename Archive>
void serialize(Archive& archive, Prepared& prepared) {
    auto& [parameters, setup, compiled, rule, steps, firstLoss] = prepared;
    auto& [estimators, loss, step, seconds, error, check, graphs, breaks, recompilations, fallbacks, reasons, threads,
           places, cudaGraphs, timedCudaGraphs] = compiled;
    archive(parameters, setup, estimators, loss, step, seconds, error, check, graphs, breaks, recompilations, fallbacks,
            reasons, threads, places, cudaGraphs, timedCudaGraphs, rule, steps, firstLoss);
}

template <typename Archive>
void serialize(Archive& archive, Turns& turns) {
    auto& [group, first, counts, times] = turns;
    archive(group, first, counts, times);
}

template <typename Archive>
void serialize(Archive& archive, UnreadLines& unread) {
    auto& [count, line, iteration, cause] = unread;
    archive(count, line, iteration, cause);
}

namespace stats {

template <typename Archive>
void serialize(Archive& archive, TurnTime& time) {
    auto& [median, total] = time;
    archive(median, total);
}

}  // namespace stats

template <typename Archive>
void serialize(Archive& archive, Run& run) {
    archive(run.started, run.status, run.reason, run.output, run.config, run.settings, run.machine, run.summary,
            run.evaluations, run.prepared, run.turns, run.unread);
}
// NOLINTEND(misc-use-internal-linkage)

namespace {

std::string pack(const auto& value) {
    std::ostringstream stream;
    cereal::BinaryOutputArchive{stream}(value);
    return std::move(stream).str();
}

void unpack(std::string bytes, auto& value) {
    std::istringstream stream(std::move(bytes));
    cereal::BinaryInputArchive{stream}(value);
}

std::string headerFor(std::string_view body) {
    return std::string(kIndexVersion) + std::to_string(std::hash<std::string_view>()(body)) + "\n";
}

}  // namespace

Index::Index(const std::filesystem::path& library) : path_(library / ".index") {
    try {
        std::string bytes = readFile(path_);
        const std::string header = bytes.substr(0, bytes.find('\n', kIndexVersion.size()) + 1);
        bytes.erase(0, header.size());
        if (header == headerFor(bytes)) unpack(std::move(bytes), stored_);
    } catch (const std::runtime_error&) {
        stored_.clear();
    }
}

std::string Index::stampOf(const std::filesystem::path& journal) {
    struct stat facts{};
    if (::stat(journal.c_str(), &facts) != 0) return {};
    return "/" + std::to_string(facts.st_size) + "/" + std::to_string(facts.st_mtim.tv_sec) + "." +
           std::to_string(facts.st_mtim.tv_nsec);
}

std::optional<Run> Index::find(const std::string& id, const std::string& stamp) {
    auto entry = stored_.extract(id + stamp);
    if (entry.empty()) return std::nullopt;
    Run run{.id = id, .brief = true};
    unpack(kept_.insert(std::move(entry)).position->second, run);
    return run;
}

void Index::add(const Run& run, const std::string& stamp) {
    kept_[run.id + stamp] = pack(run);
    added_ = true;
}

void Index::save() const {
    if (!added_ && stored_.empty()) return;
    try {
        const std::string body = pack(kept_);
        writeFileAtomically(path_, headerFor(body) + body);
    } catch (const FileError&) {  // NOLINT(bugprone-empty-catch): the next listing reads the journals again
    }
}

}  // namespace gfnprof
