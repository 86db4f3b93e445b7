#pragma once

// Finding runs by whole words, `key=value`, dates and #tags.

#include <span>
#include <string>
#include <vector>

#include "record/run.h"

namespace gfnprof {

/// All the words by which a run can be found.
class SearchWords {
public:
    explicit SearchWords(const Run& run);

    bool hasWord(const std::string& word) const { return hasPart(' ' + word + ' '); }
    bool hasPart(const std::string& part) const { return words_.find(part) != std::string::npos; }

private:
    std::string words_ = " ";
};

/// Says for each run whether it has every word of the query, in any letter case. A word that no run has whole is looked
/// for inside words, unless it is a `key=value`.
std::vector<bool> search(std::span<const SearchWords* const> runs, const std::string& query);

}  // namespace gfnprof
