#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "text/aloud/phonemes.hpp"
#include "troupe/lexicon.hpp"

namespace troupe::text {

struct PronouncedWord {
  std::string text;  ///< As it is spoken, so "5" is "five". It has no punctuation round it.
  std::size_t begin = 0;
  std::size_t end = 0;  ///< After its last phoneme.
};

struct Pronunciation {
  /// Decomposed IPA, with a space between words and one of `.?!,:;` after a clause that ends so.
  std::u32string phonemes;
  /// In order. They do not overlap, and none is empty.
  std::vector<PronouncedWord> words;
};

struct PronunciationStyle {
  /// `phoneme_tie` joins the letters of one phoneme: "t^ʃ" in "chin", but "tʃ" in "nutshell".
  bool ties = false;
  /// The text's `— … " “ ” ( )` are kept too.
  bool all_punctuation = false;
  /// Whether `Pronunciation::words` is filled, for which each word is also read alone. The phonemes
  /// are the same either way.
  bool words = false;
};

/// The phonemes of what `spoken_words` would give, read by `read` and with the lexicon's IPA.
/// Throws as `phonemes_of` does.
Pronunciation pronounce(std::string_view sentence, std::string_view language,
                        const Lexicon& lexicon, const ClauseReader& read,
                        PronunciationStyle style = {});

/// For phonemes or letters that need no reading. Its words are what stands between their spaces.
Pronunciation pronounce_as_written(std::u32string phonemes);

}  // namespace troupe::text
