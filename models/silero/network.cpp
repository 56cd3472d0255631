#include "models/silero/network.hpp"

#include <algorithm>
#include <cmath>

namespace troupe::silero {
namespace {

using compute::Activation;
using compute::Tensor;

struct Layer {
  int outputs;
  int stride;
};

constexpr int taps = 3;
constexpr std::array<Layer, 4> encoder_layers{{{128, 1}, {64, 2}, {64, 2}, {width, 1}}};

/// The rows under each tap of a convolution within frames of `rows`; -1 beyond a frame's ends.
std::vector<std::int32_t> rows_under_taps(int frames, int rows, int stride) {
  std::vector<std::int32_t> indices;
  for (int frame = 0; frame < frames; ++frame) {
    for (int centre = 0; centre < rows; centre += stride) {
      for (int row = centre - taps / 2; row <= centre + taps / 2; ++row)
        indices.push_back(row >= 0 && row < rows ? frame * rows + row : -1);
    }
  }
  return indices;
}

/// Of streams that are sorted with the longest first, those that have this frame.
std::span<Stream* const> with_frame(std::span<Stream* const> streams, int frame) {
  const auto has_it = [frame](const Stream* stream) { return frame < stream->frames(); };
  return {streams.begin(), std::ranges::partition_point(streams, has_it)};
}

}  // namespace

Network::Network(const layers::Loader& loader)
    : backend_(loader.backend),
      lstm_(loader, "decoder.rnn", "l0", width, width),
      output_(loader.convolution_as_linear("decoder.decoder.2", 1, width, 1)) {
  for (int channels = bins; const Layer& layer : encoder_layers) {
    const std::string name = "encoder." + std::to_string(convolutions_.size()) + ".reparam_conv";
    convolutions_.push_back(loader.convolution_as_linear(name, layer.outputs, channels, taps));
    channels = layer.outputs;
  }
}

void Network::run(std::vector<Stream*> streams) const {
  std::erase_if(streams, [](const Stream* stream) { return stream->spectra.empty(); });
  if (streams.empty()) return;
  // Frames are packed by time, longest stream first. Each step of the LSTM then has a run of rows.
  std::ranges::sort(streams, std::greater(), &Stream::frames);
  std::vector<float> spectra;
  for (int frame = 0; frame < streams.front()->frames(); ++frame) {
    for (const Stream* stream : with_frame(streams, frame)) {
      constexpr std::ptrdiff_t size = std::ptrdiff_t{spectra_in_a_frame} * bins;
      const auto first = stream->spectra.begin() + frame * size;
      spectra.insert(spectra.end(), first, first + size);
    }
  }
  decode(encode(spectra), streams);
  for (Stream* stream : streams) stream->spectra.clear();
}

/// Gives a row for each frame.
Tensor Network::encode(std::span<const float> spectra) const {
  Tensor values = backend_.upload(spectra, bins);
  const int frames = values.rows / spectra_in_a_frame;
  for (std::size_t layer = 0; layer < encoder_layers.size(); ++layer) {
    const auto rows = rows_under_taps(frames, values.rows / frames, encoder_layers[layer].stride);
    values = backend_.linear(backend_.gather(values, backend_.upload(rows), taps),
                             convolutions_[layer], {.activation = Activation::relu});
  }
  return values;
}

void Network::decode(const Tensor& frames, std::span<Stream* const> streams) const {
  std::vector<float> hidden;
  std::vector<float> cells;
  for (const Stream* stream : streams) {
    hidden.insert(hidden.end(), stream->hidden.begin(), stream->hidden.end());
    cells.insert(cells.end(), stream->cells.begin(), stream->cells.end());
  }
  layers::Lstm::State state{backend_.upload(hidden, width), backend_.upload(cells, width)};
  const Tensor zeros = backend_.upload(std::vector<float>(hidden.size()), width);

  for (int frame = 0, first_row = 0; first_row < frames.rows; ++frame) {
    const auto active = with_frame(streams, frame);
    const auto count = static_cast<int>(active.size());
    state = {backend_.slice(state.hidden, 0, count), backend_.slice(state.cells, 0, count)};
    lstm_.step(backend_, backend_.slice(frames, first_row, count), state);
    first_row += count;

    const Tensor rectified =
        backend_.add(state.hidden, backend_.slice(zeros, 0, count), Activation::relu);
    const auto logits = backend_.download(backend_.linear(rectified, output_, {}));
    hidden = backend_.download(state.hidden);
    cells = backend_.download(state.cells);
    for (std::size_t row = 0; row < active.size(); ++row) {
      Stream& stream = *active[row];
      stream.probabilities.push_back(1 / (1 + std::exp(-logits[row])));
      std::copy_n(&hidden[row * width], width, stream.hidden.begin());
      std::copy_n(&cells[row * width], width, stream.cells.begin());
    }
  }
}

}  // namespace troupe::silero
