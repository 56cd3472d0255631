#include <boost/test/unit_test.hpp>
#include <limits>

#include "speech/families/pocket/voice_cache.hpp"
#include "speech/families/pocket/voice_names.hpp"
#include "tests/speech/families/pocket/small_pocket.hpp"
#include "tests/support/errors.hpp"
#include "troupe/voice_recording.hpp"

namespace troupe::speech {
namespace {

BOOST_AUTO_TEST_CASE(the_cache_drops_the_voice_that_was_wanted_longest_ago) {
  VoiceCache cache(250 * sizeof(float));
  const auto add = [&](const char* key) {
    auto voice = cache.find_or_add(key);
    cache.complete(*voice, {1, {std::vector<float>(100)}});
    return voice;
  };
  add("first");
  const auto in_use = add("second");
  cache.find_or_add("first");
  add("third");
  BOOST_TEST(cache.find_or_add("first")->prompt() != nullptr);
  BOOST_TEST(cache.find_or_add("third")->prompt() != nullptr);
  BOOST_TEST(cache.find_or_add("second")->prompt() == nullptr);
  BOOST_TEST(in_use->prompt() != nullptr);

  for (std::size_t i = 0; i < VoiceCache::most_voices; ++i) cache.find_or_add(std::to_string(i));
  BOOST_TEST(cache.find_or_add("third")->prompt() == nullptr);
}

BOOST_AUTO_TEST_CASE(a_name_gives_a_model_and_a_voice) {
  const auto parts = [](const std::string& whole) {
    const PocketVoiceName name(whole);
    std::string joined = name.model;
    for (const std::string& part : {name.stored, name.recording, pocket_voices().id_of(whole)})
      joined.append("|").append(part);
    return joined;
  };
  BOOST_TEST(parts("pocket") == "pocket|||pocket");
  BOOST_TEST(parts("marius") == "pocket|marius||marius");
  BOOST_TEST(parts("pocket.wav") == "pocket||pocket.wav|pocket");
  BOOST_TEST(parts("pocket-french:jean") == "pocket-french|jean||pocket-french:jean");
  BOOST_TEST(parts("/at 10:30/Me.WAV") == "pocket||/at 10:30/Me.WAV|Me");
  BOOST_TEST(parts("/a:b/own.yaml:alba") == "/a:b/own.yaml|alba||own:alba");
  BOOST_TEST(parts("/a/own.yaml:/b/me") == "/a/own.yaml||/b/me|me");
  for (const char* other : {"en_US-amy-low", "voice.onnx", "af_heart", "pocket-latin", ""})
    BOOST_TEST(!pocket_voices().names_voice(other));
}

BOOST_AUTO_TEST_CASE(samples_that_cannot_be_a_voice_are_refused) {
  const auto is_refused = [](const std::vector<float>& samples, std::string_view cause) {
    return test::fails_with(ErrorCode::invalid_input, {cause}, [&] { require_clonable(samples); });
  };
  BOOST_TEST(is_refused({}, "silent"));
  BOOST_TEST(is_refused(std::vector(48000, 0.25F), "silent"));
  BOOST_TEST(is_refused(test::hum(100, 0.99), "0.9 s of sound"));
  BOOST_TEST(is_refused(test::hum(100, 30.1), "longer than 30"));
  std::vector<float> damaged = test::hum(100);
  require_clonable(damaged);
  damaged.back() = std::numeric_limits<float>::quiet_NaN();
  BOOST_TEST(is_refused(damaged, "from -1 to 1"));
}

}  // namespace
}  // namespace troupe::speech
