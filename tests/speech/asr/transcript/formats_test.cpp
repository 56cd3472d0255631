#include <boost/json/parse.hpp>
#include <boost/test/unit_test.hpp>
#include <limits>

#include "tests/speech/asr/transcript/transcripts.hpp"
#include "troupe/transcript_formats.hpp"

namespace troupe::test {

BOOST_AUTO_TEST_SUITE(formats)

BOOST_AUTO_TEST_CASE(parts_add_up) {
  Transcript whole{.duration = 1, .expected_duration = 9, .warnings = {"cut off"}};
  whole.append(transcript_of({{" One.", 1, 2}}));
  Transcript last = transcript_of({{" Two.", 3, 4}});
  last.language = "de";
  last.warnings = {"cut off", "two tracks"};
  whole.append(last);
  BOOST_TEST(whole.text() == "One. Two.");
  BOOST_TEST(whole.language == "de");
  BOOST_TEST(whole.duration == 4);
  BOOST_TEST(whole.expected_duration.value_or(0) == 9);
  BOOST_TEST(whole.warnings == last.warnings);
}

BOOST_AUTO_TEST_CASE(silence_is_empty_in_every_format) {
  const Transcript silence{.duration = 5};
  BOOST_TEST(format_text(silence) == "");
  BOOST_TEST(format_srt(silence) == "");
  BOOST_TEST(format_vtt(silence) == "WEBVTT\n\n");
  BOOST_TEST(format_verbose_json(silence, true) ==
             R"({"task":"transcribe","language":"","duration":5.0,"text":"","segments":[],)"
             R"("words":[],"usage":{"type":"duration","seconds":5}})");
}

BOOST_AUTO_TEST_CASE(milliseconds_carry) {
  const Transcript transcript =
      transcript_of({{" One.", 0.9995, 2.9996}, {" Two.", 3599.9996, 3601.5}});
  BOOST_TEST(format_srt(transcript) ==
             "1\n00:00:01,000 --> 00:00:03,000\nOne.\n\n"
             "2\n01:00:00,000 --> 01:00:01,500\nTwo.\n\n");
  BOOST_TEST(format_vtt(transcript_of({{" Late.", 359'999.9996, 360'001}})) ==
             "WEBVTT\n\n100:00:00.000 --> 100:00:01.000\nLate.\n\n");
}

BOOST_AUTO_TEST_CASE(text_stays_text) {
  const std::string text = " <i>a&b\n\n1 ---> {\\an8}\x1B[2J \"2<3\"";
  const Transcript transcript = transcript_of({{text, 0, 2}});
  BOOST_TEST(format_text(transcript) == "<i>a&b  1 ---> {\\an8} [2J \"2<3\"\n");
  BOOST_TEST(format_srt(transcript) ==
             "1\n00:00:00,000 --> 00:00:02,000\n‹i>a&b 1 ---› ｛\\an8} [2J \"2<3\"\n\n");
  BOOST_TEST(format_vtt(transcript) ==
             "WEBVTT\n\n00:00:00.000 --> 00:00:02.000\n"
             "&lt;i&gt;a&amp;b 1 ---&gt; {\\an8} [2J \"2&lt;3\"\n\n");
  BOOST_TEST(boost::json::parse(format_verbose_json(transcript)).at("text").as_string() ==
             text.substr(1));
}

BOOST_AUTO_TEST_CASE(json_has_the_fields_that_clients_require) {
  Transcript transcript = transcript_of({{" Guten", 30.1, 30.4004}, {" Tag.", 30.4004, 31.2}});
  transcript.language = "de";
  TranscriptSegment& segment = transcript.segments[0];
  segment.language = "de";
  segment.model = "openai/whisper-base";
  segment.words[0].probability = 0.75F;
  segment.tokens = {{7}, {8}};
  segment.piece_start = 29.98;
  segment.temperature = 0.2F;
  segment.avg_logprob = -0.25F;
  segment.compression_ratio = 1.5F;
  segment.no_speech_prob = std::numeric_limits<float>::quiet_NaN();
  BOOST_TEST(format_verbose_json(transcript, true) ==
             R"({"task":"transcribe","language":"german","duration":31.2,"text":"Guten Tag.",)"
             R"("segments":[{"id":0,"seek":2998,"start":30.1,"end":31.2,"text":" Guten Tag.",)"
             R"("tokens":[7,8],"temperature":0.2,"avg_logprob":-0.25,"compression_ratio":1.5,)"
             R"("no_speech_prob":0.0,"language":"german","model":"openai/whisper-base"}],)"
             R"("words":[{"word":"Guten","start":30.1,"end":30.4,"probability":0.75},)"
             R"({"word":"Tag.","start":30.4,"end":31.2,"probability":0.0}],)"
             R"("usage":{"type":"duration","seconds":32}})");

  transcript.translated = true;
  const auto translation = boost::json::parse(format_verbose_json(transcript)).as_object();
  BOOST_TEST(translation.at("task").as_string() == "translate");
  BOOST_TEST(translation.at("language").as_string() == "english");
  BOOST_TEST(!translation.contains("words"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
