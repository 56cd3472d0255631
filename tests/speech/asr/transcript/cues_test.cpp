#include "speech/asr/transcript/cues.hpp"

#include <algorithm>
#include <array>
#include <boost/test/unit_test.hpp>
#include <random>

#include "tests/speech/asr/transcript/transcripts.hpp"
#include "text/utf8.hpp"

namespace troupe::test {
namespace {

using speech::Cue;
using speech::make_cues;

/// Lines are parted by "/" and cues by "|".
std::string layout(const Transcript& transcript) {
  std::string text;
  for (const Cue& cue : make_cues(transcript)) {
    text += (text.empty() ? "" : "|") + cue.lines.front();
    if (cue.lines.size() > 1) text += "/" + cue.lines[1];
  }
  return text;
}

std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

std::string without_blanks(std::string text) {
  std::erase_if(text, [](unsigned char byte) { return byte <= ' '; });
  return text;
}

Transcript random_transcript(std::mt19937& random) {
  const auto pick = [&](const auto& choices) { return choices[random() % choices.size()]; };
  const std::vector<std::string> texts{" a",  " word", " über,", " end.", "-ish", "日本",   "語。",
                                       " \n", "",      " x\ny",  " -->",  " <b>", "e\u0301"};
  Transcript transcript;
  double now = 0;
  for (int segment = 0; segment < 6; ++segment) {
    std::vector<Word> words(1 + random() % 40);
    const bool instant = random() % 5 == 0;
    for (Word& word : words) {
      word.text = random() % 25 == 0 ? repeated(pick(texts), random() % 120) : pick(texts);
      word.start = now += instant ? 0 : pick(std::array{0., 0., 0., 0., 0., 0.0004, 0.4, 1.2});
      word.end = now += instant ? 0 : pick(std::array{0., 0.0005, 0.1, 0.2, 0.2, 0.3, 0.6, 9.});
    }
    transcript.append(transcript_of(words));
  }
  return transcript;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(cues)

BOOST_AUTO_TEST_CASE(sentences_get_their_own_cues_and_lines_are_balanced) {
  BOOST_TEST(
      layout(spoken_evenly("We met Mr. Smith at noon. He had walked all the way from the "
                           "harbour to the town hall.")) ==
      "We met Mr. Smith at noon.|He had walked all the way from/the harbour to the town hall.");
}

BOOST_AUTO_TEST_CASE(a_long_sentence_breaks_at_its_commas) {
  BOOST_TEST(layout(spoken_evenly("When the rain had stopped, and the road was dry again, we took "
                                  "the old bicycles out of the shed and rode down to the sea.")) ==
             "When the rain had stopped,/and the road was dry again,|"
             "we took the old bicycles out of/the shed and rode down to the sea.");
}

BOOST_AUTO_TEST_CASE(a_long_pause_ends_a_cue) {
  BOOST_TEST(layout(transcript_of({{" one", 0, 1}, {" two", 1.9, 2.5}, {" three", 3.6, 4}})) ==
             "one two|three");
}

BOOST_AUTO_TEST_CASE(a_short_cue_stays_until_it_can_be_read) {
  const auto cues = make_cues(transcript_of({{" Oh.", 1, 1.1}, {" Yes.", 5, 5.1}}));
  BOOST_REQUIRE_EQUAL(cues.size(), 2);
  BOOST_TEST(cues[0].end.count() == 1700);
  BOOST_TEST(cues[1].end.count() == 5100);
}

BOOST_AUTO_TEST_CASE(text_without_spaces_is_counted_in_code_points) {
  BOOST_TEST(layout(transcript_of({{repeated("語", 42), 0, 5}})) == repeated("語", 42));
  BOOST_TEST(layout(transcript_of({{repeated("語", 60), 0, 5}})) ==
             repeated("語", 30) + "/" + repeated("語", 30));
}

BOOST_AUTO_TEST_CASE(an_accent_stays_with_its_letter) {
  BOOST_TEST(layout(transcript_of({{repeated("e\u0301", 23), 0, 2}})) ==
             repeated("e\u0301", 11) + "/" + repeated("e\u0301", 12));
}

BOOST_AUTO_TEST_CASE(any_words_keep_the_limits_and_lose_no_text) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    std::mt19937 random(seed);
    const Transcript transcript = random_transcript(random);
    std::string shown;
    speech::Milliseconds reached{};
    for (const Cue& cue : make_cues(transcript)) {
      BOOST_REQUIRE(reached <= cue.start && cue.start < cue.end);
      BOOST_REQUIRE_LE((cue.end - cue.start).count(), 7000);
      BOOST_REQUIRE(cue.lines.size() == 1 || cue.lines.size() == 2);
      reached = cue.end;
      for (const std::string& line : cue.lines) {
        const auto length = std::ranges::count_if(line, [](char c) { return (c & 0xC0) != 0x80; });
        BOOST_REQUIRE(length >= 1 && length <= 42);
        BOOST_REQUIRE(line == text::valid_utf8(line) && line.find('\n') == std::string::npos);
        shown += line;
      }
    }
    BOOST_REQUIRE_EQUAL(without_blanks(shown), without_blanks(transcript.text()));
    BOOST_REQUIRE_LE(reached.count(), transcript.duration * 1000 + 100);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
