#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "audio/band_levels.hpp"

// The few kinds of sound that both a word's letters and a recording's spectrum tell of. They are so
// broad that a letter is of the same kind in most languages.
namespace troupe::speech::timing {

enum Sound {
  silence,
  open_vowel,
  close_vowel,
  liquid,
  nasal,
  sibilant,
  weak_fricative,
  voiced_stop,
  voiceless_stop,
  any_speech,  ///< For digits, and for letters of other alphabets than Latin, Greek and Cyrillic.
  sound_count,
};

struct SpeltSound {
  Sound sound = any_speech;
  float frames = 0;  ///< How long it usually lasts.
};

/// At least one.
std::vector<SpeltSound> spelt_sounds(std::string_view word);

struct HeardFrame {
  /// How much likelier each sound is in this frame than it is on the whole.
  std::array<float, sound_count> odds{};
  float silence_probability = 0;
  bool is_audible = false;  ///< Some band is well above its background.
};

/// `has_word` tells which frames set the level of the speech. It is true of at least one.
std::vector<HeardFrame> hear_sounds(std::span<const audio::BandLevels> levels,
                                    const std::vector<bool>& has_word);

}  // namespace troupe::speech::timing
