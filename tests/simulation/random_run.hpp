#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace troupe::simulation {

/// How often each kind of ending was seen.
using Tally = std::map<std::string, int>;

enum class Mix { plain, with_workflows };

/// Plays the run that `seed` picks, and fails the test if anything does not hold. Returns its
/// digest.
std::uint64_t play(std::uint64_t seed, Tally& tally, Mix mix = Mix::plain);

}  // namespace troupe::simulation
