// lockstep_logits MODEL DEVICE: runs the float32 samples on standard input as one stream, and
// writes the logits of each window. It feeds back a fixed series of tokens, whatever the logits
// are.

#include <cstdio>
#include <vector>

#include "hub/files/weight_files.hpp"
#include "speech/backends.hpp"
#include "speech/families/lockstep/stream.hpp"

int main(int count, char** arguments) try {
  using namespace troupe;
  if (count != 3) throw std::invalid_argument("usage: lockstep_logits MODEL DEVICE");
  const std::string device = arguments[2];
  const Precision precision = device == "cpu" ? Precision::float32 : Precision::automatic;
  const auto backend = speech::choose_devices({device, precision}).devices.front().make_backend();
  const lockstep::Shape shape = speech::read_lockstep_shape(arguments[1]);
  const hub::WeightFiles files(arguments[1]);
  lockstep::Network network({*backend, files}, shape, 1);
  const audio::MelSpectrogram mel(shape.mel_bins);
  speech::LockstepStream stream({shape, ""}, mel);

  std::vector<float> samples(777);
  for (int window = 0; !samples.empty();) {
    samples.resize(std::fread(samples.data(), sizeof(float), samples.size(), stdin));
    stream.add(samples, samples.empty());
    for (; stream.is_ready(); ++window) {
      const lockstep::Network::Feed feed = stream.feed(network);
      std::vector<float> logits = backend->download(network.logits({&feed, 1}));
      logits.resize(1200);  // The rest of a test's vocabulary are zeros.
      std::fwrite(logits.data(), sizeof(float), logits.size(), stdout);
      stream.hear(window * 7 % 33);
    }
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
