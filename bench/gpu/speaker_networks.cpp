#include "bench/gpu/speaker_networks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bench/gpu/measure.hpp"
#include "compute/reference_backend.hpp"
#include "models/campplus/dense_tdnn.hpp"
#include "models/campplus/front_end.hpp"
#include "models/pyannote/network.hpp"

namespace troupe::bench {
namespace {

/// The size that the real files have where the network leaves it to them.
int open_size_of(const std::string& name) {
  if (name.starts_with("sincnet")) return 5;
  return name.find("linear_local") != std::string::npos ? 3 : 1;
}

/// Gains and variances are near 1. Biases are small, so that the input decides the results.
layers::Parameter random_parameter(const std::string& name, layers::Dimensions shape) {
  std::ranges::replace(shape, layers::Loader::any, open_size_of(name));
  constexpr int embedding_size = 192;
  if (name == "xvector.dense.linear.weight") shape.front() = embedding_size;
  const bool is_matrix = shape.size() > 1;
  const bool is_scale = !is_matrix && (name.ends_with(".weight") || name.ends_with("_var"));
  const float inputs = std::reduce(shape.begin() + 1, shape.end(), 1.0F, std::multiplies());
  const float deviation = is_matrix ? 1.4F / std::sqrt(inputs) : 0.01F;
  const auto read = [=, start = std::hash<std::string>()(name) / 2](std::size_t first,
                                                                    std::span<float> values) {
    fill_with_noise(values, deviation, start + first);
    for (float& value : values) value += is_scale ? 1 : 0;
  };
  return {shape, read};
}

layers::Loader random_weights(compute::Backend& backend) {
  static const layers::TensorMap no_tensors;
  layers::Loader loader(backend, no_tensors);
  loader.find = random_parameter;
  return loader;
}

std::vector<float> segmentation_on(compute::Backend& backend) {
  const pyannote::Network network(random_weights(backend));
  std::vector<float> sound(pyannote::window_samples);
  fill_with_noise(sound, 0.1F);
  const std::vector<float> input = network.sincnet().input_for(sound);
  return network.classify(std::array{std::span(input)}).front();
}

/// Of two short clips in one batch.
std::vector<float> embeddings_on(compute::Backend& backend) {
  using campplus::FrontEnd;
  const layers::Loader loader = random_weights(backend);
  constexpr std::size_t frames = 13;
  std::vector<float> banks(frames * FrontEnd::bins);
  fill_with_noise(banks, 1);
  const auto rows = FrontEnd(loader).apply(
      std::array{FrontEnd::Stretch{banks, 0, frames}, FrontEnd::Stretch{banks, 2, 8}});
  const auto both = campplus::DenseTdnn(loader).embed(
      std::array{std::span(rows).first(1), std::span(rows).subspan(1)});
  std::vector<float> values = both.front();
  values.insert(values.end(), both.back().begin(), both.back().end());
  return values;
}

float error_of(std::vector<float> (*results_on)(compute::Backend&), compute::Backend& backend) {
  const std::vector<float> got = results_on(backend);
  const std::vector<float> expected = results_on(*compute::make_reference_backend());
  float largest = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const float error = std::abs(got.at(i) - expected[i]);
    if (std::isnan(error)) return error;
    largest = std::max(largest, error);
  }
  const auto [lowest, highest] = std::ranges::minmax(expected);
  return largest / (highest - lowest);
}

}  // namespace

float error_in_segmentation(compute::Backend& backend) {
  return error_of(segmentation_on, backend);
}

float error_in_embeddings(compute::Backend& backend) { return error_of(embeddings_on, backend); }

}  // namespace troupe::bench
