#pragma once

#include "compare/comparison.h"

namespace gfnprof::compare {

/// Says whether a script computes the same first losses as its baseline, where only compiling or an edit parts the two.
/// Otherwise it is empty.
std::string describeLosses(const Row& row);

}  // namespace gfnprof::compare
