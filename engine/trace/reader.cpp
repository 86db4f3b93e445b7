#include "trace/reader.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <memory>
#include <system_error>
#include <utility>
#include <vector>

#include "base/files.h"
#include "base/utf8.h"
#include "trace/unpack.h"

namespace gfnprof::trace {
namespace {

namespace fs = std::filesystem;

/// Real traces shrink 10 to 30 times. Far beyond that, a file is made to exhaust its reader.
constexpr double kMaxExpansion = 200;
constexpr double kAlwaysAllowedBytes = 256e6;

/// A folder's files at any depth, in the order of their names. Hidden ones are no part of a job.
std::vector<fs::path> filesIn(const fs::path& folder) {
    std::vector<fs::path> files;
    for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
        if (entry->path().filename().string().starts_with('.')) {
            entry.disable_recursion_pending();
        } else if (entry->is_regular_file()) {
            files.push_back(entry->path());
        }
    }
    std::ranges::sort(files);
    return files;
}

class JobReader {
public:
    JobReader(const ReadProgress& progress, const Limits& limits) : progress_(&progress), limits_(limits) {}

    Job read(std::span<const fs::path> paths) && {
        try {
            for (const fs::path& path : paths) readPath(path, 1 / static_cast<double>(paths.size()));
            current_ = paths.size() == 1 ? paths.front().string() : "these files as one job";
            return std::move(builder_).finish();
        } catch (const TraceError& error) {
            throw TraceError("Cannot open " + current_ + ": " + error.what());
        } catch (const fs::filesystem_error& error) {
            throw TraceError("Cannot open " + current_ + ": " + error.code().message());
        } catch (const FileError& error) {
            throw TraceError(error.what());
        } catch (const std::bad_alloc&) {
            throw TraceError("Cannot open " + current_ + ": there is not enough memory");
        }
    }

private:
    /// `share` is its part of all the reading.
    void readPath(const fs::path& path, double share) {
        current_ = path.string();
        const std::size_t before = builder_.documents();
        const bool isFolder = fs::is_directory(path);
        const std::vector<fs::path> files = isFolder ? filesIn(path) : std::vector{path};
        for (const fs::path& file : files)
            readFile(file, isFolder ? file.lexically_relative(path).string() : "",
                     share / static_cast<double>(files.size()));
        current_ = path.string();
        if (builder_.documents() == before)
            throw TraceError(isFolder ? "it holds no trace" : "it holds no trace, or the profiler recorded nothing");
    }

    /// `name` is empty unless the file is one of a folder's.
    void readFile(const fs::path& path, const std::string& name, double share) {
        current_ = path.string();
        std::error_code noSize;
        const auto stored = static_cast<double>(fs::file_size(path, noSize));
        const File file(path, O_RDONLY);
        double storedRead = 0;
        const ByteSource source = [&](char* buffer, std::size_t size) {
            const ssize_t count = TEMP_FAILURE_RETRY(::read(file.descriptor(), buffer, size));
            if (count < 0) throw FileError::fromErrno("read", path);
            storedRead += static_cast<double>(count);
            if (*progress_)
                (*progress_)(done_ + (noSize || stored == 0 ? 0 : share * std::min(1.0, storedRead / stored)));
            return static_cast<std::size_t>(count);
        };
        double expanded = 0;
        const bool isWhole = unpack(source, [&](const std::string& member, const ByteSource& contents) {
            current_ = member.empty() ? path.string() : member + " in " + path.string();
            if (fs::path(member).filename() == "runs.json")
                throw TraceError("it is a bundle of runs. Import it, and open a run by its id");
            const ByteSource limited = [&](char* buffer, std::size_t size) {
                const std::size_t count = contents(buffer, size);
                expanded += static_cast<double>(count);
                if (expanded > kAlwaysAllowedBytes && expanded > kMaxExpansion * storedRead)
                    throw TraceError("it expands to more than 200 times its size, the limit");
                return count;
            };
            readDocuments(limited, member.empty() ? name : member);
        });
        if (!isWhole) builder_.addCutOff();
        done_ += share;
    }

    /// Only a file that the user has named must be a trace, and then `name` is empty.
    void readDocuments(const ByteSource& source, std::string name) {
        const std::size_t before = builder_.documents();
        try {
            readEvents(source, limits_, builder_);
            if (builder_.documents() > before || name.empty()) return;
        } catch (const NotATrace&) {
            if (name.empty()) throw;
        }
        utf8::mend(name);
        builder_.passOver(name);
    }

    const ReadProgress* progress_;
    Limits limits_;
    JobBuilder builder_;
    std::string current_;  ///< What an error is about.
    double done_ = 0;
};

}  // namespace

Job readJob(std::span<const fs::path> paths, const ReadProgress& progress, const Limits& limits) {
    return JobReader(progress, limits).read(paths);
}

Trace readTrace(std::span<const fs::path> files) {
    Job job = readJob(files);
    job.ranks.front().repairs = job.repairs;
    return std::move(job.ranks.front());
}

void gzipFile(const fs::path& from, const fs::path& to) {
    const File source(from, O_RDONLY);
    std::unique_ptr<gzFile_s, decltype(&::gzclose)> target(::gzopen(to.c_str(), "wb3e"), ::gzclose);
    if (!target) throw FileError::fromErrno("write", to);
    for (std::string block; !(block = source.read(1U << 16U)).empty();) {
        if (::gzwrite(target.get(), block.data(), static_cast<unsigned>(block.size())) == 0)
            throw FileError::fromErrno("write", to);
    }
    if (::gzclose(target.release()) != Z_OK) throw FileError::fromErrno("write", to);
}

}  // namespace gfnprof::trace
