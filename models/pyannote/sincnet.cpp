#include "models/pyannote/sincnet.hpp"

#include <cmath>
#include <numeric>

#include "compute/packing.hpp"

namespace troupe::pyannote {
namespace {

constexpr int bands = 80;
constexpr int band_taps = 251;
constexpr int band_stride = 10;
constexpr int later_taps = 5;
constexpr int pooled = 3;

// The band-pass filters have one channel and a stride, which suits no kernel. So the sound lies in
// rows that start `row_step` samples apart, and one convolution of those gives three results a row.
constexpr int row_step = pooled * band_stride;
constexpr int row_samples = 32;
constexpr int row_taps = 9;
constexpr int sound_rows = (window_samples - row_samples) / row_step + 1;

layers::Kernel band_kernel(const layers::Loader& loader) {
  const std::vector<float> stored =
      loader.find("sincnet.conv1d.0.weight", {bands, 1, band_taps}).values();
  layers::Kernel kernel(pooled * bands, row_taps, row_samples);
  for (int output = 0; output < kernel.outputs; ++output) {
    for (int tap = 0; tap < band_taps; ++tap) {
      const int sample = output / bands * band_stride + tap;
      const int row = std::min(sample / row_step, row_taps - 1);
      kernel.at(output, row, sample - row * row_step) = stored[output % bands * band_taps + tap];
    }
  }
  return kernel;
}

}  // namespace

SincNet::SincNet(const layers::Loader& loader)
    : backend_(loader.backend),
      sound_gain_(loader.find("sincnet.wav_norm1d.weight", {1}).values().front()),
      sound_bias_(loader.find("sincnet.wav_norm1d.bias", {1}).values().front()),
      bands_{loader.load(band_kernel(loader)), loader.layer_norm("sincnet.norm1d.0", bands)} {
  for (const int stage : {1, 2}) {
    const std::string layer = "sincnet.conv1d." + std::to_string(stage);
    const layers::Kernel kernel = loader.kernel(layer, outputs, stage == 1 ? bands : outputs);
    layers::require(kernel.taps == later_taps, layer + " does not have 5 taps");
    later_stages_.push_back(
        {loader.load(kernel),
         loader.layer_norm("sincnet.norm1d." + std::to_string(stage), outputs)});
  }
}

std::vector<float> SincNet::input_for(std::vector<float> samples) const {
  samples.resize(window_samples);
  const double mean = std::reduce(samples.begin(), samples.end(), 0.0) / window_samples;
  const double squares =
      std::transform_reduce(samples.begin(), samples.end(), 0.0, std::plus(),
                            [mean](float sample) { return (sample - mean) * (sample - mean); });
  const double scale = sound_gain_ / std::sqrt(squares / window_samples + compute::norm_epsilon);
  for (float& sample : samples) sample = static_cast<float>((sample - mean) * scale + sound_bias_);
  std::vector<float> rows(std::size_t{sound_rows} * row_samples);
  for (std::size_t row = 0; row < sound_rows; ++row)
    std::copy_n(&samples[row * row_step], row_samples, &rows[row * row_samples]);
  return rows;
}

compute::Tensor SincNet::apply(std::span<const float> input) const {
  compute::Tensor rows = backend_.upload(input, row_samples);
  rows = backend_.reshape(
      bands_.convolution.apply(backend_, rows, compute::one_run(backend_, rows.rows)), bands);
  rows = pool_and_normalize(rows, pooled * bands_.convolution.reach(),
                            compute::Statistic::highest_magnitude, bands_.norm);
  for (const auto& [convolution, norm] : later_stages_) {
    rows =
        pool_and_normalize(convolution.apply(backend_, rows, compute::one_run(backend_, rows.rows)),
                           convolution.reach(), compute::Statistic::highest, norm);
  }
  return rows;
}

/// The model's convolutions have no padding, so `margin` rows at each end are left out.
compute::Tensor SincNet::pool_and_normalize(const compute::Tensor& rows, int margin,
                                            compute::Statistic statistic,
                                            const compute::Norm& norm) const {
  std::vector<compute::RowRun> groups;
  for (int first = margin; first + pooled <= rows.rows - margin; first += pooled)
    groups.push_back({first, pooled});
  const compute::Tensor highest =
      backend_.pool(rows, compute::upload_runs(backend_, groups), statistic);
  return backend_.normalize_runs(highest, norm, compute::one_run(backend_, highest.rows), {leak});
}

}  // namespace troupe::pyannote
