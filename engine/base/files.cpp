#include "base/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <random>
#include <system_error>
#include <utility>

namespace gfnprof {

namespace fs = std::filesystem;

FileError FileError::fromErrno(std::string_view action, const fs::path& path) {
    const std::string cause = std::generic_category().message(errno);
    return FileError{"Cannot " + std::string(action) + " " + path.string() + ": " + cause};
}

File::File(fs::path path, int openFlags)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), openFlags | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) throw FileError::fromErrno((openFlags & O_ACCMODE) == O_RDONLY ? "read" : "write", path_);
}

File::~File() {
    ::close(descriptor_);
}

std::string File::read(std::size_t limit) const {
    std::string bytes;
    std::array<char, 65536> buffer;
    while (const ssize_t count = ::read(descriptor_, buffer.data(), std::min(buffer.size(), limit - bytes.size()))) {
        if (count < 0 && errno != EINTR) throw FileError::fromErrno("read", path_);
        if (count > 0) bytes.append(buffer.data(), static_cast<std::size_t>(count));
    }
    return bytes;
}

void File::seek(std::size_t position) const {
    if (::lseek(descriptor_, static_cast<off_t>(position), SEEK_SET) < 0) throw FileError::fromErrno("read", path_);
}

void File::write(std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) throw FileError::fromErrno("write", path_);
        if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
    }
}

void File::sync() const {
    if (::fsync(descriptor_) != 0) throw FileError::fromErrno("write", path_);
}

void File::rename(fs::path path) {
    if (::rename(path_.c_str(), path.c_str()) != 0) throw FileError::fromErrno("write", path);
    path_ = std::move(path);
}

bool File::renameUnlessTaken(fs::path path) {
    if (::link(path_.c_str(), path.c_str()) == 0) {
        ::unlink(std::exchange(path_, std::move(path)).c_str());
        return true;
    }
    // The file system may have no links.
    if (std::error_code ignored; errno == EEXIST || fs::exists(path, ignored)) return false;
    rename(std::move(path));
    return true;
}

std::string readFile(const fs::path& path) {
    return File(path, O_RDONLY).read();
}

void writeFileAtomically(const fs::path& path, std::string_view bytes) {
    std::error_code ignored;
    const fs::file_status old = fs::status(path, ignored);
    // A pipe or device must be written to, not replaced. For a folder this gives the right error.
    if (fs::exists(old) && !fs::is_regular_file(old)) {
        File(path, O_WRONLY).write(bytes);
        return;
    }
    if (fs::exists(old) && ::access(path.c_str(), W_OK) != 0) throw FileError::fromErrno("write", path);

    const fs::path target = fs::exists(old) ? fs::canonical(path) : path;
    const fs::path temporary = target.parent_path() / (".gfnprof-" + randomName(8) + ".tmp");
    try {
        File file(temporary, O_WRONLY | O_CREAT | O_EXCL);
        if (fs::exists(old)) fs::permissions(temporary, old.permissions(), ignored);
        file.write(bytes);
        file.sync();
        file.rename(target);
    } catch (const FileError& error) {
        fs::remove(temporary, ignored);
        const std::string_view message = error.what();
        throw FileError("Cannot write " + path.string() + std::string(message.substr(message.rfind(": "))));
    }
}

void requireWritable(const fs::path& path) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) throw FileError("Cannot write " + path.string() + ": it is a folder");
    const fs::path asked = fs::exists(path, ignored) ? path : fs::absolute(path).parent_path();
    if (::access(asked.c_str(), W_OK) != 0) throw FileError::fromErrno("write", path);
}

fs::path xdgFolder(const char* variable, std::string_view fallback) {
    const char* base = std::getenv(variable);
    if (base != nullptr && base[0] == '/') return fs::path(base) / "gfnprof";
    const char* home = std::getenv("HOME");
    return fs::path(home != nullptr ? home : ".") / fallback / "gfnprof";
}

ScratchFolder::ScratchFolder() {
    std::error_code ignored;
    path_ = fs::temp_directory_path(ignored) / ("gfnprof-" + randomName(16));
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

void makeFolder(const fs::path& path) {
    std::error_code error;
    fs::create_directories(path, error);
    if (error) throw FileError("Cannot write " + path.string() + ": " + error.message());
}

std::string randomName(int length) {
    std::random_device source;
    std::string name;
    for (int i = 0; i < length; ++i) name += std::string_view("0123456789abcdef")[source() % 16];
    return name;
}

}  // namespace gfnprof
