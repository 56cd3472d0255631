// silero_probabilities MODEL SOUND...: judges files of float32 samples side by side, and prints a
// line of probabilities for each. The nth file gives n frames to each batch.

#include <fstream>
#include <iomanip>
#include <iostream>

#include "speech/backends.hpp"
#include "speech/families/silero/family.hpp"

int main(int count, char** arguments) try {
  using namespace troupe;
  if (count < 3) throw std::invalid_argument("usage: silero_probabilities MODEL SOUND...");
  const auto device = speech::choose_devices({"cpu", Precision::float32, 1}).devices.front();
  const auto model = speech::silero_family().load(arguments[1], device.make_backend());
  std::vector<std::ifstream> sounds(arguments + 2, arguments + count);
  std::vector<std::unique_ptr<speech::VadState>> owned(sounds.size());
  std::vector<speech::VadState*> states(sounds.size());
  for (std::size_t n = 0; n < sounds.size(); ++n) states[n] = (owned[n] = model->open()).get();

  std::vector<float> frame(model->frame_samples());
  const auto bytes = static_cast<std::streamsize>(sizeof(float) * frame.size());
  while (std::ranges::any_of(sounds, &std::ifstream::good)) {
    for (std::size_t n = 0; n < sounds.size(); ++n) {
      for (std::size_t frames = 0; frames <= n; ++frames) {
        if (sounds[n].read(reinterpret_cast<char*>(frame.data()), bytes)) states[n]->push(frame);
      }
    }
    model->judge(states);
  }
  std::cout << std::setprecision(9);
  for (speech::VadState* state : states) {
    for (const float probability : state->take_probabilities()) std::cout << probability << ' ';
    std::cout << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
