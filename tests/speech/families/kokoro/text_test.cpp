#include <boost/test/unit_test.hpp>
#include <random>

#include "speech/families/kokoro/lines.hpp"
#include "text/unicode.hpp"

namespace troupe::speech {
namespace {

std::string letters_of(std::span<const KokoroSymbol> symbols) {
  std::u32string letters;
  for (const KokoroSymbol& symbol : symbols) letters += symbol.letter;
  return text::to_utf8(letters);
}

std::string first_line(std::u32string_view phonemes, LineLimits limits) {
  const auto symbols = in_kokoro_spelling(phonemes, "");
  return letters_of(std::span(symbols).first(line_length(symbols, limits)));
}

BOOST_AUTO_TEST_CASE(espeaks_phonemes_are_spelt_as_in_kokoros_training) {
  const std::initializer_list<std::tuple<const char*, std::u32string_view, std::string_view>> rows{
      {"en-us", U"t^ʃˈe^ɪnd^ʒ", "ʧˈAnʤ"},
      {"en-us", U"nˈʌtʃɛl", "nˈʌtʃɛl"},
      {"en-us", U"wˈɔːɾɚ", "wˈɔTəɹ"},
      {"en-us", U"bˈʌʔn\u0329", "bˈʌtn"},
      {"en-us", U"lˈɪɾə^l", "lˈɪTᵊl"},
      {"en-us", U"fˈɜːst", "fˈɜɹst"},
      {"en-us", U"ɪn ɐ bˈo^ʊt", "ɪn ɐ bˈOt"},
      {"en-us", U"ɐbˈa^ʊt", "əbˈWt"},
      {"en-us", U"mˈoː^ɹ", "mˈɔɹ"},
      {"en-us", U"nˈɔ^ɪz, “ˈa^ɪ”", "nˈYz, “ˈI”"},
      {"en", U"ɡˈə^ʊ", "ɡˈQ"},
      {"en", U"skwˈe^ə", "skwˈɛː"},
      {"en", U"nˈi^ə", "nˈɪə"},
      {"en", U"fˈɜːst", "fˈɜːst"},
      {"it", U"pˈit^sːa", "pˈiʦːa"},
      {"es", U"pˈero xˈuɡo", "pˈero xˈuɡo"},
      {"fr", U"lə- bˈɔ\u0303", "lə bˈɔ\u0303"},
      {"", U"ɪc\u0327 eɾ", "ɪç eɾ"}};
  for (const auto& [voice, phonemes, expected] : rows)
    BOOST_TEST(letters_of(in_kokoro_spelling(phonemes, voice)) == expected);
}

BOOST_AUTO_TEST_CASE(a_line_ends_at_a_pause_if_it_can_and_otherwise_between_words) {
  const std::u32string words = U"one two three four five six seven eight nine";
  BOOST_TEST(first_line(words, {30, 60}) == text::to_utf8(words));
  BOOST_TEST(first_line(words + U" " + words, {30, 60}) == "one two three four five six");
  BOOST_TEST(first_line(U"so, “one two three four,” " + words, {30, 60}) ==
             "so, “one two three four,”");
  BOOST_TEST(first_line(words + U"; " + words, {30, 60}) == text::to_utf8(words + U";"));
  BOOST_TEST(first_line(std::u32string(100, 'a'), {30, 60}).size() == 30U);
}

BOOST_AUTO_TEST_CASE(no_line_is_empty_or_passes_its_limit) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    std::u32string phonemes(1 + random() % 700, 'a');
    const std::u32string_view letters = trial % 2 == 0 ? U"aaaaaaaaaa  ,—”" : U"a ,";
    for (char32_t& letter : phonemes) letter = letters[random() % letters.size()];
    const LineLimits limits = limits_for_listener(random() % 200);
    const std::size_t length = line_length(in_kokoro_spelling(phonemes, ""), limits);
    BOOST_TEST(
        (length >= 1 && length <= std::min({limits.most, longest_kokoro_line, phonemes.size()})));
  }
}

BOOST_AUTO_TEST_CASE(only_the_silence_at_the_ends_is_cut) {
  std::vector<float> samples(24000);
  BOOST_TEST(without_silent_ends(samples).size() == samples.size());
  samples[5000] = samples[23500] = -0.01F;
  const std::span<float> kept = without_silent_ends(samples);
  BOOST_TEST((kept.data() == &samples[3800] && kept.size() == 20200));
}

}  // namespace
}  // namespace troupe::speech
