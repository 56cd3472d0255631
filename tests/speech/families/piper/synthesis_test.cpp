#include "troupe/synthesis.hpp"

#include <boost/test/unit_test.hpp>
#include <cmath>

#include "audio/file/encoder.hpp"
#include "audio/g711.hpp"
#include "tests/support/errors.hpp"
#include "troupe/piper.hpp"
#include "troupe/runtime.hpp"

// The real default voice, through the C++ API.
namespace troupe {
namespace {

struct Service {
  explicit Service(int threads = 2) {
    runtime.add_adapter(synthesis_kind, make_piper_adapter({{.threads = threads}}));
  }

  Handle submit(std::string text, SynthesisOptions options = {}, bool stream = false) {
    return runtime.submit({.kind = synthesis_kind,
                           .model = default_voice,
                           .payload = Synthesis{std::move(text), std::move(options)},
                           .stream = stream});
  }

  Sound speak(std::string text, SynthesisOptions options = {}) {
    Handle handle = submit(std::move(text), std::move(options));
    return read_sound(handle);
  }

  Runtime runtime;
};

BOOST_FIXTURE_TEST_CASE(g711_is_the_pcm_of_8_khz_in_half_the_bytes, Service) {
  const Sound pcm = speak("Hello.", {.format = SoundFormat::pcm, .sample_rate = 8000});
  BOOST_TEST(std::abs(pcm.seconds * 16000 - static_cast<double>(pcm.bytes.size())) < 4);
  std::string mu_law;
  std::string a_law;
  for (std::size_t at = 0; at < pcm.bytes.size(); at += 2) {
    const auto sample = static_cast<std::int16_t>(pcm.bytes[at + 1] << 8 |
                                                  static_cast<unsigned char>(pcm.bytes[at]));
    mu_law += static_cast<char>(audio::mu_law_of(sample));
    a_law += static_cast<char>(audio::a_law_of(sample));
  }
  BOOST_TEST((speak("Hello.", {.format = SoundFormat::mu_law}).bytes == mu_law));
  BOOST_TEST((speak("Hello.", {.format = SoundFormat::a_law}).bytes == a_law));
}

BOOST_FIXTURE_TEST_CASE(streamed_in_a_batch_it_is_what_it_is_alone, Service) {
  Service batching(8);  // Which takes two members in a turn.
  const std::array texts{"One. And two.", "Three, please."};
  std::array handles{batching.submit(texts[0], {}, true), batching.submit(texts[1], {}, true)};
  for (const int i : {0, 1})
    BOOST_TEST((read_sound(handles.at(i)).bytes == speak(texts.at(i)).bytes));
  const BatchSizes steps = batching.runtime.state().get().devices.front().batch_sizes.at(
      static_cast<int>(Activity::decode));
  BOOST_TEST(steps.turns.at(1) > 0);
}

BOOST_FIXTURE_TEST_CASE(words_have_the_times_at_which_they_sound, Service) {
  const char* text = "One of the best. Stop, go.";
  SynthesisOptions options{.format = SoundFormat::pcm, .sample_rate = 8000};
  const Sound plain = speak(text, options);
  options.words = true;
  const Sound sound = speak(text, options);
  BOOST_TEST((plain.words.empty() && sound.bytes == plain.bytes));

  const auto power = [&](double start, double end) {
    double sum = 0;
    for (int at = static_cast<int>(start * 8000); at < end * 8000; ++at)
      sum += std::pow(static_cast<signed char>(sound.bytes.at(2 * at + 1)), 2);
    return sum / (end - start) / 8000;
  };
  std::string said;
  for (double done = 0; const auto& [word, start, end] : sound.words) {
    BOOST_TEST_REQUIRE((done <= start && start < end && end < sound.seconds), word);
    BOOST_TEST(power(start, end) > 5, word);
    said += word + ' ';
    done = end;
  }
  BOOST_TEST_REQUIRE(said == "One of the best Stop go ");
  const double pause = (sound.words[3].end + sound.words[4].start) / 2;
  BOOST_TEST(power(pause - 0.1, pause + 0.1) < 1);
}

BOOST_FIXTURE_TEST_CASE(a_requests_lexicon_goes_before_the_adapters, Service) {
  const std::string expected = speak("Ask sequel of tea.").bytes;
  runtime.add_adapter("own", make_piper_adapter({.lexicon = {{"SQL", "squeal"}, {"Tx", "tea"}}}));
  Handle handle =
      runtime.submit({.kind = "own",
                      .model = default_voice,
                      .payload = Synthesis{"Ask SQL of Tx.", {.lexicon = {{"sql", "sequel"}}}}});
  BOOST_TEST((read_sound(handle).bytes == expected));
}

BOOST_FIXTURE_TEST_CASE(a_cancel_stops_it_in_mid_sentence, Service) {
  std::string sentence;
  for (int i = 0; i < 12; ++i) sentence += "and so it went on and on ";
  Handle handle = submit(sentence, {.speed = 0.25F}, true);
  BOOST_TEST(std::any_cast<Sound>(std::get<Data>(handle.next()).payload).seconds < 0.25);
  handle.cancel();
  BOOST_TEST(read_sound(handle).seconds < 25);  // Of over 45; it may have got ahead of its reader.
  BOOST_TEST(std::get<Ending>(handle.next()).cancelled);
}

BOOST_FIXTURE_TEST_CASE(wrong_requests_are_refused_with_the_cause, Service) {
  const auto refused = [&](std::string_view cause, const char* text,
                           const SynthesisOptions& options) {
    return test::fails_with(ErrorCode::invalid_input, {cause}, [&] { speak(text, options); });
  };
  BOOST_TEST(refused("empty", "", {}));
  BOOST_TEST(refused("speed", "Hi", {.speed = std::nanf("")}));
  BOOST_TEST(refused("noise", "Hi", {.noise_scale = -1}));
  BOOST_TEST(refused("sample rate", "Hi", {.sample_rate = 12345}));
  BOOST_TEST(refused("speaker", "Hi", {.speaker = "1"}));
}

BOOST_AUTO_TEST_CASE(a_stream_is_the_same_wherever_its_samples_are_cut) {
  std::vector<float> samples(9000);
  for (float phase = 0; float& sample : samples) sample = 1.1F * std::sin(phase += 0.05F);
  for (std::size_t format = 0; format < sound_format_names.size(); ++format) {
    const auto encode = [&](std::size_t step) {
      audio::Encoder encoder(static_cast<SoundFormat>(format), 22050, 0);
      std::string bytes;
      for (std::size_t at = 0; at < samples.size(); at += step)
        bytes += encoder.push(std::span(samples).subspan(at, std::min(step, samples.size() - at)));
      return bytes + encoder.finish();
    };
    BOOST_TEST((encode(samples.size()) == encode(333)), sound_format_names.at(format));
  }
}

}  // namespace
}  // namespace troupe
