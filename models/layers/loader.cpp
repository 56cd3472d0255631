#include "models/layers/loader.hpp"

#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "models/layers/packed_cache.hpp"

namespace troupe::layers {
namespace {

constexpr int longest_reach = 1024;  // Piper's is 36.

std::size_t elements_in(const Dimensions& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
}

std::string shape_text(const Dimensions& shape) {
  std::string text;
  for (const std::int64_t size : shape)
    text.append(text.empty() ? "" : " x ").append(size == Loader::any ? "N" : std::to_string(size));
  return text;
}

Parameter find_in(const TensorMap& tensors, const std::string& name, const Dimensions& shape) {
  require(tensors.contains(name), "it has no " + name);
  const HostTensor& tensor = tensors.at(name);
  const auto fits = [](std::int64_t size, std::int64_t wanted) {
    return wanted == Loader::any ? size > 0 : size == wanted;
  };
  require(std::ranges::equal(tensor.shape, shape, fits),
          name + " is " + shape_text(tensor.shape) + ", not " + shape_text(shape));
  const auto read = [&tensor](std::size_t first, std::span<float> values) {
    std::copy_n(tensor.values.data() + first, values.size(), values.begin());
  };
  return {tensor.shape, read, tensor.stride, tensor.dilation};
}

float scale_of(const Layout& layout, int output) {
  return layout.scale * (layout.output_scales.empty() ? 1 : layout.output_scales[output]);
}

void scale(std::span<float> values, float factor) {
  if (factor == 1) return;
  for (float& value : values) value *= factor;
}

/// For each wanted input, which stored one it is. Empty if they are the same.
std::vector<int> columns_of(const Layout& layout, std::size_t stored_inputs, int inputs) {
  if (!layout.input_at && std::cmp_equal(stored_inputs, inputs)) return {};
  std::vector<int> columns(inputs);
  for (int i = 0; i < inputs; ++i) columns[i] = layout.input_at ? layout.input_at(i) : i;
  return columns;
}

/// Reads whole rows from `first_row` on, and keeps the listed `columns` of each, in that order.
void read_columns(const Parameter& matrix, std::size_t first_row, const std::vector<int>& columns,
                  std::span<float> rows) {
  const std::size_t width = elements_in(matrix.shape) / matrix.shape.front();
  if (columns.empty()) return matrix.read(first_row * width, rows);
  std::vector<float> stored(width);
  for (auto next = rows.begin(); next != rows.end(); ++first_row) {
    matrix.read(first_row * width, stored);
    for (const int column : columns) *next++ = stored[column];
  }
}

}  // namespace

void require(bool holds, const std::string& problem) {
  if (!holds) throw std::invalid_argument(problem);
}

std::vector<float> Parameter::values() const {
  std::vector<float> all(elements_in(shape));
  read(0, all);
  return all;
}

compute::WeightSource Parameter::as_source(std::vector<float> bias) const {
  return {static_cast<int>(shape[0]), static_cast<int>(shape[1]),
          [this](std::size_t row, std::span<float> rows) { read(row * shape[1], rows); },
          std::move(bias)};
}

Loader::Loader(compute::Backend& backend, const TensorMap& tensors, PackedCache* cache)
    : backend(backend),
      contains([&tensors](const std::string& name) { return tensors.contains(name); }),
      find(std::bind_front(find_in, std::cref(tensors))),
      cache(cache) {}

Loader Loader::exact() const {
  Loader copy = *this;
  copy.is_exact = true;
  return copy;
}

int Loader::count(const std::string& before, const std::string& after, int step) const {
  int found = 0;
  while (contains(std::string(before).append(std::to_string(found * step)).append(after))) ++found;
  return found;
}

compute::Norm Loader::layer_norm(const std::string& layer, int width, const char* gain,
                                 const char* bias) const {
  return {backend.upload(find(layer + gain, {width}).values(), width),
          backend.upload(find(layer + bias, {width}).values(), width)};
}

compute::Norm Loader::rms_norm(const std::string& layer, int width, float epsilon,
                               const std::vector<float>& factors) const {
  std::vector<float> gains = find(layer + ".weight", {width}).values();
  std::ranges::transform(factors, gains, gains.begin(), std::multiplies());
  return {backend.upload(gains, width), backend.upload(std::vector<float>(width), width), false,
          epsilon};
}

BatchNorm Loader::batch_norm(const std::string& layer, int width, bool is_affine) const {
  const auto part = [&](const char* name) { return find(layer + name, {width}).values(); };
  BatchNorm norm{is_affine ? part(".weight") : std::vector<float>(width, 1),
                 is_affine ? part(".bias") : std::vector<float>(width)};
  const auto means = part(".running_mean");
  const auto variances = part(".running_var");
  for (int i = 0; i < width; ++i) {
    norm.gains[i] /= std::sqrt(variances[i] + compute::norm_epsilon);
    norm.biases[i] -= means[i] * norm.gains[i];
  }
  return norm;
}

compute::Weights Loader::linear(const std::vector<Projection>& parts, int inputs,
                                const Layout& layout) const {
  const Dimensions row = layout.stored_inputs.empty() ? Dimensions{inputs} : layout.stored_inputs;
  std::vector<Parameter> matrices;
  std::vector<std::pair<std::size_t, int>> sources;  // Each output's matrix, and its row there.
  std::vector<float> bias;
  for (const auto& [name, outputs, has] : parts) {
    Dimensions shape{outputs};
    shape.insert(shape.end(), row.begin(), row.end());
    matrices.push_back(find(name + ".weight", shape));
    const auto own = has == Bias::stored ? find(name + ".bias", {outputs}).values()
                                         : std::vector<float>(outputs);
    for (int output = 0; output < outputs; ++output) {
      sources.emplace_back(matrices.size() - 1,
                           layout.output_at ? layout.output_at(output) : output);
      bias.push_back(own[sources.back().second]);
    }
  }
  std::ranges::transform(layout.added_bias, bias, bias.begin(), std::plus());
  for (int output = 0; float& value : bias) value *= scale_of(layout, output++);
  if (std::ranges::count(parts, Bias::stored, &Projection::bias) == 0 && layout.added_bias.empty())
    bias.clear();

  const std::vector<int> columns = columns_of(layout, elements_in(row), inputs);
  // Rows that follow one another in a file are read at once.
  const auto read = [&](int output, std::span<float> rows) {
    while (!rows.empty()) {
      const auto [matrix, first] = sources[output];
      int run = 1;
      while (run < std::ssize(rows) / inputs &&
             sources[output + run] == std::pair(matrix, first + run))
        ++run;
      const std::size_t size = static_cast<std::size_t>(run) * inputs;
      read_columns(matrices[matrix], first, columns, rows.first(size));
      for (; run > 0; --run, rows = rows.subspan(inputs))
        scale(rows.first(inputs), scale_of(layout, output++));
    }
  };
  return load({static_cast<int>(sources.size()), inputs, read, bias});
}

compute::Weights Loader::load(compute::WeightSource source) const {
  source.is_exact = source.is_exact || is_exact;
  return cache != nullptr ? cache->load(source) : backend.load(source);
}

compute::Tensor Loader::product(const std::string& layer, int rows,
                                const compute::Weights& weights) const {
  const Parameter matrix = find(layer + ".weight", {rows, weights.inputs});
  const auto multiply = [&] {
    return backend.linear(backend.upload(matrix.values(), weights.inputs), weights, {});
  };
  return cache != nullptr ? cache->derive(matrix.as_source(), weights.outputs, multiply)
                          : multiply();
}

compute::Weights Loader::convolution_as_linear(const std::string& layer, int outputs, int channels,
                                               int taps) const {
  const auto input_at = [=](int input) { return input % channels * taps + input / channels; };
  return linear({{layer, outputs}}, channels * taps,
                {.stored_inputs = {channels, taps}, .input_at = input_at});
}

Kernel Loader::kernel(const std::string& layer, int outputs, int channels) const {
  const Parameter stored = find(layer + ".weight", {outputs, channels, any});
  Kernel kernel(static_cast<int>(stored.shape[0]), static_cast<int>(stored.shape[2]), channels);
  require(kernel.taps % 2 == 1 && stored.stride == 1 && stored.dilation >= 1 &&
              stored.dilation <= longest_reach / kernel.taps,
          layer + " has a kernel size, stride or dilation that is not supported");
  kernel.dilation = static_cast<int>(stored.dilation);
  std::vector<int> columns(static_cast<std::size_t>(kernel.taps) * channels);
  for (int i = 0; i < std::ssize(columns); ++i)
    columns[i] = i % channels * kernel.taps + i / channels;
  read_columns(stored, 0, columns, kernel.weights);
  if (contains(layer + ".bias")) kernel.bias = find(layer + ".bias", {kernel.outputs}).values();
  return kernel;
}

Upsampling Loader::upsampling(const std::string& layer, int channels, float scale) const {
  const Parameter stored = find(layer + ".weight", {channels, any, any});
  const auto outputs = static_cast<int>(stored.shape[1]);
  const auto size = static_cast<int>(stored.shape[2]);
  require(stored.stride >= 1 && stored.stride <= size && (size - stored.stride) % 2 == 0 &&
              stored.dilation == 1 && outputs % 16 == 0,
          layer + " has a size, stride or dilation that is not supported");
  const auto stride = static_cast<int>(stored.stride);
  const int taps = (size + stride - 1) / stride;
  const auto bias = find(layer + ".bias", {outputs}).values();
  Kernel kernel(stride * outputs, 1, taps * channels);
  const auto values = stored.values();
  auto next = values.begin();
  for (int channel = 0; channel < channels; ++channel) {
    for (int output = 0; output < outputs; ++output) {
      for (int at = 0; at < size; ++at)
        kernel.at(at % stride * outputs + output, 0, at / stride * channels + channel) =
            scale * *next++;
    }
  }
  for (int output = 0; output < kernel.outputs; ++output)
    kernel.bias[output] = bias[output % outputs];
  return {load(kernel), stride, taps, (size - stride) / 2};
}

Convolution Loader::load(const Kernel& kernel) const {
  auto source = compute::source_of(kernel.weights, kernel.taps * kernel.channels, kernel.bias);
  source.has_long_runs = kernel.has_long_runs;
  return {cache != nullptr ? cache->load_filter(source, kernel.taps)
                           : backend.load_filter(source, kernel.taps),
          kernel.dilation};
}

}  // namespace troupe::layers
