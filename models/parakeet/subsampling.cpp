#include "models/parakeet/subsampling.hpp"

#include <array>
#include <cmath>

#include "compute/packing.hpp"
#include "models/parakeet/depthwise.hpp"

namespace troupe::parakeet {
namespace {

/// The first convolution's result is 256 times as large as the frames that come of it. So the sound
/// goes through in stretches of this many frames.
constexpr int frames_at_once = 16;

}  // namespace

Subsampling::Subsampling(const layers::Loader& loader, const SubsamplingShape& shape, int width)
    : backend_(loader.backend), shape_(shape) {
  const int channels = shape.channels;
  const auto layer = [](int index) {
    return "encoder.subsampling.layers." + std::to_string(index);
  };
  const auto filter = [&](int index) {
    return backend_.upload(depthwise_rows(loader, layer(index), channels, {shape.taps, shape.taps},
                                          layers::Bias::stored),
                           channels);
  };
  first_filter_ = filter(0);
  for (int stage = 1; stage < shape.stages; ++stage) {
    later_stages_.push_back(
        {filter(3 * stage - 1), loader.linear({{layer(3 * stage), channels}}, channels,
                                              {.stored_inputs = {channels, 1, 1}})});
  }
  const int bins = shape.mel_bins / shape.factor();
  projection_ = loader.linear(
      {{"encoder.subsampling.linear", width}}, bins * channels,
      {.input_at = [=](int input) { return input % channels * bins + input / channels; },
       .scale = shape.scales_output ? std::sqrt(static_cast<float>(width)) : 1});
}

compute::Tensor Subsampling::apply(std::span<const float> mel) const {
  const std::size_t values_per_frame = static_cast<std::size_t>(shape_.factor()) * shape_.mel_bins;
  const int frames = shape_.frames_for(static_cast<int>(mel.size()) / shape_.mel_bins);
  // How many mel frames on each side of its first one a frame depends on.
  const int reach = shape_.taps / 2 * (shape_.factor() - 1);
  std::vector<compute::Tensor> parts;
  for (int first = 0; first < frames; first += frames_at_once) {
    const int count = std::min(frames_at_once, frames - first);
    const int before = std::min(shape_.frames_for(reach), first);
    const auto rest = mel.subspan((first - before) * values_per_frame);
    const auto stretch = rest.first(
        std::min(rest.size(), (before + count + reach / shape_.factor()) * values_per_frame));
    parts.push_back(backend_.slice(convolve(stretch), before, count));
  }
  return backend_.linear(backend_.concatenate(parts), projection_, {});
}

compute::Tensor Subsampling::convolve(std::span<const float> mel) const {
  constexpr auto relu = compute::Activation::relu;
  compute::Tensor grid = backend_.upload(mel, shape_.mel_bins);
  int bins = shape_.mel_bins;
  const auto halve = [&](const compute::Tensor& filter, compute::Activation activation) {
    const compute::Runs all =
        compute::upload_runs(backend_, std::array{compute::RowRun{0, grid.rows}});
    grid = backend_.convolve_depthwise(grid, filter, all,
                                       {shape_.taps, shape_.taps, bins, 2, activation});
    bins /= 2;
  };
  halve(first_filter_, relu);
  for (const auto& [filter, mix] : later_stages_) {
    halve(filter, compute::Activation::none);
    grid = backend_.reshape(
        backend_.linear(backend_.reshape(grid, shape_.channels), mix, {.activation = relu}),
        grid.columns);
  }
  return grid;
}

}  // namespace troupe::parakeet
