#include <complex>
#include <numbers>

#include "compute/packing.hpp"
#include "cpu/common_backend.hpp"
#include "cpu/fft_filter.hpp"

namespace troupe::cpu {
namespace {

/// A multiple of every kernel's rows. More would use each weight more often, but leave the cache.
constexpr int tiles_per_task = 24;

/// For each plane, what each tap adds to it.
std::vector<std::vector<float>> shares_of_taps(int size, int taps) {
  std::vector<std::vector<float>> planes;
  const auto add_plane = [&](int bin, double real_part, double imaginary_part) {
    std::vector<float>& shares = planes.emplace_back();
    for (int tap = 0; tap < taps; ++tap) {
      const auto wave = std::polar(1.0 / size, 2 * std::numbers::pi * bin * tap / size);
      shares.push_back(static_cast<float>(real_part * wave.real() + imaginary_part * wave.imag()));
    }
  };
  for (const int bin : {0, size / 2}) add_plane(bin, 1, 0);
  for (int bin = 1; bin < size / 2; ++bin) {
    add_plane(bin, 1, 0);
    add_plane(bin, -1, 1);
    add_plane(bin, 1, 1);
  }
  return planes;
}

}  // namespace

void CommonBackend::pack_for_fft(const compute::WeightSource& source, compute::Filter& filter) {
  const int columns = workspace_.kernels.floats->filter_columns;
  filter.bytes = FftFilter(filter, columns).bytes();
  filter.memory = workspace_.arena->allocate(filter.bytes);
  const FftFilter layout(filter, columns);
  std::fill_n(layout.bias(), layout.bias_size, 0.0F);
  std::ranges::copy(source.bias, layout.bias());
  const auto planes = shares_of_taps(fft_size(filter), filter.taps);
  workspace_.pool.run(layout.strips, [&](int index) {
    // By tap, channel and output, so that each tap is laid out as a strip is.
    const std::size_t tap_size = std::size_t{1} * filter.channels * columns;
    std::vector<float> weights(filter.taps * tap_size);
    std::vector<float> row(source.inputs);
    for (int column = 0; column < columns && index * columns + column < source.outputs; ++column) {
      source.read(index * columns + column, row);
      for (std::size_t i = 0; i < row.size(); ++i) weights[i * columns + column] = row[i];
    }
    for (int plane = 0; plane < layout.planes; ++plane) {
      float* strip = layout.strip(plane, index);
      std::fill_n(strip, layout.strip_size, 0.0F);
      for (int tap = 0; tap < filter.taps; ++tap) {
        const float share = planes[plane][tap];
        for (std::size_t i = 0; i < tap_size; ++i)
          strip[columns + i] += share * weights[tap * tap_size + i];
      }
    }
  });
}

Tensor CommonBackend::convolve_by_fft(const Tensor& input, const compute::Filter& filter,
                                      const compute::Runs& runs, const compute::Convolution& how) {
  const FloatKernels& kernels = *workspace_.kernels.floats;
  const FftTiling tiling(filter, how.dilation);
  const int strips = FftFilter(filter, kernels.filter_columns).strips;
  // Tasks that share tiles each transform them, so only a short run is also divided by its outputs.
  const int groups = divide_up(tiling.tiles(runs.most_rows), tiles_per_task);
  const int threads = workspace_.pool.threads();
  const int parts = threads == 1 ? 1 : std::min(4, divide_up(2 * threads, std::max(1, groups)));
  const int strips_per_task = divide_up(strips, parts);

  std::vector<FilterTask> tasks;
  for (const compute::RowRun& run : compute::host_runs(runs)) {
    const int tiles = tiling.tiles(run.rows);
    for (int tile = 0; tile < tiles; tile += tiles_per_task) {
      for (int strip = 0; strip < strips; strip += strips_per_task) {
        tasks.push_back({run, tile, std::min(tiles_per_task, tiles - tile), strip,
                         std::min(strips, strip + strips_per_task), 0, 1});
      }
    }
  }
  Tensor result = workspace_.tensor(input.rows, filter.outputs);
  workspace_.pool.run(static_cast<int>(tasks.size()), [&](int task) {
    kernels.convolve_by_fft(input, filter, how, tasks[task], result);
  });
  return result;
}

}  // namespace troupe::cpu
