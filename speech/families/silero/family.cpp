#include "speech/families/silero/family.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "audio/power_spectrum.hpp"
#include "hub/files/onnx_file.hpp"
#include "models/silero/network.hpp"
#include "troupe/models.hpp"

namespace troupe::speech {
namespace {

constexpr int samples_in_a_frame = 512;
constexpr int context = 64;  // The samples before a frame, and those mirrored after it.
constexpr int fft_size = 2 * (silero::bins - 1);
constexpr int hop = fft_size / 2;

class SileroState final : public VadState {
 public:
  /// The file has the same transform as a convolution, which takes far longer than an FFT.
  void push(std::span<const float> frame) override {
    const auto frame_end = window_.end() - context;
    std::copy(frame_end - context, frame_end, window_.begin());
    std::ranges::copy(frame, window_.begin() + context);
    std::reverse_copy(frame_end - 1 - context, frame_end - 1, frame_end);
    for (std::size_t index = 0; index < silero::spectra_in_a_frame; ++index) {
      for (const float power : spectrum_.of(std::span(window_).subspan(index * hop)))
        stream.spectra.push_back(std::sqrt(power));
    }
  }

  std::vector<float> take_probabilities() override {
    return std::exchange(stream.probabilities, {});
  }

  silero::Stream stream;

 private:
  audio::PowerSpectrum spectrum_{fft_size};
  std::array<float, context + samples_in_a_frame + context> window_{};
};

class SileroModel final : public VadModel {
 public:
  SileroModel(const hub::TensorMap& weights, std::unique_ptr<compute::Backend> backend)
      : backend_(std::move(backend)), network_({*backend_, weights}) {}

  int frame_samples() const override { return samples_in_a_frame; }
  std::unique_ptr<VadState> open() const override { return std::make_unique<SileroState>(); }

  void judge(std::span<VadState* const> states) override {
    std::vector<silero::Stream*> streams;
    for (VadState* state : states) streams.push_back(&static_cast<SileroState*>(state)->stream);
    network_.run(std::move(streams));
  }

 private:
  std::unique_ptr<compute::Backend> backend_;
  silero::Network network_;
};

/// A file may also hold a network for 8 kHz, and each export puts its own prefix before the names.
hub::TensorMap weights_for_16_khz(const hub::TensorMap& stored) {
  constexpr std::string_view first_layer = "encoder.0.reparam_conv.weight";
  const auto found = std::ranges::find_if(stored, [&](const auto& entry) {
    const auto& shape = entry.second.shape;
    return entry.first.ends_with(first_layer) && shape.size() == 3 && shape[1] == silero::bins;
  });
  layers::require(found != stored.end(), "it has no network for 16 kHz");
  const std::string prefix = found->first.substr(0, found->first.size() - first_layer.size());
  hub::TensorMap weights;
  for (const auto& [name, tensor] : stored) {
    if (!name.starts_with(prefix)) continue;
    const std::string own = name.substr(prefix.size());
    weights[own.starts_with("decoder.rnn.") ? own + "_l0" : own] = tensor;
  }
  return weights;
}

std::unique_ptr<VadModel> load_silero(const std::filesystem::path& file,
                                      std::unique_ptr<compute::Backend> backend) try {
  const auto graph = hub::read_onnx_graph(hub::ModelFile(file), hub::OnnxWeights::also_constants);
  return std::make_unique<SileroModel>(weights_for_16_khz(graph.tensors), std::move(backend));
} catch (const std::invalid_argument& error) {
  throw hub::file_error(file, std::string("it is not Silero VAD 5 or 6: ") + error.what());
}

}  // namespace

VadFamily silero_family() {
  return {default_vad_model, "istupakov/silero-vad-onnx", "silero_vad.onnx", load_silero};
}

}  // namespace troupe::speech
