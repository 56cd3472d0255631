#include "text/aloud/phonemes.hpp"

#include <boost/test/unit_test.hpp>
#include <future>
#include <random>

#include "tests/support/errors.hpp"
#include "text/espeak/espeak.hpp"

namespace troupe::text {
namespace {

Espeak& espeak() {
  static Espeak shared;
  return shared;
}

std::u32string phonemes_in(const std::string& voice, std::string_view text) {
  std::u32string phonemes = phonemes_of(text, espeak().reader_for(voice));
  std::erase(phonemes, phoneme_tie);
  return phonemes;
}

std::u32string english(std::string_view text) { return phonemes_in("en-us", text); }

/// How often `sound` is in the phonemes of `unit` written `times` over.
std::ptrdiff_t count_of(char32_t sound, std::string_view unit, int times) {
  std::string text;
  for (int time = 0; time < times; ++time) text += unit;
  return std::ranges::count(english(text), sound);
}

/// It gives a text back as its phonemes, unless that has `poison` in it.
ClauseReader failing_on(std::string_view poison) {
  return [=](std::string_view text) -> Reading {
    if (text.find(poison) != std::string_view::npos) return {.failure = "it crashed"};
    return {{{.phonemes = std::string(text)}}};
  };
}

std::string marks_in(std::string_view text) {
  std::string marks;
  for (const char32_t phoneme : english(text)) {
    if (std::u32string_view(U".?!,:;").find(phoneme) != std::u32string_view::npos)
      marks += static_cast<char>(phoneme);
  }
  return marks;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(phonemes)

BOOST_AUTO_TEST_CASE(are_ipa_with_the_punctuation_put_back) {
  BOOST_CHECK(english("Hello, world.") == U"həlˈoʊ, wˈɜːld.");
  BOOST_CHECK(english("Hello,") == U"həlˈoʊ, ");
  BOOST_CHECK(english("Hello") == U"həlˈoʊ");
  BOOST_TEST(marks_in(R"(A "word," then (this) one; yes: no — why?!)") == ",;:;?");
  BOOST_TEST(marks_in("Wait... what… now...") == ",,.");
  BOOST_TEST(marks_in("It is 3.5, or 1,000, I") == ",,");
  BOOST_TEST(marks_in("Cats, dogs, etc.,") == ",,,");
}

BOOST_AUTO_TEST_CASE(are_decomposed_and_name_no_language) {
  BOOST_CHECK(phonemes_in("de", "ich").ends_with(U"c\u0327"));
  BOOST_CHECK(phonemes_in("de", "für the Leute").find(U" ðə ") != std::u32string::npos);
}

BOOST_AUTO_TEST_CASE(take_no_commands) {
  BOOST_CHECK(english("[[kat]] [[[D@]]]") == english("[ [kat]] [ [ [D@]]]"));
  BOOST_CHECK(english("<speak>so</speak>").starts_with(U"spˈiːk"));
  BOOST_CHECK(english("one \x01"
                      "20S two") == english("one 20S two"));
  BOOST_CHECK(english(std::string_view("one\0two\xFF", 8)) == english("one two"));
  BOOST_CHECK(english(" . ").empty());
}

BOOST_AUTO_TEST_CASE(do_not_depend_on_the_text_before) {
  constexpr std::array parts{"I", "a", "é", ", ", ".", "..", "...", " ", "?", "\"", "3", "Я", "हि"};
  const std::u32string alone = english("Then go.");
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::string before;
    for (int part = 0; part < 5; ++part) before += parts.at(random() % parts.size());
    english(before);
    BOOST_TEST((english("Then go.") == alone), "after " << before);
  }
}

BOOST_AUTO_TEST_CASE(are_the_same_on_threads_with_other_languages) {
  const auto stays_the_same = [](const std::string& voice) {
    const std::u32string alone = phonemes_in(voice, "Hotel 12, Taxi.");
    return std::async(std::launch::async, [=] {
      for (int round = 0; round < 100; ++round) {
        if (phonemes_in(voice, "Hotel 12, Taxi.") != alone) return false;
      }
      return true;
    });
  };
  std::array threads{stays_the_same("en-us"), stays_the_same("de"), stays_the_same("es")};
  for (auto& thread : threads) BOOST_TEST(thread.get());
}

BOOST_AUTO_TEST_CASE(are_all_there_for_texts_that_overrun_its_buffers) {
  for (const int times : {70, 85, 300}) {
    BOOST_TEST(count_of(U'e', "A.", times) == times);
    BOOST_TEST(count_of(U'b', "ba", times) == times);
    BOOST_TEST(count_of(U'b', "B", times) == times);
    BOOST_TEST(count_of(U'v', "777777 ", times) == 6 * times);
    BOOST_TEST(count_of(U'z', "字", times) == times);
  }
}

BOOST_AUTO_TEST_CASE(come_from_smaller_parts_of_a_text_that_fails) {
  BOOST_CHECK(phonemes_of("one two three four", failing_on("two three")) == U"one two three four");
  BOOST_CHECK(phonemes_of("a long-word ends", failing_on("g-w")) == U"a long- word ends");
  BOOST_CHECK(phonemes_of("so жжжж", failing_on("жжж")) == U"so жж жж");
}

BOOST_AUTO_TEST_CASE(are_an_error_if_one_character_fails) {
  BOOST_TEST(test::fails_with(ErrorCode::internal, {"cannot read \"ж\": it crashed"},
                              [] { phonemes_of("a word with ажа in it", failing_on("ж")); }));
}

BOOST_AUTO_TEST_CASE(need_a_voice_that_is_installed) {
  BOOST_TEST(test::is_unavailable({"eSpeak", "zz"}, [] { phonemes_in("zz", "Hello"); }));
  BOOST_TEST(test::is_unavailable({"eSpeak"}, [] { phonemes_in("../lang/gmw/de", "Hello"); }));
  BOOST_CHECK(english("Hello") == U"həlˈoʊ");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::text
