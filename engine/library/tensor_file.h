#pragma once

// Named arrays of float32 in the safetensors layout, which holds no code, with a checksum in its metadata.

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace gfnprof {

namespace json {
class Reader;
}

struct TensorFile {
    struct Array {
        std::vector<std::int64_t> shape;
        std::vector<float> values;
    };

    std::map<std::string, std::string> metadata;
    std::map<std::string, Array> arrays;

    std::string text(const std::string& key) const { return metadata.contains(key) ? metadata.at(key) : ""; }
};

/// Reads an array of the entry's `shape` from the start of `data`. Throws std::runtime_error.
TensorFile::Array readArray(const json::Reader& entry, std::string_view data);

/// Writes atomically. Throws FileError.
void writeTensorFile(const std::filesystem::path& path, const TensorFile& file);
/// Throws FileError, also for any change to what was written.
TensorFile readTensorFile(const std::filesystem::path& path);

}  // namespace gfnprof
