#include "audio/condensed.hpp"

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <random>

namespace troupe::audio {
namespace {

constexpr int kept_margin = samples_in(0.2);

/// A tone that swells and fades five times a second, as syllables do.
void add_syllables(std::vector<float>& sound, double seconds, float level) {
  for (int i = 0; i < samples_in(seconds); ++i)
    sound.push_back(level * static_cast<float>(std::cos(i * 0.3) * (1.2 + std::cos(i * 0.002))));
}

void add_hiss(std::vector<float>& sound, double seconds) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> hiss(-1e-4F, 1e-4F);
  for (int i = 0; i < samples_in(seconds); ++i) sound.push_back(hiss(random));
}

BOOST_AUTO_TEST_CASE(zeros_around_a_sound_do_not_change_what_is_kept) {
  std::vector<float> sound;
  add_hiss(sound, 0.1);
  add_syllables(sound, 1, 0.3F);
  std::vector<float> padded(12345);
  padded.insert(padded.end(), sound.begin(), sound.end());
  padded.resize(padded.size() + 777);
  const Condensed alone(sound, kept_margin);
  const Condensed among_zeros(padded, kept_margin);
  BOOST_TEST(alone.length() >= samples_in(1));
  BOOST_TEST((among_zeros.samples_from(padded) == alone.samples_from(sound)));
  BOOST_TEST(among_zeros.original_of(500) == alone.original_of(500) + 12345);
}

BOOST_AUTO_TEST_CASE(a_silence_is_cut_short_and_a_faint_speaker_is_kept) {
  std::vector<float> sound;
  add_syllables(sound, 2, 0.3F);
  add_hiss(sound, 3);
  add_syllables(sound, 2, 0.01F);
  const Condensed condensed(sound, kept_margin);
  BOOST_TEST(condensed.length() >= samples_in(4.4));
  BOOST_TEST(condensed.length() <= samples_in(4.6));
  const std::vector<float> samples = condensed.samples_from(sound);
  for (int i = 0; i < condensed.length(); i += 97)
    BOOST_TEST(samples[i] == sound[condensed.original_of(i)]);
  BOOST_TEST(condensed.original_of(condensed.length() + 5) == std::ssize(sound));
}

BOOST_AUTO_TEST_CASE(nothing_is_left_of_silence) {
  std::vector<float> sound;
  BOOST_TEST(Condensed(sound, kept_margin).length() == 0);
  sound.resize(5000);
  BOOST_TEST(Condensed(sound, kept_margin).length() == 0);
}

BOOST_AUTO_TEST_CASE(steady_noise_that_could_hide_words_is_kept) {
  std::vector<float> sound;
  add_hiss(sound, 5);
  std::vector<float> speech;
  add_syllables(speech, 1, 2e-4F);
  std::ranges::transform(speech, sound, sound.begin(), std::plus());
  BOOST_TEST(Condensed(sound, kept_margin).length() >= samples_in(4.99));
}

}  // namespace
}  // namespace troupe::audio
