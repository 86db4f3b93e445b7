#pragma once

// The answer of a comparison's row, in words.

#include "compare/comparison.h"

namespace gfnprof::compare {

/// People read "23× as long" more easily than "0.0436× as fast". Programs may count on the second.
enum class Slowdowns : std::uint8_t { Inverted, AsSpeedups };

/// "9.70× faster", "23.0× slower", "same", "1.02×, inconclusive", "baseline", or nothing for a row without one.
std::string shortVerdict(const Row& row, const Options& options);
/// Is 1 for a row that is faster, −1 for one that is slower, and otherwise 0.
int toneOf(const Row& row);
/// Whether it is called faster or slower for its total, and not for a typical iteration.
bool totalDecides(const Row& row, const Options& options);
/// Whether the total speed-up is over a tenth from that of a typical iteration.
bool totalIsFarOff(const Row& row);
/// Explains the star of such a row.
inline constexpr const char* kTotalIsFarOffKey =
    "*: the speed-up of all iterations added up is over a tenth from that of a typical one.";
/// The interval of the ratio in `shortVerdict`, or nothing.
std::string shortInterval(const Row& row, const Options& options);

/// With fewer, an inconclusive verdict asks for more.
inline constexpr std::size_t kEnoughRepeats = 5;

bool needsRepeats(const Row& row);
/// "13.1 to 13.8", or nothing if there is no interval.
std::string intervalText(const stats::Estimate& estimate);
/// Whether the ratio of the totals says something that the one of a typical iteration does not.
bool totalDiffers(const Row& row, const Options& options);
/// "step is faster: 13.4× as fast as eager (95% interval 13.1 to 13.8)." Unequal work and a total that differs are
/// part of it.
std::string verdictSentence(const Row& row, const Options& options, Slowdowns slowdowns = Slowdowns::Inverted);
/// The same after the name of the row's group, if it has one.
std::string verdictInGroup(const Row& row, const Options& options);

}  // namespace gfnprof::compare
