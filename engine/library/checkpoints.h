#pragma once

#include <filesystem>
#include <vector>

#include "config/values.h"
#include "library/tensor_file.h"

namespace gfnprof {

/// The checkpoints in a run's folder, each known by its number of iterations. The functions throw FileError.
class Checkpoints {
public:
    explicit Checkpoints(std::filesystem::path folder) : folder_(std::move(folder)) {}

    /// Lists them newest first, damaged ones too.
    std::vector<std::int64_t> all() const;
    /// Adds the format, and keeps only the one before it.
    void write(std::int64_t iteration, const Values& config, TensorFile file) const;
    TensorFile read(std::int64_t iteration) const { return readTensorFile(pathOf(iteration)); }
    /// Finds the newest that is whole, of this case and of at most so many iterations, or gives 0. Newer ones are
    /// removed, or if they are damaged, logged and set aside.
    std::int64_t fallBackTo(std::int64_t most, const Values& config) const;
    void removeAll() const;

private:
    std::filesystem::path pathOf(std::int64_t iteration) const;
    void remove(std::int64_t iteration) const;

    std::filesystem::path folder_;
};

}  // namespace gfnprof
