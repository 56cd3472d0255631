#include "speech/asr/transcript/cues.hpp"

#include <algorithm>
#include <array>
#include <boost/test/unit_test.hpp>
#include <random>

#include "base/utf8.hpp"
#include "tests/speech/asr/transcript/transcripts.hpp"
#include "text/lines/width.hpp"
#include "text/utf8.hpp"
#include "troupe/error.hpp"

namespace troupe::test {
namespace {

using speech::Cue;

std::vector<Cue> cues_of(const Transcript& transcript, const CueLimits& limits = {}) {
  return speech::make_cues(transcript, limits, speech::Names::in_text);
}

/// Each cue's start and end, as in "0-1000 1200-2200".
std::string times(const Transcript& transcript, const CueLimits& limits = {}) {
  std::string text;
  for (const Cue& cue : cues_of(transcript, limits)) {
    if (!text.empty()) text += ' ';
    text += std::to_string(cue.start.count()) + '-' + std::to_string(cue.end.count());
  }
  return text;
}

/// A word for each character, as a model gives Chinese and Japanese.
Transcript spoken_by_character(std::string_view text, const char* language) {
  std::vector<Word> words;
  for (double start = 0; !text.empty(); start += 0.2)
    words.push_back({std::string(base::take_character(text).bytes), start, start + 0.2});
  Transcript transcript = transcript_of(words);
  transcript.segments[0].language = language;
  return transcript;
}

/// Each word is by another speaker than the one before.
Transcript in_turns(const std::vector<Word>& words) {
  Transcript transcript;
  for (const Word& word : words) {
    transcript.append(transcript_of({word}));
    transcript.segments.back().speaker += transcript.segments.size() % 2 == 1 ? 'A' : 'B';
  }
  return transcript;
}

/// Lines are parted by "/" and cues by "|".
std::string layout(const Transcript& transcript, const CueLimits& limits = {}) {
  std::string text;
  for (const Cue& cue : cues_of(transcript, limits)) {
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
  BOOST_TEST(layout(transcript_of(
                 {{" one", 0, 1}, {" two", 1.9, 2.5}, {" three", 3.7, 4}, {" four", 4, 5}})) ==
             "one two|three four");
}

BOOST_AUTO_TEST_CASE(a_last_word_is_not_left_alone) {
  BOOST_TEST(layout(transcript_of({{" Send", 0, 1}, {" me", 1, 2}, {" one.", 3.1, 4}})) ==
             "Send me one.");
  BOOST_TEST(layout(spoken_evenly("They told us all about it, Elizabeth.", 0.6),
                    {.line_width = 30, .cue_lines = 1}) == "They told us all|about it, Elizabeth.");
}

BOOST_AUTO_TEST_CASE(short_sentences_share_a_cue) {
  BOOST_TEST(layout(spoken_evenly("Hi. Yes. My debit card. Bye.")) ==
             "Hi. Yes. My debit card. Bye.");
}

BOOST_AUTO_TEST_CASE(a_cue_stays_until_it_is_read) {
  Transcript transcript = transcript_of({{" Oh.", 1, 1.1}, {" Incomprehensibilities!", 5, 5.5}});
  transcript.duration = 20;
  BOOST_TEST(times(transcript) == "1000-2000 5000-6294");
  BOOST_TEST(times(transcript, {.min_cue_duration = 3, .reading_speed = 4}) ==
             "1000-4000 5000-10500");
  BOOST_TEST(times(transcript, {.max_cue_duration = 3, .reading_speed = 1}) ==
             "1000-4000 5000-8000");
}

BOOST_AUTO_TEST_CASE(a_last_cue_comes_early_rather_than_outlast_the_recording) {
  BOOST_TEST(times(transcript_of({{" Bye.", 5, 5.6}})) == "4600-5600");
  BOOST_TEST(times(transcript_of({{" Bye.", 5, 5.1}})) == "4500-5100");
}

BOOST_AUTO_TEST_CASE(a_short_reply_has_its_own_cue_and_takes_time_from_both_sides) {
  const Transcript call = in_turns({{" Ready?", 0, 3}, {" Yes.", 3, 3.2}, {" Good.", 3.2, 6}});
  BOOST_TEST(layout(call) == "A: Ready?|B: Yes.|A: Good.");
  BOOST_TEST(times(call) == "0-2600 2600-3600 3600-6000");
}

BOOST_AUTO_TEST_CASE(labels_count_towards_a_line) {
  Transcript transcript = spoken_evenly("Nothing more was said about money then.");
  transcript.segments[0].channel = 1;
  BOOST_TEST(layout(transcript) == "Channel 1: Nothing more/was said about money then.");
  transcript.segments[0].channel = 0;
  transcript.segments[0].speaker = repeated("名", 20);
  BOOST_TEST(layout(transcript) ==
             repeated("名", 20) + ":/Nothing more was said about money then.");
}

BOOST_AUTO_TEST_CASE(chinese_and_japanese_break_between_words_by_their_width) {
  BOOST_TEST(layout(spoken_by_character(
                 "政府は地震の被害を受けた地域の復興計画を来週の会議で発表します。", "ja")) ==
             "政府は地震の被害を受けた地域の/復興計画を来週の会議で発表します。");
  BOOST_TEST(layout(spoken_by_character("这座大桥的建设工程2011年8月完工以后一直没有通车", "zh")) ==
             "这座大桥的建设工程/2011年8月完工以后一直没有通车");
}

BOOST_AUTO_TEST_CASE(neither_a_pause_nor_a_segments_end_breaks_a_word) {
  Transcript transcript = transcript_of({{"町の", 0, 2}, {"復", 2, 2.2}});
  transcript.append(transcript_of({{"興", 3.4, 3.6}, {"です。", 3.6, 5}}));
  BOOST_TEST(layout(transcript) == "町の復興です。");
}

BOOST_AUTO_TEST_CASE(wrong_limits_are_refused) {
  BOOST_CHECK_THROW(cues_of({}, {.line_width = 0}), Error);
  BOOST_CHECK_THROW(cues_of({}, {.min_cue_duration = 3, .max_cue_duration = 2}), Error);
}

BOOST_AUTO_TEST_CASE(any_words_keep_the_limits_and_lose_no_text) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    std::mt19937 random(seed);
    const Transcript transcript = random_transcript(random);
    const CueLimits limits = seed % 2 == 0 ? CueLimits()
                                           : CueLimits{10 + static_cast<int>(random() % 91),
                                                       1 + static_cast<int>(random() % 2), 2, 3};
    std::string shown;
    speech::Milliseconds reached{};
    for (const Cue& cue : cues_of(transcript, limits)) {
      BOOST_REQUIRE(reached <= cue.start && cue.start < cue.end);
      BOOST_REQUIRE_LE((cue.end - cue.start).count(), limits.max_cue_duration * 1000);
      BOOST_REQUIRE(!cue.lines.empty() && std::ssize(cue.lines) <= limits.cue_lines);
      reached = cue.end;
      for (const std::string& line : cue.lines) {
        BOOST_REQUIRE(!line.empty() && text::display_width(line) <= limits.line_width);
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
