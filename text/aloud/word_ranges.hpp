#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace troupe::text {

struct PhonemeRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// Where each word lies in a sentence's phonemes, given the phonemes that each has `alone`.
///
/// eSpeak NG does not tell. Its spaces are no guide either: it joins "of the", and makes several
/// words of "HTTPServer". So the two readings are aligned with the fewest edits. The ranges are in
/// order, do not overlap, and neither begin nor end with a space or punctuation. One is empty if
/// the sentence has nothing like that word.
std::vector<PhonemeRange> find_words(std::u32string_view phonemes,
                                     std::span<const std::u32string> alone);

}  // namespace troupe::text
