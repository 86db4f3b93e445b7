#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gfnprof {

/// A file cannot be read, understood or written. The message names the file and the cause.
class FileError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
    /// "Cannot <action> <path>: <the meaning of errno>"
    static FileError fromErrno(std::string_view action, const std::filesystem::path& path);
};

/// An open file descriptor. Its functions throw FileError.
class File {
public:
    File(std::filesystem::path path, int openFlags);
    ~File();
    File(const File&) = delete;
    File& operator=(const File&) = delete;

    /// Reads from the position to the end, or `limit` bytes.
    std::string read(std::size_t limit = std::string::npos) const;
    void seek(std::size_t position) const;
    void write(std::string_view bytes) const;
    void sync() const;
    void rename(std::filesystem::path path);
    /// Does nothing and gives false if there is a file of that name.
    bool renameUnlessTaken(std::filesystem::path path);
    const std::filesystem::path& path() const { return path_; }
    int descriptor() const { return descriptor_; }

private:
    std::filesystem::path path_;
    int descriptor_;
};

std::string readFile(const std::filesystem::path& path);

/// Afterwards `path` holds either all of `bytes` or, if this throws, what it held before.
void writeFileAtomically(const std::filesystem::path& path, std::string_view bytes);

/// Throws now what `writeFileAtomically` would most likely throw later, before long work is done.
void requireWritable(const std::filesystem::path& path);

/// `$variable/gfnprof`, or `$HOME/fallback/gfnprof` if the XDG variable is not set.
std::filesystem::path xdgFolder(const char* variable, std::string_view fallback);

/// A name, by default a new one among the system's temporary files. What is made under it goes with this object.
class ScratchFolder {
public:
    ScratchFolder();
    explicit ScratchFolder(std::filesystem::path path) : path_(std::move(path)) {}
    ~ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

/// Also makes the folders above it.
void makeFolder(const std::filesystem::path& path);

/// Gives random lower-case hexadecimal digits.
std::string randomName(int length);

}  // namespace gfnprof
