#pragma once

#include <cmath>

#include "base/json.hpp"
#include "troupe/synthesis.hpp"

namespace troupe::speech {

/// Its times are rounded to milliseconds.
inline base::Json json_of_word(const SpokenWord& word) {
  const auto rounded = [](double seconds) { return std::round(seconds * 1000) / 1000; };
  return base::Json::object(
      {{"word", word.text}, {"start", rounded(word.start)}, {"end", rounded(word.end)}});
}

}  // namespace troupe::speech
