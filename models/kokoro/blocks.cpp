#include "models/kokoro/blocks.hpp"

#include <numbers>

#include "models/layers/transformer.hpp"

namespace troupe::kokoro {
namespace {

/// A block gives the sum of its two branches, divided by the root of 2.
Convolution load_branch(const Loader& loader, layers::Kernel kernel) {
  kernel.scale(1 / std::numbers::sqrt2_v<float>);
  return loader.load(kernel);
}

layers::Kernel shortcut_of(const Loader& loader, const std::string& name, int outputs, int inputs) {
  if (outputs != inputs) return loader.kernel(name + ".conv1x1", outputs, inputs);
  layers::Kernel identity(outputs, 1, inputs);
  for (int i = 0; i < outputs; ++i) identity.at(i, 0, i) = 1;
  return identity;
}

/// A transposed convolution is an ordinary one with its taps reversed.
std::optional<Tensor> load_upsampling(const Loader& loader, const std::string& name, int width) {
  if (!loader.contains(name + ".weight")) return std::nullopt;
  constexpr int taps = 3;
  const auto stored = loader.find(name + ".weight", {width, 1, taps}).values();
  std::vector<float> rows;
  for (int tap = taps - 1; tap >= 0; --tap) {
    for (int channel = 0; channel < width; ++channel) rows.push_back(stored[channel * taps + tap]);
  }
  std::ranges::copy(loader.find(name + ".bias", {width}).values(), std::back_inserter(rows));
  return loader.backend.upload(rows, width);
}

Tensor with_zeros_between(Backend& backend, const Tensor& input) {
  std::vector<std::int32_t> rows;
  for (int row = 0; row < input.rows; ++row) rows.insert(rows.end(), {row, -1});
  return backend.gather(input, backend.upload(rows), 1);
}

}  // namespace

Tensor side_by_side(Backend& backend, std::initializer_list<Tensor> parts) {
  int columns = 0;
  for (const Tensor& part : parts) columns += part.columns;
  Tensor whole = layers::zeros(backend, parts.begin()->rows, columns);
  for (int first = 0; const Tensor& part : parts) {
    backend.copy_columns(part, whole, first);
    first += part.columns;
  }
  return whole;
}

Tensor repeat_rows(Backend& backend, const Tensor& input, std::span<const int> counts) {
  std::vector<std::int32_t> rows;
  for (int row = 0; const int count : counts) rows.insert(rows.end(), count, row++);
  return backend.gather(input, backend.upload(rows), 1);
}

StyledNorm::StyledNorm(const Loader& loader, const std::string& name, int width) {
  const auto matrix = loader.find(name + ".fc.weight", {2L * width, style_width}).values();
  auto bias = loader.find(name + ".fc.bias", {2L * width}).values();
  const auto middle = bias.begin() + width;
  // The files have what the style adds to a gain of 1.
  std::for_each(bias.begin(), middle, [](float& value) { ++value; });
  const std::size_t half = matrix.size() / 2;
  gain_ = loader.load(
      compute::source_of(std::span(matrix).first(half), style_width, {bias.begin(), middle}));
  bias_ = loader.load(
      compute::source_of(std::span(matrix).last(half), style_width, {middle, bias.end()}));
}

compute::Norm StyledNorm::for_style(Backend& backend, const Tensor& style) const {
  return {backend.linear(style, gain_, {}), backend.linear(style, bias_, {})};
}

ResidualBlock::ResidualBlock(const Loader& loader, const std::string& name, int channels)
    : first_norm_(loader, name + ".norm1", channels),
      upsampling_(load_upsampling(loader, name + ".pool", channels)),
      first_(loader.convolution(name + ".conv1", Loader::any, channels)),
      second_norm_(loader, name + ".norm2", outputs()),
      second_(load_branch(loader, loader.kernel(name + ".conv2", outputs(), outputs()))),
      shortcut_(load_branch(loader, shortcut_of(loader, name, outputs(), channels))) {
  require(outputs() % 16 == 0, name + " has a width that is no multiple of 16");
}

Tensor ResidualBlock::apply(Backend& backend, const Tensor& input, const Tensor& style) const {
  constexpr compute::RunActivation leaky{.leak = compute::leaky_relu_slope};
  compute::Runs runs = compute::one_run(backend, input.rows);
  Tensor shortcut = shortcut_.apply(backend, input, runs);
  Tensor hidden = backend.normalize_runs(input, first_norm_.for_style(backend, style), runs, leaky);
  if (upsampling_) {
    runs = compute::one_run(backend, 2 * input.rows);
    shortcut = repeat_rows(backend, shortcut, std::vector(input.rows, 2));
    hidden = backend.convolve_depthwise(with_zeros_between(backend, hidden), *upsampling_, runs,
                                        {.time_taps = upsampling_->rows - 1});
  }
  hidden = first_.apply(backend, hidden, runs);
  hidden = backend.normalize_runs(hidden, second_norm_.for_style(backend, style), runs, leaky);
  return second_.apply(backend, hidden, runs, {.addends = {&shortcut}});
}

std::vector<ResidualBlock> load_blocks(const Loader& loader, const std::string& name, int inputs,
                                       int added) {
  std::vector<ResidualBlock> blocks;
  for (int i = 0; i < loader.count(name, ".conv1.weight"); ++i)
    inputs = blocks.emplace_back(loader, name + std::to_string(i), inputs + added).outputs();
  require(std::ranges::count_if(blocks, &ResidualBlock::doubles) == 1,
          "not exactly one of the blocks " + name + "N doubles its frames");
  return blocks;
}

}  // namespace troupe::kokoro
