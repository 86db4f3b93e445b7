#include "trace/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <exception>
#include <memory>
#include <vector>

#include "base/text.h"
#include "base/utf8.h"

namespace gfnprof::trace {
namespace {

constexpr int kMostLayers = 6;
constexpr std::size_t kBlockBytes = 1U << 16U;
constexpr std::size_t kTarHeaderBytes = 512;
constexpr const char* kDamagedCompression = "its compression is damaged, so none of its numbers can be trusted";

/// libarchive does not verify gzip's checksum, and zlib does.
class Inflater {
public:
    explicit Inflater(const ByteSource& source) : source_(&source) {
        if (::inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
    }
    Inflater(const Inflater&) = delete;
    Inflater& operator=(const Inflater&) = delete;
    ~Inflater() { ::inflateEnd(&stream_); }

    std::size_t read(char* buffer, std::size_t size) {
        const auto wanted = static_cast<uInt>(std::min<std::size_t>(size, 1U << 30U));
        stream_.next_out = reinterpret_cast<Bytef*>(buffer);
        stream_.avail_out = wanted;
        while (stream_.avail_out == wanted) {
            if (stream_.avail_in == 0) {
                stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
                stream_.avail_in = static_cast<uInt>((*source_)(input_.data(), input_.size()));
            }
            // As for gunzip, another stream may follow one that has ended, and anything else is padding.
            if (hasEnded_ && (stream_.avail_in == 0 || *stream_.next_in != 0x1F)) break;
            const int status = ::inflate(&stream_, Z_NO_FLUSH);
            hasEnded_ = status == Z_STREAM_END;
            if (hasEnded_) ::inflateReset(&stream_);
            if (status == Z_BUF_ERROR) break;
            if (status != Z_OK && !hasEnded_) throw TraceError(kDamagedCompression);
        }
        return wanted - stream_.avail_out;
    }

private:
    const ByteSource* source_;
    z_stream stream_{};
    std::vector<char> input_ = std::vector<char>(kBlockBytes);
    bool hasEnded_ = false;
};

/// An archive, or a compressed stream as an archive of one file.
class ArchiveReader {
public:
    ArchiveReader(const ByteSource& source, bool hasFiles) : source_(&source) {
        if (hasFiles) {
            archive_read_support_format_tar(archive_.get());
            archive_read_support_format_zip_streamable(archive_.get());
        } else {
            archive_read_support_format_raw(archive_.get());
            archive_read_support_filter_zstd(archive_.get());
            archive_read_support_filter_xz(archive_.get());
            archive_read_support_filter_bzip2(archive_.get());
        }
        goesOn(archive_read_open(archive_.get(), this, nullptr, &ArchiveReader::supply, nullptr));
    }

    /// Goes to the next file, and gives its name.
    std::optional<std::string> next() {
        archive_entry* entry = nullptr;
        for (int status = 0;
             !isCutOff_ && (status = archive_read_next_header(archive_.get(), &entry)) != ARCHIVE_EOF;) {
            if (!goesOn(status == ARCHIVE_WARN ? ARCHIVE_OK : status)) break;
            if (archive_entry_filetype(entry) != AE_IFREG) continue;
            const char* path = archive_entry_pathname(entry);
            std::string name = path != nullptr ? path : "a file";
            utf8::mend(name);
            return name;
        }
        return std::nullopt;
    }

    std::size_t read(char* buffer, std::size_t size) {
        const la_ssize_t count = isCutOff_ ? 0 : archive_read_data(archive_.get(), buffer, size);
        if (goesOn(count)) return static_cast<std::size_t>(count);
        isFileCutOff_ = true;
        return 0;
    }

    bool endedBetweenFiles() const { return isCutOff_ && !isFileCutOff_; }

private:
    static la_ssize_t supply(archive* /*archive*/, void* self, const void** block) {
        auto* reader = static_cast<ArchiveReader*>(self);
        *block = reader->input_.data();
        try {
            return static_cast<la_ssize_t>((*reader->source_)(reader->input_.data(), reader->input_.size()));
        } catch (...) {
            reader->failure_ = std::current_exception();
            return ARCHIVE_FATAL;
        }
    }

    /// Throws for any fault but an early end.
    bool goesOn(la_ssize_t status) {
        if (failure_) std::rethrow_exception(failure_);
        if (status >= ARCHIVE_OK) return true;
        const char* said = archive_error_string(archive_.get());
        const std::string cause = said != nullptr ? said : "";
        isCutOff_ = text::lower(cause).find("truncated") != std::string::npos;
        if (!isCutOff_) throw TraceError("it cannot be unpacked" + (cause.empty() ? "" : ": " + cause));
        return false;
    }

    const ByteSource* source_;
    std::vector<char> input_ = std::vector<char>(kBlockBytes);
    std::unique_ptr<archive, decltype(&archive_free)> archive_{archive_read_new(), archive_free};
    std::exception_ptr failure_;
    bool isCutOff_ = false;
    bool isFileCutOff_ = false;
};

std::string startOf(const ByteSource& source) {
    std::string start(kTarHeaderBytes, '\0');
    std::size_t length = 0;
    for (std::size_t count = 1; length < start.size() && count > 0; length += count)
        count = source(start.data() + length, start.size() - length);
    start.resize(length);
    return start;
}

// NOLINTNEXTLINE(misc-no-recursion): kMostLayers bounds it
bool unpackLayer(const ByteSource& rest, const std::string& member, int layer, const TakeUnpacked& take) {
    const std::string start = startOf(rest);
    std::string_view unread = start;
    const ByteSource source = [&](char* buffer, std::size_t size) {
        if (unread.empty()) return rest(buffer, size);
        const std::size_t count = unread.copy(buffer, size);
        unread.remove_prefix(count);
        return count;
    };
    const bool isGzip = start.starts_with("\x1F\x8B");
    const bool hasFiles =
        start.starts_with("PK\x03\x04") || (start.size() == kTarHeaderBytes && start.substr(257).starts_with("ustar") &&
                                            start.find('\0') != std::string::npos);
    const bool isStream = start.starts_with("\x28\xB5\x2F\xFD") ||
                          start.starts_with(
                              "\xFD"
                              "7zXZ") ||
                          start.starts_with("BZh");
    if (!isGzip && !hasFiles && !isStream) {
        take(member, source);
        return true;
    }
    if (layer == kMostLayers) throw TraceError("it is packed in more than 6 layers, the limit");
    if (isGzip) {
        Inflater inflater(source);
        const ByteSource inflated = [&](char* buffer, std::size_t size) { return inflater.read(buffer, size); };
        const bool isWhole = unpackLayer(inflated, member, layer + 1, take);
        // An archive ends before the checksum that follows it.
        for (std::vector<char> padding(kBlockBytes); inflated(padding.data(), padding.size()) > 0;) {
        }
        return isWhole;
    }
    ArchiveReader reader(source, hasFiles);
    const ByteSource contents = [&](char* buffer, std::size_t size) { return reader.read(buffer, size); };
    bool isWhole = true;
    while (const std::optional<std::string> name = reader.next())
        isWhole = unpackLayer(contents, hasFiles ? *name : member, layer + 1, take) && isWhole;
    return isWhole && !reader.endedBetweenFiles();
}

}  // namespace

bool unpack(const ByteSource& source, const TakeUnpacked& take) {
    return unpackLayer(source, "", 0, take);
}

}  // namespace gfnprof::trace
