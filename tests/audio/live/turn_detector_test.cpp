#include "audio/live/turn_detector.hpp"

#include <boost/test/unit_test.hpp>

#include "audio/live/pcm_decoder.hpp"
#include "tests/audio/live/noises.hpp"
#include "tests/audio/live/splitting.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/whole_files.hpp"

namespace troupe::audio {
namespace {

using enum TurnEvent::Kind;
using test::made_noise;
using test::Noise;
using Samples = std::vector<float>;
using Events = std::vector<TurnEvent>;

constexpr double speech_level = -26;

/// Without the quiet ends, so that its length is that of the speech.
Samples recording(const std::string& path, int rate) {
  const std::string bytes = test::read_whole_file("/usr/share/" + path);
  BOOST_TEST_REQUIRE(!bytes.empty(), path << " is missing");
  Samples samples;
  PcmDecoder({.rate = rate}).push(std::as_bytes(std::span(bytes)).subspan(44), samples);
  const auto is_loud = [peak = std::ranges::max(samples)](float x) { return x > peak / 8; };
  return test::at_level({std::ranges::find_if(samples, is_loud),
                         std::ranges::find_if(samples.rbegin(), samples.rend(), is_loud).base()},
                        speech_level);
}

Samples from_a_novel(const std::string& number) {
  return recording(
      "pocketsphinx/test/data/librivox/sense_and_sensibility_01_austen_64kb-" + number + ".wav",
      16000);
}

/// Sentences and single words from several speakers, some of them over a telephone.
const std::vector<Samples>& utterances() {
  static const std::vector<Samples> all{
      from_a_novel("0880"), recording("pocketsphinx/test/data/goforward.raw", 16000),
      recording("asterisk/sounds/en_US_f_Allison/digits/2.wav", 8000),
      recording("asterisk/sounds/fr_CA_f_June/auth-thankyou.wav", 8000), from_a_novel("0930")};
  return all;
}

struct Scene {
  Samples samples;
  std::vector<Stretch> spoken;

  int length() const { return static_cast<int>(samples.size()); }
  Scene& pause(double seconds) {
    samples.resize(length() + samples_in(seconds));
    return *this;
  }
  Scene& say(const Samples& speech) {
    spoken.push_back({length(), length() + static_cast<int>(speech.size())});
    samples.insert(samples.end(), speech.begin(), speech.end());
    return *this;
  }
  Scene& over(Noise noise, double decibels) {
    std::ranges::transform(samples, made_noise(noise, length(), decibels), samples.begin(),
                           std::plus());
    return *this;
  }
  Events events(TurnSettings settings = {}) const { return TurnDetector(settings).push(samples); }
  bool is_source_of(const Piece& piece) const {
    return std::ranges::equal(piece.samples,
                              std::span(samples).subspan(piece.start, piece.samples.size()));
  }
};

Scene conversation() {
  Scene scene;
  for (const Samples& speech : utterances()) scene.pause(2).say(speech);
  return scene.pause(2);
}

Scene monologue(double pause) {
  Scene scene;
  for (int round = 0; round < 2; ++round) {
    for (const char* number : {"0870", "0880", "0890", "0920", "0930"})
      scene.say(from_a_novel(number)).pause(pause);
  }
  return scene.pause(1);
}

/// Each utterance is one turn, which holds all of it and little more than was asked for.
void check_turns(const Scene& scene, TurnSettings settings = {}) {
  const Events events = scene.events(settings);
  BOOST_TEST_REQUIRE(events.size() == 2 * scene.spoken.size());
  for (auto event = events.begin(); const Stretch speech : scene.spoken) {
    const TurnEvent& first = event[0];
    const TurnEvent& last = event[1];
    event += 2;
    BOOST_TEST((first.kind == started && last.kind == stopped));
    BOOST_TEST(first.piece.start == last.piece.start);
    BOOST_TEST(scene.is_source_of(last.piece));
    const double before = seconds_of(speech.begin - last.piece.start);
    const double after = seconds_of(last.end() - speech.end);
    BOOST_TEST(before >= 0);
    BOOST_TEST(std::abs(before - settings.prefix_padding_ms / 1000.0) <= 0.3);
    // Noise can hide the end of the last word, which then counts towards the silence.
    BOOST_TEST(after >= settings.silence_duration_ms / 1000.0 - 0.5);
    BOOST_TEST(after <= settings.silence_duration_ms / 1000.0 + 0.3);
  }
}

BOOST_AUTO_TEST_SUITE(turn_detector)

BOOST_AUTO_TEST_CASE(finds_each_turn_over_fans_and_hum) {
  check_turns(conversation());
  for (const Noise noise : test::all_noises) {
    for (const double below_speech : {30, 10}) {
      BOOST_TEST_INFO_SCOPE("noise " << static_cast<int>(noise) << " at -" << below_speech);
      check_turns(conversation().over(noise, speech_level - below_speech));
    }
  }
  check_turns(conversation().over(Noise::hum_60, speech_level + 10));
}

BOOST_AUTO_TEST_CASE(finds_quiet_speech_and_speech_on_a_constant_offset) {
  Scene scene = conversation().over(Noise::fan, speech_level - 20);
  for (float& sample : scene.samples) sample = sample / 20 + 0.05F;
  check_turns(scene);
}

BOOST_AUTO_TEST_CASE(noise_is_no_turn_even_as_it_is_switched_on_and_off) {
  for (const Noise noise : test::all_noises) {
    for (const double decibels : {-55, -15}) {
      const Samples sound = made_noise(noise, samples_in(6), decibels);
      BOOST_TEST(Scene().say(sound).pause(2).say(sound).events().empty(),
                 "noise " << static_cast<int>(noise) << " at " << decibels);
    }
  }
}

BOOST_AUTO_TEST_CASE(clicks_neither_start_a_turn_nor_keep_one_open) {
  Scene scene = conversation().over(Noise::fan, -60);
  for (int at = 0; at < scene.length(); at += 4801) scene.samples[at] = 0.9F;
  check_turns(scene);
}

BOOST_AUTO_TEST_CASE(hears_speech_from_the_first_sample) {
  check_turns(Scene().say(utterances()[2]).pause(2).over(Noise::fan, -45));
}

BOOST_AUTO_TEST_CASE(follows_its_settings) {
  const Scene scene = conversation().over(Noise::fan, speech_level - 10);
  check_turns(scene, {.prefix_padding_ms = 700, .silence_duration_ms = 1000});
  BOOST_TEST(scene.events({.silence_duration_ms = 3000, .longest_piece_ms = 30'000}).size() == 1);

  Scene far_and_near = Scene().pause(2).say(test::at_level(utterances()[1], -50));
  far_and_near.pause(2).say(utterances()[1]).pause(2).over(Noise::fan, -55);
  BOOST_TEST(far_and_near.events().size() == 4);
  far_and_near.spoken.erase(far_and_near.spoken.begin());
  check_turns(far_and_near, {.threshold = 0.9F});
}

BOOST_AUTO_TEST_CASE(refuses_wrong_settings) {
  const auto is_refused = [](std::string_view name, TurnSettings settings) {
    return test::fails_with(ErrorCode::invalid_input, {name}, [&] { TurnDetector{settings}; });
  };
  BOOST_TEST(is_refused("threshold", {.threshold = 1.1F}));
  BOOST_TEST(is_refused("threshold", {.threshold = NAN}));
  BOOST_TEST(is_refused("prefix_padding_ms", {.prefix_padding_ms = -1}));
  BOOST_TEST(is_refused("silence_duration_ms", {.silence_duration_ms = 10'001}));
  BOOST_TEST(is_refused("longest_piece_ms", {.longest_piece_ms = 30'001}));
}

BOOST_AUTO_TEST_CASE(tells_of_a_stop_as_soon_as_the_silence_has_passed) {
  const Scene scene = conversation().over(Noise::fan, -46);
  TurnDetector detector;
  int stops = 0;
  for (int at = 0; at + 160 <= scene.length(); at += 160) {
    for (const TurnEvent& event : detector.push(std::span(scene.samples).subspan(at, 160))) {
      if (event.kind != stopped) continue;
      ++stops;
      BOOST_TEST(event.end() == detector.voice_end() + samples_in(0.5));
      BOOST_TEST(detector.position() - event.end() < samples_in(0.15));
    }
  }
  BOOST_TEST(stops == 5);
}

BOOST_AUTO_TEST_CASE(cuts_a_long_turn_in_its_pauses) {
  const Scene scene = monologue(0.35);
  const Events events = scene.events({.silence_duration_ms = 900});
  BOOST_TEST_REQUIRE(events.size() >= 4);
  BOOST_TEST((events.back().kind == stopped));
  for (std::size_t index = 1; index + 1 < events.size(); ++index) {
    const std::int64_t seam = events[index].end();
    BOOST_TEST((events[index].kind == cut && !events[index].piece.overlaps_next));
    BOOST_TEST(events[index + 1].piece.start == seam);
    for (const Stretch speech : scene.spoken)
      BOOST_TEST((seam < speech.begin || seam > speech.end));
  }
}

BOOST_AUTO_TEST_CASE(pieces_overlap_where_there_is_no_pause) {
  const Scene scene = monologue(0).over(Noise::fan, speech_level - 10);
  const Events events = scene.events({.silence_duration_ms = 900, .longest_piece_ms = 10'000});
  BOOST_TEST_REQUIRE(events.size() >= 6);
  BOOST_TEST(events.back().end() > scene.spoken.back().end);
  for (std::size_t index = 1; index + 1 < events.size(); ++index) {
    const Piece& piece = events[index].piece;
    BOOST_TEST((piece.overlaps_next && scene.is_source_of(piece)));
    BOOST_TEST(std::ssize(piece.samples) <= samples_in(10));
    BOOST_TEST(events[index].end() - events[index + 1].piece.start > samples_in(3));
  }
}

BOOST_AUTO_TEST_CASE(gives_the_same_events_however_the_samples_are_split) {
  const Scene scene = conversation().say(monologue(0).samples).over(Noise::turning_fan, -46);
  const Events whole = scene.events();
  BOOST_TEST(whole.size() > 12);
  const auto same = [](const TurnEvent& a, const TurnEvent& b) {
    return a.kind == b.kind && a.piece.start == b.piece.start && a.piece.samples == b.piece.samples;
  };
  for (const unsigned seed : {3, 6, 8, 9, 11, 14}) {
    TurnDetector detector;
    Events events;
    for (const auto part : test::split_at_random(std::span(scene.samples), seed))
      std::ranges::move(detector.push(part), std::back_inserter(events));
    BOOST_TEST(std::ranges::equal(events, whole, same), "seed " << seed);
  }
}

BOOST_AUTO_TEST_CASE(a_commit_keeps_the_last_word_and_leaves_nothing_behind) {
  for (const double seconds_said : {0.05, 0.2, 1.0}) {
    Scene scene = Scene().pause(3).say(utterances()[0]).over(Noise::fan, -50);
    scene.samples.resize(samples_in(3 + seconds_said));
    TurnDetector detector;
    Events events = detector.push(scene.samples);
    std::ranges::move(detector.commit(), std::back_inserter(events));
    BOOST_TEST_REQUIRE(events.size() == 2);
    BOOST_TEST(events[1].piece.start < samples_in(3));
    BOOST_TEST(events[1].end() == scene.length());
    BOOST_TEST(detector.commit().empty());
    BOOST_TEST(detector.push(made_noise(Noise::fan, samples_in(3), -50)).empty());
    BOOST_TEST(detector.commit().empty());
  }
}

BOOST_AUTO_TEST_CASE(without_voice_detection_a_turn_is_all_up_to_the_commit) {
  const Scene scene = conversation();
  TurnDetector detector({.follows_voice = false, .longest_piece_ms = 30'000});
  BOOST_TEST(detector.commit().empty());
  BOOST_TEST(detector.push(Samples(77)).size() == 1);
  detector.clear();
  BOOST_TEST(detector.push(scene.samples).size() == 1);
  const Events events = detector.commit();
  BOOST_TEST_REQUIRE(events.size() == 1);
  BOOST_TEST(events[0].piece.start == 77);
  BOOST_TEST((events[0].piece.samples == scene.samples));
}

BOOST_AUTO_TEST_CASE(holds_no_more_than_a_piece) {
  const Samples second = made_noise(Noise::fan, samples_in(1), -40);
  TurnDetector detector;
  for (const auto& [follows_voice, most] : {std::pair(true, 2.2), std::pair(false, 20.0)}) {
    detector.configure({.follows_voice = follows_voice});
    for (int count = 0; count < 70; ++count) {
      std::ignore = detector.push(second);
      BOOST_TEST_REQUIRE(std::ssize(detector.open_piece().samples) <= samples_in(most));
    }
  }
  detector.configure({});
  BOOST_TEST(detector.push(second).size() == 1);
  BOOST_TEST(!detector.in_turn());
}

BOOST_AUTO_TEST_SUITE_END()

/// A second of silence, then frames with these probabilities, and another second.
Events events_of_frames(const std::vector<float>& probabilities, TurnSettings settings = {}) {
  constexpr std::int64_t size = 500;
  std::vector<SpeechFrame> frames;
  for (std::int64_t frame = -32; frame < std::ssize(probabilities) + 32; ++frame) {
    const bool is_given = frame >= 0 && frame < std::ssize(probabilities);
    frames.push_back(
        {(frame + 32) * size, (frame + 33) * size, is_given ? probabilities[frame] : 0});
  }
  return TurnDetector(settings).push(Samples(frames.back().end), frames);
}

BOOST_AUTO_TEST_CASE(a_detectors_frames_start_a_turn_in_doubt_until_there_are_enough_of_them) {
  const auto kinds_are = [](const Events& events, const std::vector<TurnEvent::Kind>& kinds) {
    return std::ranges::equal(events, kinds, {}, &TurnEvent::kind);
  };
  BOOST_TEST(events_of_frames({0.7F, 0.7F, 0.1F, 0.7F}).empty());
  BOOST_TEST(kinds_are(events_of_frames(Samples(8, 0.8F)), {started_in_doubt, stopped}));
  BOOST_TEST(events_of_frames(Samples(8, 0.8F), {.threshold = 0.9F}).empty());

  Samples faint_ends(16, 0.4F);
  std::fill_n(faint_ends.begin() + 4, 8, 0.99F);
  const Events events = events_of_frames(faint_ends);
  BOOST_TEST_REQUIRE(kinds_are(events, {started_in_doubt, confirmed, stopped}));
  BOOST_TEST(events.back().piece.start == samples_in(1 - 0.3));
  BOOST_TEST(events.back().end() == samples_in(1 + 0.5 + 0.5));
}

}  // namespace
}  // namespace troupe::audio
