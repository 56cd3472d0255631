// kokoro_samples MODEL DEVICE SPEED ID...: standard input has a style and then noise for each
// sample. It writes the ids' durations, the pitch, the source's spectra and the samples. All are
// float32.

#include <cstdio>
#include <vector>

#include "models/kokoro/network.hpp"
#include "speech/backends.hpp"
#include "speech/families/kokoro/weights.hpp"

namespace {

float read_value() {
  float value = 0;
  if (std::fread(&value, sizeof value, 1, stdin) != 1) throw std::runtime_error("the input ends");
  return value;
}

void write_values(const std::vector<float>& values) {
  std::fwrite(values.data(), sizeof(float), values.size(), stdout);
}

}  // namespace

int main(int count, char** arguments) try {
  using namespace troupe;
  if (count < 5) throw std::invalid_argument("usage: kokoro_samples MODEL DEVICE SPEED ID...");
  const auto backend = speech::choose_devices({arguments[2]}).devices.front().make_backend();
  const auto weights = speech::kokoro_weights(hub::read_onnx_graph(hub::ModelFile(arguments[1])));
  const kokoro::Network network(layers::Loader(*backend, weights).exact());

  kokoro::Utterance utterance{.speed = std::stof(arguments[3])};
  for (int i = 4; i < count; ++i) utterance.ids.push_back(std::stoi(arguments[i]));
  for (int i = 0; i < 2 * kokoro::style_width; ++i) utterance.style.push_back(read_value());
  network.plan(utterance, 1000);
  utterance.spectra = network.source().spectra(utterance.contours.pitch, read_value);
  write_values({utterance.durations.begin(), utterance.durations.end()});
  write_values(utterance.contours.pitch);
  write_values(utterance.spectra);
  for (bool has_more = true; has_more;) has_more = network.step(utterance);
  write_values(kokoro::samples_of(utterance.spectra));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
