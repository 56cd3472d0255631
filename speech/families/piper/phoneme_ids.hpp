#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "speech/families/piper/voice_config.hpp"

namespace troupe::speech {

/// The phonemes of a voice without eSpeak: the text's letters, decomposed, in a case that it has.
std::u32string letters_of(std::string_view text, const VoiceConfig& voice);

struct PhonemeRun {
  std::vector<std::int32_t> ids;
  std::size_t opening_ids = 0;  ///< How many are before those of the first phoneme.
  /// For each id of a phoneme or of the pad after it, the place of that phoneme in the sentence.
  std::vector<std::size_t> sources;
};

/// Cuts phonemes into runs of at most `most_ids` ids, at the strongest pauses, and frames each as
/// the voice was trained: start, pad, each phoneme and a pad, end. Phonemes that the voice lacks
/// are left out, and so are runs with nothing but punctuation.
std::vector<PhonemeRun> phoneme_ids(std::u32string_view phonemes, const VoiceConfig& voice,
                                    std::size_t most_ids);

}  // namespace troupe::speech
