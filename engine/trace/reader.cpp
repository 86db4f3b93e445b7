#include "trace/reader.h"

#include <zlib.h>

#include <cerrno>
#include <memory>
#include <system_error>
#include <utility>
#include <vector>

#include "trace/builder.h"

namespace gfnprof::trace {
namespace {

namespace fs = std::filesystem;

/// Real traces shrink 10 to 30 times. Far beyond that, a file is made to exhaust its reader.
constexpr double kMaxExpansion = 200;
constexpr double kAlwaysAllowedBytes = 256e6;

/// zlib reads a file that is not compressed as it is.
class GzipFile {
public:
    GzipFile(const fs::path& path, const char* mode) : file_(::gzopen(path.c_str(), mode)) {
        if (file_ == nullptr) throw TraceError(std::generic_category().message(errno));
        ::gzbuffer(file_.get(), 1U << 16U);
    }

    /// A stream that is cut off just ends.
    std::size_t read(char* buffer, std::size_t size) const {
        const int count = ::gzread(file_.get(), buffer, static_cast<unsigned>(size));
        int error = Z_OK;
        ::gzerror(file_.get(), &error);
        if (error == Z_ERRNO) throw TraceError(std::generic_category().message(errno));
        if (error != Z_OK && error != Z_BUF_ERROR)
            throw TraceError("its compression is damaged, so none of its numbers can be trusted");
        return count > 0 ? static_cast<std::size_t>(count) : 0;
    }
    void write(const char* buffer, std::size_t size) const {
        if (::gzwrite(file_.get(), buffer, static_cast<unsigned>(size)) == 0)
            throw TraceError(std::generic_category().message(errno));
    }
    void finish() {
        if (::gzclose(file_.release()) != Z_OK) throw TraceError(std::generic_category().message(errno));
    }
    double storedBytesRead() const { return static_cast<double>(::gzoffset(file_.get())); }

private:
    struct Close {
        void operator()(gzFile file) const { ::gzclose(file); }
    };
    std::unique_ptr<gzFile_s, Close> file_;
};

void readInto(TraceBuilder& builder, const fs::path& path, const ReadProgress& progress, const Limits& limits) {
    std::error_code noSize;
    const auto stored = static_cast<double>(fs::file_size(path, noSize));
    if (!noSize && stored > static_cast<double>(limits.bytes))
        throw TraceError("it is larger than " + std::to_string(limits.bytes / 1'000'000) + " MB, the limit");
    const GzipFile file(path, "rbe");
    double expanded = 0;
    const auto source = [&](char* buffer, std::size_t size) {
        const std::size_t count = file.read(buffer, size);
        expanded += static_cast<double>(count);
        if (!noSize && expanded > kAlwaysAllowedBytes && expanded > kMaxExpansion * file.storedBytesRead())
            throw TraceError("it expands to more than 200 times its size, the limit");
        progress(noSize || stored == 0 ? 0 : std::min(1.0, file.storedBytesRead() / stored));
        return count;
    };
    readEvents(source, limits, builder.repairs(), [&](const RawEvent& event) { builder.add(event); });
}

}  // namespace

Trace readTrace(std::span<const fs::path> files, const ReadProgress& progress, const Limits& limits) {
    TraceBuilder builder;
    fs::path current;
    try {
        for (double done = 0; const fs::path& path : files) {
            current = path;
            const auto report = [&](double share) {
                if (progress) progress((done + share) / static_cast<double>(files.size()));
            };
            readInto(builder, path, report, limits);
            ++done;
        }
        return std::move(builder).finish();
    } catch (const TraceError& error) {
        throw TraceError("Cannot open " + current.string() + ": " + error.what());
    } catch (const std::bad_alloc&) {
        throw TraceError("Cannot open " + current.string() + ": there is not enough memory");
    }
}

void gzipFile(const fs::path& from, const fs::path& to) {
    try {
        const GzipFile source(from, "rbe");
        GzipFile target(to, "wb3e");
        std::vector<char> buffer(1U << 16U);
        while (const std::size_t count = source.read(buffer.data(), buffer.size())) target.write(buffer.data(), count);
        target.finish();
    } catch (const TraceError& error) {
        throw TraceError("Cannot write " + to.string() + ": " + error.what());
    }
}

}  // namespace gfnprof::trace
