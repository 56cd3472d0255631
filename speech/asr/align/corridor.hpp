#pragma once

#include <span>
#include <vector>

#include "speech/asr/align/terms.hpp"

namespace troupe::speech {

/// The counts of heard terms that may have passed at one place in the script, both included.
struct Reach {
  int least = 0;
  int most = 0;
};

/// Where the best match of two texts can run: a reach for each count of the script's terms, from
/// none to all. Neither bound ever falls, and each reach overlaps the next. Together they hold a
/// few hundred places for each term, so searching them takes time and memory in step with the
/// texts.
std::vector<Reach> find_corridor(std::span<const Term> script, std::span<const Term> heard);

}  // namespace troupe::speech
