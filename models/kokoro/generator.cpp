#include "models/kokoro/generator.hpp"

#include <utility>

#include "models/kokoro/source.hpp"

namespace troupe::kokoro {
namespace {

constexpr std::array strides{10, 6};
constexpr int blocks_per_stage = 3;  // Beside that of the source.
constexpr int units_per_block = 3;
constexpr int units_per_stage = (1 + blocks_per_stage) * units_per_block;
constexpr float inner_leak = 0.1F;
constexpr float last_leak = 0.01F;
/// Blocks are only added up, and the next layer's weights make that their mean.
constexpr float share = 1.0F / blocks_per_stage;

static_assert(2 * strides[0] * strides[1] * spectrum_hop == samples_per_frame);

/// With a stride, it has twice as many taps.
Convolution load_from_source(const Loader& loader, const std::string& name, int width, int stride) {
  const int taps = stride == 1 ? 1 : 2 * stride;
  auto stored = loader.find(name + ".weight", {width, spectrum_columns, taps}).values();
  layers::Kernel kernel(width, 1, taps * spectrum_columns);
  auto next = stored.begin();
  for (int output = 0; output < width; ++output) {
    for (int i = 0; i < kernel.channels; ++i)
      kernel.at(output, 0, i % taps * spectrum_columns + i / taps) = *next++;
  }
  kernel.bias = loader.find(name + ".bias", {width}).values();
  return loader.load(kernel);
}

}  // namespace

void Generator::load_block(const Loader& loader, const std::string& name, int width,
                           std::vector<Unit>& units) {
  for (int unit = 0; unit < units_per_block; ++unit) {
    const auto load_layer = [&](const char* place) {
      const auto own = [&](const char* part) {
        return std::string(name).append(part).append(place).append(std::to_string(unit));
      };
      layers::Kernel kernel = loader.kernel(own(".convs"), width, width);
      kernel.has_long_runs = true;
      const auto alphas = loader.find(own(".alpha"), {1, width, 1}).values();
      return Layer{StyledNorm(loader, own(".adain"), width), loader.backend.upload(alphas, width),
                   loader.load(kernel)};
    };
    units.push_back({load_layer("1."), load_layer("2.")});
  }
}

Generator::Generator(const Loader& loader, int channels) {
  const auto name = [](const char* list, int index) {
    return std::string("decoder.generator.") + list + "." + std::to_string(index);
  };
  for (int index = 0; index < std::ssize(strides); ++index) {
    Stage& stage = stages_.emplace_back(
        Stage{loader.upsampling(name("ups", index), channels, index == 0 ? 1 : share),
              index == 0 ? strides[1] : 1});
    require(stage.upsampling.stride == strides.at(index) && stage.upsampling.padding > 0,
            name("ups", index) + " has another stride or size");
    channels = stage.upsampling.outputs();
    stage.from_source =
        load_from_source(loader, name("noise_convs", index), channels, stage.source_stride);
    load_block(loader, name("noise_res", index), channels, stage.units);
    for (int block = 0; block < blocks_per_stage; ++block)
      load_block(loader, name("resblocks", index * blocks_per_stage + block), channels,
                 stage.units);
  }
  layers::Kernel last = loader.kernel("decoder.generator.conv_post", spectrum_columns, channels);
  for (float& weight : last.weights) weight *= share;
  last_ = loader.load(last);
}

int Generator::steps() { return strides.size() * units_per_stage; }

std::size_t Generator::held_per_frame() const {
  constexpr std::size_t padded_spectrum = 32;
  const std::size_t width = last_.filter.channels;
  return samples_per_frame / spectrum_hop * (3 * width + padded_spectrum);
}

Tensor Generator::Layer::apply(Backend& backend, const Tensor& input, const Tensor& style,
                               const compute::Convolution& how) const {
  const compute::Runs runs = compute::one_run(backend, input.rows);
  const Tensor activated =
      backend.normalize_runs(input, norm.for_style(backend, style), runs, {.snake = &alphas});
  return convolution.apply(backend, activated, runs, how);
}

Tensor Generator::Stage::bring_in(Backend& backend, const Tensor& source) const {
  Tensor seen = source;
  if (source_stride > 1) {
    std::vector<std::int32_t> rows;
    for (int middle = 0; middle + source_stride < source.rows; middle += source_stride) {
      for (int tap = 0; tap < 2 * source_stride; ++tap) {
        const int row = middle - source_stride / 2 + tap;
        rows.push_back(row >= 0 && row < source.rows ? row : -1);
      }
    }
    seen = backend.gather(source, backend.upload(rows), 2 * source_stride);
  }
  return from_source.apply(backend, seen, compute::one_run(backend, seen.rows));
}

Tensor Generator::Stage::upsample(Backend& backend, const Tensor& input) const {
  const int rows = input.rows * upsampling.stride;
  std::vector<std::int32_t> sources;
  for (int product = 0; product * upsampling.stride < upsampling.padding + rows; ++product) {
    for (int row = product; row > product - upsampling.taps; --row)
      sources.push_back(row >= 0 && row < input.rows ? row : -1);
  }
  const Tensor all = upsampling.apply(backend, input, sources, inner_leak);
  Tensor result = backend.slice(all, upsampling.padding, rows);
  if (source_stride > 1) return result;
  // There is one spectrum more than there are hops, for which the start is mirrored.
  return backend.concatenate(std::array{backend.slice(result, 1, 1), result});
}

void Generator::run_step(Backend& backend, int step, State& state, const Tensor& style) const {
  const Stage& stage = stages_[step / units_per_stage];
  const int index = step % units_per_stage;
  const bool is_for_source = index < units_per_block;
  if (index % units_per_block == 0)
    state.hidden = is_for_source ? stage.bring_in(backend, state.source) : state.input;
  const bool ends_block = (index + 1) % units_per_block == 0;

  // A block's last unit also adds what the block is added to.
  if (ends_block && is_for_source) state.sum = stage.upsample(backend, state.sum);
  const Tensor* so_far = ends_block && state.sum.memory ? &state.sum : nullptr;
  const auto& [first, second] = stage.units[index];
  state.hidden = second.apply(backend, first.apply(backend, state.hidden, style), style,
                              {.addends = {&state.hidden, so_far}});
  if (!ends_block) return;
  state.sum = {};
  (is_for_source ? state.input : state.sum) = std::exchange(state.hidden, {});
  if (index + 1 == units_per_stage) state.input = {};
}

Tensor Generator::spectra(Backend& backend, const State& state) const {
  return last_.apply(backend, state.sum, compute::one_run(backend, state.sum.rows),
                     {.leak = last_leak});
}

}  // namespace troupe::kokoro
