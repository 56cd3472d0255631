#include <boost/test/unit_test.hpp>

#include "fixtures/small_voice.hpp"
#include "tests/gpu/stand_in/machine.hpp"
#include "troupe/piper.hpp"
#include "troupe/runtime.hpp"
#include "troupe/synthesis.hpp"

namespace troupe {
namespace {

std::vector<float> spoken_on(const std::string& device) {
  Runtime runtime({.stop_grace = std::chrono::minutes(5)});
  runtime.add_adapter(synthesis_kind, make_piper_adapter({{device}}));
  Handle handle = runtime.submit(
      {synthesis_kind, default_voice, Synthesis{"No.", {.format = SoundFormat::pcm}}});
  const std::string bytes = read_sound(handle).bytes;
  std::vector<float> samples(bytes.size() / 2);
  for (std::size_t i = 0; i < samples.size(); ++i)
    samples[i] =
        static_cast<std::int16_t>(bytes[2 * i + 1] << 8 | static_cast<unsigned char>(bytes[2 * i]));
  return samples;
}

BOOST_AUTO_TEST_CASE(a_real_voice_sounds_on_a_card_as_on_the_cpu) {
  stand_in::set_up_machine({{.memory_bytes = 480 << 20}});
  const double decibels = fixtures::decibels_of_agreement(spoken_on("cuda:0"), spoken_on("cpu"));
  BOOST_TEST_MESSAGE(decibels << " dB");
  BOOST_TEST(decibels > 25);
}

}  // namespace
}  // namespace troupe
