#include <boost/test/unit_test.hpp>

#include "cpu/cpu_backend.hpp"
#include "fixtures/small_voice.hpp"

namespace troupe::vits {
namespace {

using fixtures::input_of;

std::vector<float> sound_of(const std::vector<Input>& inputs, int stretch, int threads = 2) {
  return fixtures::sound_of(*cpu::make_backend(cpu::instruction_sets().front(), true, threads),
                            inputs, stretch);
}

BOOST_AUTO_TEST_CASE(every_instruction_set_gives_the_references_sound) {
  for (const auto& set : cpu::instruction_sets())
    BOOST_TEST(fixtures::agreement_with_reference(*cpu::make_backend(set, true, 2)) > 100,
               set.name);
}

BOOST_AUTO_TEST_CASE(stretches_of_any_length_give_every_bit_of_a_whole_run) {
  for (const int phonemes : {1, 2, 9, 400}) {
    const auto whole = sound_of({input_of(phonemes, 1)}, 1'000'000);
    BOOST_TEST(std::ssize(whole) >= 12 * phonemes);
    for (const int stretch : {1, 7, 100})
      BOOST_TEST((sound_of({input_of(phonemes, 1)}, stretch) == whole));
  }
}

BOOST_AUTO_TEST_CASE(neither_company_nor_threads_change_a_bit_of_the_sound) {
  BOOST_TEST((sound_of({input_of(1, 0), input_of(90, 2), input_of(40, 1)}, 13, 3) ==
              sound_of({input_of(40, 1)}, 13, 1)));
}

BOOST_AUTO_TEST_CASE(the_seed_counts_only_with_noise) {
  Input input = input_of(20, 1);
  const auto with_seed = [&](std::uint64_t seed) {
    input.seed = seed;
    return sound_of({input}, 50);
  };
  BOOST_TEST((with_seed(1) != with_seed(2)));
  input.noise_scale = input.duration_noise_scale = 0;
  BOOST_TEST((with_seed(1) == with_seed(2)));
}

BOOST_AUTO_TEST_CASE(a_parameter_that_does_not_fit_is_refused_or_harmless) {
  const auto backend = cpu::make_backend(cpu::instruction_sets().front(), false, 1);
  const fixtures::SmallVoice voice;
  for (const auto& [name, parameter] : voice.parameters) {
    for (std::size_t axis = 0; axis < parameter.shape.size(); ++axis) {
      layers::TensorMap changed = voice.parameters;
      layers::HostTensor& own = changed.at(name);
      own.values.resize(own.values.size() / own.shape[axis] * (own.shape[axis] + 2));
      own.shape[axis] += 2;
      Utterance utterance{.input = input_of(5, 2), .next_frames = 9999};
      const std::array batch{&utterance};
      try {
        const Network network({*backend, changed});
        network.encode(batch);
        network.time(batch);
        BOOST_TEST(std::ssize(network.speak(batch).front()) == 12 * utterance.frames(), name);
      } catch (const std::invalid_argument& problem) {
        BOOST_TEST(utterance.frames() == 0, name << ": " << problem.what());
      }
    }
  }
}

}  // namespace
}  // namespace troupe::vits
