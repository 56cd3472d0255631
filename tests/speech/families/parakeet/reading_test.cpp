#include "speech/families/parakeet/reading.hpp"

#include <boost/test/unit_test.hpp>

#include "speech/families/parakeet/languages.hpp"

namespace troupe::speech {
namespace {

constexpr int frame_length = 1280;

struct Said {
  std::string piece;
  int frame = 0;
  float logprob = 0;
};

/// Tokens of one frame each, in 4 s of sound.
PieceText text_of(const std::vector<Said>& said) {
  auto table = std::make_shared<text::TokenTable>();
  std::vector<parakeet::Emission> emissions;
  for (int id = 0; const auto& [piece, frame, logprob] : said) {
    table->set(id, piece);
    emissions.push_back({id++, logprob, frame, 1});
  }
  const audio::Condensed heard(50 * frame_length);
  PieceText text{.words = words_of(emissions, table, heard, frame_length)};
  drop_guessed_ending(text.words, heard);
  return text;
}

BOOST_AUTO_TEST_CASE(a_late_full_stop_does_not_stretch_its_word) {
  const auto words = text_of({{" Hel", 2}, {"lo", 4}, {".", 30}}).words;
  BOOST_REQUIRE(words.size() == 1);
  BOOST_TEST(words[0].word.text == " Hello.");
  BOOST_TEST(words[0].word.start == 0.16);
  BOOST_TEST(words[0].word.end == 0.4);
}

BOOST_AUTO_TEST_CASE(words_are_one_space_apart) {
  BOOST_TEST(text_of({{" sur"}, {" "}, {" un"}, {" "}, {"1"}}).joined() == " sur un 1");
}

BOOST_AUTO_TEST_CASE(only_an_unlikely_bare_word_at_the_very_end_is_a_guess) {
  BOOST_TEST(text_of({{" it", 40}, {" was", 47, -1}}).joined() == " it");
  BOOST_TEST(text_of({{" it", 40}, {" was", 47}}).joined() == " it was");
  BOOST_TEST(text_of({{" it", 40}, {" was", 43, -1}}).joined() == " it was");
  BOOST_TEST(text_of({{" it", 40}, {" was", 47, -1}, {".", 48, -1}}).joined() == " it was.");
  BOOST_TEST(text_of({{" was", 47, -1}}).joined() == " was");
}

BOOST_AUTO_TEST_CASE(a_short_text_follows_its_neighbours_within_its_script) {
  const auto language_of = [](const std::string& words,
                              const std::vector<std::string>& neighbours) {
    PieceText text = text_of({{words}});
    name_languages(text, parakeet_languages(), neighbours);
    return text.words.at(0).language;
  };
  BOOST_TEST(language_of(" Friday.", {}) == "en");
  BOOST_TEST(language_of(" Okay.", {"de"}) == "de");
  BOOST_TEST(language_of(" Ese agente ya ha sido autenticado. Por favor ingrese su número.", {}) ==
             "es");
  BOOST_TEST(language_of(" Да.", {"de", "bg"}) == "bg");
  BOOST_TEST(language_of(" Ναι.", {"de"}) == "el");
  BOOST_TEST(language_of(" Nous avons attendu le train pendant une heure sous la pluie.", {"de"}) ==
             "fr");
}

BOOST_AUTO_TEST_CASE(each_sentence_of_a_mixed_piece_has_its_language) {
  PieceText text =
      text_of({{" He was not an ill disposed young man."},
               {" Ese agente ya ha sido autenticado."},
               {" Por favor ingrese su número de agente seguido por la tecla de número."},
               {" Gracias."}});
  name_languages(text, parakeet_languages(), {});
  std::string languages;
  for (const DecodedWord& decoded : text.words) languages += decoded.language + ' ';
  BOOST_TEST(languages == "en es es es ");
}

BOOST_AUTO_TEST_CASE(only_spanish_keeps_its_inverted_marks) {
  for (const auto& [language, expected] : {std::pair("en", " What?"), std::pair("es", " ¿What?")}) {
    PieceText text = text_of({{" ¿What?"}});
    name_languages(text, {language}, {});
    BOOST_TEST(text.joined() == expected);
  }
}

BOOST_AUTO_TEST_CASE(a_mask_allows_marks_and_the_letters_of_its_scripts) {
  text::TokenTable table;
  for (int id = 0; const char* piece : {" że", " же", "ζε", ".", "7"}) table.set(id++, piece);
  const auto allowed = tokens_by_scripts(table, 6);
  BOOST_TEST((allowed[text::scripts_of_language("pl")] ==
              std::vector{true, false, false, true, true, true}));
  BOOST_TEST((allowed[text::scripts_of_language("uk")] ==
              std::vector{false, true, false, true, true, true}));
  BOOST_TEST(languages_spelt_by(table).size() == 25);
}

}  // namespace
}  // namespace troupe::speech
