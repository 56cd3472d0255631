#include "speech/asr/timing/sounds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/utf8.hpp"
#include "text/normal_forms.hpp"
#include "text/unicode.hpp"
#include "text/word_breaks.hpp"

namespace troupe::speech::timing {
namespace {

using audio::BandLevels;

/// A frame's five bands, each from 0 at the background to 1 at the speech's level; the mean of the
/// first four over the frames around it; and 1.
using Features = std::array<float, 7>;

struct SoundFacts {
  std::u32string_view letters;
  float frames;  // For each letter.
  float share;   // Of all frames.
  Features weights;
};

// The weights are a logistic regression, fitted to five minutes of LJ Speech and LibriSpeech, also
// with noise and through a telephone's band. PocketSphinx's forced alignment gave the words' times.
constexpr std::array<SoundFacts, any_speech> sound_facts{{
    {U"", 0, 0.147F, {-0.6F, -2.9F, 4.5F, 4.0F, -1.4F, -9.2F, 2.6F}},
    {U"aoæøαοωаояъ", 8, 0.164F, {3.3F, 8.0F, 2.8F, 2.9F, -0.2F, -1.4F, -1.6F}},
    {U"eiuyıœεηιυеиіуыэюєј", 7, 0.205F, {4.2F, 6.7F, 1.0F, 5.3F, -0.1F, -3.2F, -0.7F}},
    {U"lrwłλρлрљ", 7, 0.092F, {2.6F, 6.8F, 2.7F, -2.3F, 0.4F, 3.7F, -1.7F}},
    {U"mnμνмнњ", 7, 0.074F, {7.1F, 1.8F, 0.7F, 0.8F, -0.7F, 3.3F, -2.0F}},
    {U"jsxzζξσψжзсцчшщ", 10, 0.088F, {1.2F, 0.4F, 1.2F, 0.4F, 6.0F, 1.0F, -0.6F}},
    {U"fhvðþβγδθφχвфх", 5, 0.053F, {0.4F, -0.5F, 2.1F, 2.4F, 1.5F, 5.5F, -0.7F}},
    {U"bdgđбгґд", 5, 0.041F, {2.4F, -0.8F, 1.1F, 0.7F, 0.3F, 6.3F, -0.9F}},
    {U"ckpqtκπτкпт", 7, 0.136F, {-2.2F, 1.2F, 1.8F, 1.4F, 2.0F, 6.1F, 0.3F}},
}};

SpeltSound sound_of(char32_t letter) {
  constexpr char32_t first_syllable = 0x2E80;  // Kana and Chinese characters.
  constexpr SpeltSound digit{any_speech, 30};
  constexpr SpeltSound syllable{any_speech, 18};
  constexpr SpeltSound other{any_speech, 7};
  for (int sound = 0; const SoundFacts& facts : sound_facts) {
    if (facts.letters.find(letter) != std::u32string_view::npos)
      return {static_cast<Sound>(sound), facts.frames};
    ++sound;
  }
  if (text::category_of(letter) == UTF8PROC_CATEGORY_ND) return digit;
  return letter >= first_syllable ? syllable : other;
}

float percentile(std::vector<float> values, std::size_t percent) {
  const auto place = values.begin() + (values.size() - 1) * percent / 100;
  std::ranges::nth_element(values, place);
  return *place;
}

/// Scaling each band by itself takes out the microphone, the line and steady noise.
void scale_band(std::span<const BandLevels> levels, const std::vector<bool>& has_word,
                std::size_t band, std::span<Features> features) {
  constexpr float flicker_of_noise = 3;  // In dB, as the ranges are.
  constexpr float least_range = 12;
  constexpr float most_range = 38;
  std::vector<float> all;
  std::vector<float> in_words;
  for (std::size_t frame = 0; frame < levels.size(); ++frame) {
    all.push_back(levels[frame][band]);
    if (has_word[frame]) in_words.push_back(all.back());
  }
  const float top = percentile(std::move(in_words), 95);
  const float range =
      std::clamp(top - percentile(std::move(all), 10) - flicker_of_noise, least_range, most_range);
  for (std::size_t frame = 0; frame < levels.size(); ++frame)
    features[frame].at(band) = std::clamp(1 + (levels[frame][band] - top) / range, 0.0F, 1.1F);
}

std::vector<Features> features_of(std::span<const BandLevels> levels,
                                  const std::vector<bool>& has_word) {
  constexpr int reach = 8;
  constexpr int voiced_bands = 4;
  std::vector<Features> features(levels.size());
  for (std::size_t band = 0; band < BandLevels().size(); ++band)
    scale_band(levels, has_word, band, features);
  const auto count = static_cast<int>(features.size());
  for (int frame = 0; frame < count; ++frame) {
    float sum = 0;
    for (int near = frame - reach; near <= frame + reach; ++near) {
      const Features& bands = features[std::clamp(near, 0, count - 1)];
      sum += std::accumulate(bands.begin(), bands.begin() + voiced_bands, 0.0F);
    }
    features[frame][5] = sum / (voiced_bands * (2 * reach + 1));
    features[frame][6] = 1;
  }
  return features;
}

HeardFrame hear_frame(const Features& features) {
  constexpr float audible = 0.35F;
  HeardFrame heard{.is_audible = std::ranges::max(std::span(features).first(5)) > audible};
  float total = 0;
  for (std::size_t sound = 0; sound < sound_facts.size(); ++sound) {
    const Features& weights = sound_facts.at(sound).weights;
    total += heard.odds.at(sound) =
        std::exp(std::inner_product(weights.begin(), weights.end(), features.begin(), 0.0F));
  }
  heard.silence_probability = heard.odds[silence] / total;
  for (std::size_t sound = 0; sound < sound_facts.size(); ++sound)
    heard.odds.at(sound) /= total * sound_facts.at(sound).share;
  heard.odds[any_speech] = (1 - heard.silence_probability) / (1 - sound_facts[silence].share);
  return heard;
}

}  // namespace

std::vector<SpeltSound> spelt_sounds(std::string_view word) {
  constexpr float share_of_repeat = 0.4F;  // Two like letters in a row are mostly one sound.
  std::vector<SpeltSound> sounds;
  for (const char32_t letter : base::code_points(text::without_case_or_accents(word))) {
    if (!text::is_letter_or_digit(letter)) continue;
    const SpeltSound next = sound_of(letter);
    if (sounds.empty() || sounds.back().sound != next.sound) {
      sounds.push_back(next);
    } else {
      sounds.back().frames += next.frames * (next.sound == any_speech ? 1 : share_of_repeat);
    }
  }
  if (sounds.empty()) sounds.push_back({any_speech, 5});
  return sounds;
}

std::vector<HeardFrame> hear_sounds(std::span<const BandLevels> levels,
                                    const std::vector<bool>& has_word) {
  std::vector<HeardFrame> frames(levels.size());
  std::ranges::transform(features_of(levels, has_word), frames.begin(), hear_frame);
  return frames;
}

}  // namespace troupe::speech::timing
