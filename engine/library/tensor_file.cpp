#include "library/tensor_file.h"

#include <zlib.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "base/files.h"
#include "base/json_document.h"

namespace gfnprof {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr const char* kMetadataKey = "__metadata__";
constexpr std::string_view kChecksumKey = R"("crc32":")";
constexpr std::string_view kBlankChecksum = "0000000000";

/// Puts the checksum of `bytes` in them, as if it had been blank, and says whether it was there already.
bool seal(std::string& bytes) {
    const std::size_t key = bytes.find(kChecksumKey);
    if (key == std::string::npos) return false;
    const std::size_t place = key + kChecksumKey.size();
    const std::string old = bytes.substr(place, kBlankChecksum.size());
    bytes.replace(place, old.size(), kBlankChecksum);
    std::string sum = std::to_string(::crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
    sum.insert(0, kBlankChecksum.size() - sum.size(), '0');
    bytes.replace(place, sum.size(), sum);
    return sum == old;
}

}  // namespace

TensorFile::Array readArray(const json::Reader& entry, std::string_view data) {
    TensorFile::Array array;
    double bytes = sizeof(float);
    for (const double size : entry.numbers("shape")) {
        if (std::isnan(size) || size < 0 || size >= 1e15) entry.fail("shape", "has an impossible size");
        array.shape.push_back(static_cast<std::int64_t>(size));
        bytes *= static_cast<double>(array.shape.back());
    }
    if (!(bytes <= static_cast<double>(data.size()))) entry.fail("shape", "needs more numbers than the file has");
    array.values.resize(static_cast<std::size_t>(bytes) / sizeof(float));
    data.copy(reinterpret_cast<char*>(array.values.data()), static_cast<std::size_t>(bytes));
    return array;
}

void writeTensorFile(const std::filesystem::path& path, const TensorFile& file) {
    json::Json header{{kMetadataKey, {{"crc32", kBlankChecksum}}}};
    for (const auto& [key, value] : file.metadata) header[kMetadataKey][key] = value;
    std::size_t size = 0;
    for (const auto& [name, array] : file.arrays) {
        const std::size_t start = std::exchange(size, size + (array.values.size() * sizeof(float)));
        header[name] = {{"dtype", "F32"}, {"shape", array.shape}, {"data_offsets", {start, size}}};
    }
    std::string text = json::dump(header);
    text.append((8 - (text.size() % 8)) % 8, ' ');
    const std::uint64_t length = text.size();
    std::string bytes(reinterpret_cast<const char*>(&length), sizeof length);
    bytes.reserve(bytes.size() + text.size() + size);
    bytes += text;
    for (const auto& entry : file.arrays)
        bytes.append(reinterpret_cast<const char*>(entry.second.values.data()),
                     entry.second.values.size() * sizeof(float));
    seal(bytes);
    writeFileAtomically(path, bytes);
}

TensorFile readTensorFile(const std::filesystem::path& path) {
    std::string bytes = readFile(path);
    try {
        std::uint64_t length = 0;
        if (!seal(bytes)) throw json::FormatError("it is cut off or damaged, as its checksum is wrong");
        std::memcpy(&length, bytes.data(), sizeof length);
        const std::string_view rest = std::string_view(bytes).substr(sizeof length);
        if (length > rest.size()) throw json::FormatError("its header is longer than the file");
        const json::Json document = json::parse(rest.substr(0, length));
        const json::Reader header(document, "");
        TensorFile file;
        for (const std::string& key : header.object(kMetadataKey).keys()) {
            if (key != "crc32") file.metadata[key] = header.object(kMetadataKey).text(key);
        }
        for (const std::string& name : header.keys()) {
            if (name == kMetadataKey) continue;
            const json::Reader entry = header.object(name);
            const std::vector<double> offsets = entry.numbers("data_offsets");
            if (entry.text("dtype") != "F32") entry.fail("dtype", "should be F32");
            const bool isInside =
                offsets.size() == 2 && offsets[0] >= 0 && offsets[0] <= static_cast<double>(rest.size() - length);
            if (isInside)
                file.arrays[name] = readArray(entry, rest.substr(length + static_cast<std::size_t>(offsets[0])));
            if (!isInside ||
                offsets[1] - offsets[0] != static_cast<double>(file.arrays[name].values.size() * sizeof(float)))
                entry.fail("data_offsets", "do not match its shape and the file");
        }
        return file;
    } catch (const json::FormatError& error) {
        throw FileError("Cannot open " + path.string() + ": " + error.what());
    }
}

}  // namespace gfnprof
