#include <boost/test/unit_test.hpp>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <random>
#include <set>

#include "speech/speakers/attribution.hpp"
#include "speech/speakers/clustering.hpp"
#include "tests/speech/asr/transcript/transcripts.hpp"
#include "troupe/transcript_formats.hpp"

namespace troupe::test {
namespace {

using namespace speech;

/// Makes embeddings as the network does: a speaker's own, with more noise the shorter the clip.
class Crowd {
 public:
  /// `likeness` is the cosine of any two speakers.
  explicit Crowd(double likeness = 0, bool is_narrowband = false)
      : likeness_(likeness), is_narrowband_(is_narrowband) {}

  /// In a window of their own.
  void speak(int speaker, double seconds) {
    windows_.emplace_back();
    answer(speaker, seconds);
  }

  /// In the last window, where the segmentation takes them for somebody new.
  void answer(int speaker, double seconds) {
    if (!voices_.contains(speaker)) voices_[speaker] = partly(common_, likeness_);
    std::vector<LocalVoice>& voices = windows_.back().voices;
    voices.push_back({.speaker_in_window = static_cast<int>(voices.size()),
                      .is_alone = true,
                      .is_narrowband = is_narrowband_,
                      .clip_seconds = seconds,
                      .own_seconds = seconds,
                      .embedding = partly(voices_[speaker], seconds / (seconds + 1.3))});
    truth_.push_back(speaker);
  }

  /// For each cluster, who is really in it.
  std::multiset<std::set<int>> clusters(SpeakerCount count = {}) {
    std::vector<std::set<int>> found(cluster_voices(windows_, count).size());
    auto speaker = truth_.begin();
    for (const HeardWindow& window : windows_) {
      for (const LocalVoice& voice : window.voices) found.at(voice.speaker).insert(*speaker++);
    }
    return {found.begin(), found.end()};
  }

 private:
  std::vector<float> random_direction() {
    std::vector<float> values(192);
    for (float& value : values) value = (random_() % 2 == 0 ? 1.0F : -1.0F) / std::sqrt(192.0F);
    return values;
  }

  /// A direction that has this share of its power from `other`.
  std::vector<float> partly(const std::vector<float>& other, double share) {
    std::vector<float> values = random_direction();
    std::ranges::transform(values, other, values.begin(), [=](float own, float theirs) {
      return static_cast<float>(std::sqrt(1 - share) * own + std::sqrt(share) * theirs);
    });
    return values;
  }

  double likeness_;
  bool is_narrowband_;
  std::mt19937 random_{1};
  std::vector<float> common_ = random_direction();
  std::map<int, std::vector<float>> voices_;
  std::vector<HeardWindow> windows_;
  std::vector<int> truth_;
};

using Clustering = std::multiset<std::set<int>>;

std::vector<RecordingWindow> windows_of(const std::vector<float>& samples, std::size_t read_size) {
  WindowCutter cutter(audio_from_samples(samples));
  for (std::vector<float> buffer(read_size); cutter.read(buffer) > 0;) {
  }
  BOOST_TEST(cutter.seconds_read() == static_cast<double>(samples.size()) / speech_sample_rate);
  return cutter.take_windows();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(diarization)

BOOST_AUTO_TEST_CASE(windows_cover_a_recording_however_it_is_read) {
  for (const int length : {1, 159'999, 160'000, 160'001, 239'920, 239'921, 500'000}) {
    std::vector<float> samples(length);
    std::iota(samples.begin(), samples.end(), 0.0F);
    const std::vector<RecordingWindow> windows = windows_of(samples, 999);
    BOOST_TEST(windows_of(samples, 1'000'000).size() == windows.size());
    std::int64_t owned_until = 0;
    for (const auto& [place, sound] : windows) {
      BOOST_TEST(sound.front() == place.first_frame * SpeakerActivity::frame_step);
      BOOST_TEST(std::ssize(sound) > std::min(length - 1, 160'000 - SpeakerActivity::frame_step));
      BOOST_TEST(place.first_frame + place.own_begin == owned_until);
      owned_until = place.first_frame + place.own_end;
    }
    BOOST_TEST(windows.back().samples.back() == samples.back());
    BOOST_TEST(windows.back().place.own_end == SpeakerActivity::frames);
  }
  BOOST_TEST(windows_of({}, 999).empty());
}

BOOST_AUTO_TEST_CASE(a_speaker_of_short_clips_is_one_speaker) {
  Crowd crowd;
  for (int turn = 0; turn < 6; ++turn) {
    crowd.speak(1, 5);
    crowd.speak(2, 0.7);
  }
  BOOST_TEST((crowd.clusters() == Clustering{{1}, {2}}));
}

BOOST_AUTO_TEST_CASE(a_voice_with_nothing_above_a_telephones_band_is_narrowband) {
  SpeakerActivity first_speaker_alone;
  for (int frame = 0; frame < SpeakerActivity::frames; ++frame)
    std::ranges::copy(std::array{-9.0F, 0.0F, -9.0F, -9.0F, -9.0F, -9.0F, -9.0F},
                      std::back_inserter(first_speaker_alone.log_probabilities));
  for (const double hiss : {0.0, 0.1}) {
    RecordingWindow window;
    for (int sample = 0; sample < speech_sample_rate; ++sample) {
      const double phase = 2 * std::numbers::pi * sample / speech_sample_rate;
      window.samples.push_back(static_cast<float>(
          std::sin(300 * phase) + 0.1 * (std::sin(3000 * phase) + hiss * std::sin(6000 * phase))));
    }
    std::vector<VoiceClip> clips;
    BOOST_TEST(hear_window(window, first_speaker_alone, clips).voices.at(0).is_narrowband ==
               (hiss == 0));
  }
}

BOOST_AUTO_TEST_CASE(voices_on_a_telephone_may_be_more_alike_and_still_be_two) {
  for (const bool is_call : {false, true}) {
    Crowd crowd(0.65, is_call);
    for (int turn = 0; turn < 12; ++turn) crowd.speak(turn % 2, 3);
    BOOST_TEST((crowd.clusters() == (is_call ? Clustering{{0}, {1}} : Clustering{{0, 1}})));
  }
}

BOOST_AUTO_TEST_CASE(similar_voices_are_two_if_the_segmentation_often_tells_them_apart) {
  for (const int windows_with_both : {2, 4}) {
    Crowd crowd(0.8);
    for (int turn = 0; turn < 12; ++turn) {
      crowd.speak(turn % 2, 3);
      if (turn < windows_with_both) crowd.answer(1 - turn % 2, 3);
    }
    BOOST_TEST(
        (crowd.clusters() == (windows_with_both == 4 ? Clustering{{0}, {1}} : Clustering{{0, 1}})));
    BOOST_TEST(crowd.clusters({1, 1}).size() == 1);
  }
}

BOOST_AUTO_TEST_CASE(one_voice_stays_one_though_the_segmentation_hears_two) {
  Crowd crowd;
  for (int turn = 0; turn < 30; ++turn) {
    crowd.speak(0, 3);
    if (turn % 2 == 0) crowd.answer(0, 3);
  }
  BOOST_TEST(crowd.clusters().size() == 1);
}

BOOST_AUTO_TEST_CASE(a_given_count_is_followed_at_the_least_cost) {
  Crowd crowd;
  for (int turn = 0; turn < 10; ++turn) crowd.speak(turn % 2, 5);
  crowd.speak(2, 1.5);
  BOOST_TEST((crowd.clusters() == Clustering{{0}, {1}, {2}}));
  for (const std::set<int>& cluster : crowd.clusters({2, 2}))
    BOOST_TEST(cluster.contains(0) != cluster.contains(1));
  BOOST_TEST(crowd.clusters({5, 9}).size() == 5);
  BOOST_TEST(crowd.clusters({20, 20}).size() == 11);
}

BOOST_AUTO_TEST_CASE(a_long_recording_keeps_a_rare_speaker_and_drops_noises) {
  Crowd crowd;
  for (int turn = 0; turn < 800; ++turn) {
    crowd.speak(turn % 3, 1 + turn % 5);
    if (turn % 300 == 0) crowd.speak(3, 4);
    if (turn % 100 == 0) crowd.speak(100 + turn, 2);
  }
  Clustering speakers;
  for (std::set<int> cluster : crowd.clusters()) {
    cluster.erase(cluster.lower_bound(100), cluster.end());
    speakers.insert(cluster);
  }
  BOOST_TEST((speakers == Clustering{{0}, {1}, {2}, {3}}));
}

BOOST_AUTO_TEST_CASE(segments_and_cues_split_where_the_speaker_changes) {
  Transcript transcript = spoken_evenly("so what now well we wait", 0.5);
  for (const Word& word : transcript.segments[0].words)
    transcript.segments[0].tokens.push_back({.bytes = word.text});
  attribute(transcript, {{{1.2, 3}}, {{0, 1.5}}}, {});
  BOOST_TEST(format_text(transcript) == "Speaker 1: so what now\nSpeaker 2: well we wait\n");
  BOOST_TEST(transcript.text_without_speakers() == "so what now well we wait");
  BOOST_TEST(transcript.segments.at(1).tokens.at(0).bytes == " well");
  BOOST_TEST(transcript.segments.at(0).words.at(2).is_overlapped);
  BOOST_TEST(!transcript.segments.at(1).words.at(0).is_overlapped);
  BOOST_TEST(format_vtt(transcript) ==
             "WEBVTT\n\n00:00:00.000 --> 00:00:01.500\n<v Speaker 1>so what now\n\n"
             "00:00:01.500 --> 00:00:03.000\n<v Speaker 2>well we wait\n\n");
  BOOST_TEST(format_rttm(transcript, "a b\n") ==
             "SPEAKER a_b_ 1 0.000 1.500 <NA> <NA> Speaker_1 <NA> <NA>\n"
             "SPEAKER a_b_ 1 1.200 1.800 <NA> <NA> Speaker_2 <NA> <NA>\n");
}

BOOST_AUTO_TEST_CASE(an_inexact_edge_does_not_split_a_sentence) {
  Transcript transcript = spoken_evenly("I think that we should");
  attribute(transcript, {{{0, 0.25}}, {{0.25, 1.5}}}, {"", "Speaker 1"});
  BOOST_TEST(transcript.text() == "Speaker 1: I think that we should");
  BOOST_TEST(transcript.turns.at(0).speaker == "Speaker 2");
}

BOOST_AUTO_TEST_CASE(words_outside_every_turn_go_to_the_nearest) {
  Transcript transcript = transcript_of({{" Hm.", 7, 7}});
  attribute(transcript, {{{0, 2}}, {{9, 10}}}, {"Far", "Near"});
  BOOST_TEST(transcript.text() == "Near: Hm.");
  Transcript unheard = spoken_evenly("Hm.");
  attribute(unheard, {}, {});
  BOOST_TEST(unheard.text() == "Speaker 1: Hm.");
}

BOOST_AUTO_TEST_CASE(a_label_fits_a_subtitles_line) {
  Transcript transcript = spoken_evenly(
      "this sentence would just fill two lines of a cue if no name had to stand before it", 0.2);
  attribute(transcript, {{{0, 9}}}, {});
  std::istringstream srt(format_srt(transcript));
  for (std::string line; std::getline(srt, line);) BOOST_TEST(line.size() <= 42, line);
  BOOST_TEST(srt.str().find("\nSpeaker 1: this") != std::string::npos);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
