#include <boost/test/unit_test.hpp>
#include <random>
#include <sstream>

#include "speech/asr/align/alignment.hpp"
#include "speech/asr/align/corridor.hpp"
#include "speech/asr/align/departures.hpp"
#include "speech/asr/words.hpp"
#include "troupe/transcript_formats.hpp"
#include "troupe/transcription.hpp"

namespace troupe::speech {
namespace {

/// Word number n lasts from second n to second n + 1.
Transcript heard_as(const std::string& text) {
  Transcript heard;
  std::istringstream words(text);
  bool starts_segment = true;
  for (std::string word; words >> word; ++heard.duration) {
    if (starts_segment) heard.segments.push_back({.language = "en"});
    heard.segments.back().words.push_back({' ' + word, heard.duration, heard.duration + 1, 0.9F});
    starts_segment = ends_sentence(word);
  }
  return heard;
}

Transcript aligned(const std::string& script, const std::string& heard) {
  return align_script(read_script(script), heard_as(heard));
}

/// As in "Hello@0 [there]@1 | Next@1". Brackets mark what is unspoken, and bars part segments.
std::string with_starts(const Transcript& transcript) {
  std::ostringstream shown;
  for (const TranscriptSegment& segment : transcript.segments) {
    if (&segment != transcript.segments.data()) shown << " |";
    for (const Word& word : segment.words) {
      const std::string bare = word.text.substr(word.text.starts_with(' ') ? 1 : 0);
      shown << ' ' << (word.is_unspoken ? '[' + bare + ']' : bare) << '@' << word.start;
    }
  }
  return shown.str().substr(1);
}

std::string script_words(const std::string& file) {
  std::string shown;
  for (const ScriptWord& word : read_script(file).words) shown += word.text + '|';
  return shown;
}

std::string refusal_of(const std::string& script, const std::string& heard = "one two") try {
  aligned(script, heard);
  return "";
} catch (const Error& error) {
  BOOST_TEST((error.code() == ErrorCode::invalid_input));
  return error.what();
}

/// Sentences of made-up words, of which a few are as common as "the" is.
std::vector<std::string> made_up_sentences(int count, std::mt19937& random) {
  std::vector<std::string> sentences(count);
  for (std::string& sentence : sentences) {
    for (auto words = 5 + random() % 12; words > 0; --words) {
      std::mt19937 spelling(random() % 3 == 0 ? random() % 8 : random() % 3000);
      sentence += ' ';
      for (auto letters = 2 + spelling() % 7; letters > 0; --letters)
        sentence += static_cast<char>('a' + spelling() % 26);
    }
    sentence += '?';
  }
  return sentences;
}

BOOST_AUTO_TEST_SUITE(scripts)

BOOST_AUTO_TEST_CASE(keep_their_words_case_and_punctuation) {
  BOOST_TEST(with_starts(
                 aligned("“WELL,” said Zoë — it’s\nfine ! » Go.", "well said zoe it's fine. Go")) ==
             "“WELL,”@0 said@1 Zoë@2 —@3 it’s@3 fine@4 !@5 »@5 | Go.@5");
}

BOOST_AUTO_TEST_CASE(are_read_from_subtitles_however_they_were_saved) {
  const std::string expected = " Fish| &| café,| 1| <| 2| 1984|";
  for (const char* file :
       {"Fish & café,\n1 < 2\n\n1984", "\uFEFFFish\t&\u00A0cafe\u0301,\r1 < 2\r1984\r\x1A",
        "1\r\n00:00:01,000 --> 00:00:02,000 X1:4\r\n{\\an8}<i>Fish</i> & café,\r\n1 < 2\r\n\r\n"
        "2\r\n0:00:03.5-->0:00:04.0\r\n<FONT color=\"red\">1984</FONT>\r\n",
        "1\n00:00:01,000 --> 00:00:02,000\nFish & café, 1 < 2\n\uFEFF2\n00:00:03,000 --> "
        "00:00:04,000\n1984",
        "WEBVTT title\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nfirst\n00:01.000 --> "
        "00:02.000 line:0\n<v Ann>Fish &amp; <00:01.500><c.x>caf&#xE9;,</c>\n1&nbsp;&lt; 2\n\n"
        "NOTE not this\n\n2\n00:03.000 --> 00:04.000\n<ruby>1984<rt>year</rt></ruby>\n"}) {
    BOOST_TEST(script_words(file) == expected);
  }
  BOOST_TEST(script_words(std::string("\xFF\xFEH\0i\0", 6)) == " Hi|");
}

BOOST_AUTO_TEST_CASE(without_spaces_are_timed_by_the_character_in_either_chinese) {
  BOOST_TEST(script_words("「你好」，\n世界。OK 了") == "「你|好」，|世|界。|OK| 了|");
  BOOST_TEST(with_starts(aligned("這個問題", "这 个 问题")) == "這@0 個@1 問@2 題@2.5");
}

BOOST_AUTO_TEST_CASE(may_spell_numbers_and_compounds_otherwise) {
  BOOST_TEST(with_starts(
                 aligned("in 1455 the mother-in-law could not login at twenty one sharp",
                         "in fourteen fifty five the mother in law couldnot log in at 21 sharp")) ==
             "in@0 1455@1 the@4 mother-in-law@5 could@8 not@8.583 login@9 at@11 twenty@12 "
             "one@12.615 sharp@13");
}

BOOST_AUTO_TEST_CASE(give_a_misheard_word_its_place) {
  const Transcript result = aligned("please call Siobhan today", "please call shivon today");
  BOOST_TEST(with_starts(result) == "please@0 call@1 Siobhan@2 today@3");
  BOOST_TEST(result.segments[0].words[2].probability < 0.5F);
  BOOST_TEST(departures_from_script(result).empty());
}

BOOST_AUTO_TEST_CASE(keep_a_few_unspoken_words_in_their_sentence) {
  BOOST_TEST(with_starts(aligned("Open the big door. And close it again now.",
                                 "Open the door. Close it again.")) ==
             "Open@0 the@1 [big]@2 door.@2 | [And]@3 close@3 it@4 again@5 [now.]@6");
  const Transcript year =
      aligned("It began in two thousand and twenty one with rain.", "It began in with rain.");
  BOOST_TEST(year.segments.size() == 1);
  BOOST_TEST(format_vtt(year).find("thousand") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(mark_what_either_text_has_alone) {
  const Transcript result = aligned(
      "Never said at all. The train left early. The train was painted green. We walked home slowly "
      "and sadly.",
      "The train left early. Sorry, one moment please. We walked home slowly and sadly.");
  BOOST_TEST(
      with_starts(result) ==
      "[Never]@0 [said]@0 [at]@0 [all.]@0 | The@0 train@1 left@2 early.@3 | [The]@4 [train]@4 "
      "[was]@4 [painted]@4 [green.]@4 | We@8 walked@9 home@10 slowly@11 and@12 sadly.@13");
  BOOST_TEST(
      (result.unscripted == std::vector<UnscriptedSpeech>{{"Sorry, one moment please.", 4, 8}}));
  BOOST_TEST(format_srt(result).find("green") == std::string::npos);
  BOOST_TEST(format_vtt(result).find("Never") == std::string::npos);
  const std::vector<std::string> warnings = departures_from_script(result);
  BOOST_TEST_REQUIRE(warnings.size() == 4);
  BOOST_TEST(warnings[1] ==
             "at 4.0 s, the script's \"The train was painted green.\" was not heard, and has no "
             "subtitles");
}

BOOST_AUTO_TEST_CASE(that_cannot_be_timed_are_refused_with_the_cause) {
  const auto has = [](const std::string& text, const char* part) {
    return text.find(part) != std::string::npos;
  };
  BOOST_TEST(has(refusal_of("the cat sat on the mat", "we flew to the moon and back"),
                 "another recording"));
  BOOST_TEST(has(refusal_of("Hello, this is the bank. I lost my card on a train last week.",
                            "Hello, this is the bank. Please send me some more cheques today."),
                 "another recording"));
  BOOST_TEST(has(refusal_of("one two", ""), "no speech"));
  BOOST_TEST(has(refusal_of(" ... \n"), "no words"));
  BOOST_TEST(has(refusal_of("WEBVTT\n\nNOTE one two\n"), "no words"));
  BOOST_TEST(has(refusal_of("one\ncaf\xE9 two"), "line 2 is not text"));
  BOOST_TEST(has(refusal_of(std::string(Transcription::longest_script + 1, 'a')), "16 MiB"));
  std::string many;
  for (std::size_t count = 0; count <= Transcription::most_script_words; ++count) many += "a ";
  BOOST_TEST(has(refusal_of(many), "more than 500000 words"));
}

BOOST_AUTO_TEST_CASE(of_hours_that_repeat_keep_their_times_beside_cut_and_added_sentences) {
  std::mt19937 random(1);
  const std::vector<std::string> sentences = made_up_sentences(30, random);
  std::string heard;
  std::string script;
  std::vector<double> starts;  // Of the script's words, or -1 for an added one.
  double second = 0;
  for (int number = 0; number < 2700; ++number) {
    const std::string& sentence = sentences[number % sentences.size()];
    const bool is_cut = random() % 10 == 0;
    heard += sentence;
    script += is_cut ? "" : sentence;
    for (auto words = std::ranges::count(sentence, ' '); words > 0; --words, ++second) {
      if (!is_cut) starts.push_back(second);
    }
    if (random() % 10 != 0) continue;
    const std::string added = made_up_sentences(1, random).front();
    script += added;
    starts.insert(starts.end(), std::ranges::count(added, ' '), -1);
  }
  int moved = 0;
  int unmarked = 0;
  auto start = starts.begin();
  for (const TranscriptSegment& segment : aligned(script, heard).segments) {
    for (const Word& word : segment.words) {
      if (*start >= 0 && word.start != *start) ++moved;
      if (*start++ < 0 && !word.is_unspoken) ++unmarked;
    }
  }
  BOOST_TEST((start == starts.end()));
  BOOST_TEST(moved == 0);
  BOOST_TEST(unmarked < std::ranges::count(starts, -1) / 100);
}

BOOST_AUTO_TEST_CASE(may_be_an_excerpt_or_hold_the_recording_as_one) {
  std::mt19937 random(2);
  std::array<std::string, 3> parts;
  for (std::string& part : parts) {
    for (const std::string& sentence : made_up_sentences(200, random)) part += sentence;
  }
  const std::string whole = parts[0] + parts[1] + parts[2];
  const Transcript excerpt = aligned(parts[1], whole);
  BOOST_TEST(excerpt.segments.front().start == std::ranges::count(parts[0], ' '));
  BOOST_TEST(excerpt.unscripted.size() == 2);
  const Transcript book = aligned(whole, parts[1]);
  BOOST_TEST(book.segments.front().text == parts[0]);
  BOOST_TEST(book.segments.back().text == parts[2]);
  BOOST_TEST(book.segments.back().is_unspoken);
}

BOOST_AUTO_TEST_CASE(are_searched_in_a_narrow_corridor_whatever_they_hold) {
  constexpr int count = 20'000;
  const std::vector<Term> one_word(count, {.spelling = 1});
  const std::vector<Term> another(count, {.spelling = 2});
  for (const auto* heard : {&one_word, &another}) {
    int places = 0;
    for (const auto [least, most] : find_corridor(one_word, *heard)) places += most - least + 1;
    BOOST_TEST(places < 500 * count);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::speech
