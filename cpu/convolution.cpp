#include "compute/packing.hpp"
#include "cpu/common_backend.hpp"
#include "cpu/fft_filter.hpp"

namespace troupe::cpu {
namespace {

constexpr int rows_per_task = 96;  // A multiple of every kernel's rows.
/// Tasks are this small so that the threads share even a short run evenly.
constexpr int weights_per_task = 48 * 1024;
constexpr int places_per_task = 5;

/// In floats: a strip is its bias, and then its weights by block of channels, tap and channel.
std::size_t strip_size(const compute::Filter& filter, int strip_columns) {
  return std::size_t{1U + filter.taps * stride_of(filter.channels)} * strip_columns;
}

}  // namespace

compute::Filter CommonBackend::load_filter(const compute::WeightSource& source, int taps) {
  compute::Filter filter{nullptr, source.outputs,      source.inputs / taps, taps,
                         0,       source.has_long_runs};
  if (fft_size(filter) > 0) {
    pack_for_fft(source, filter);
    return filter;
  }
  const int columns = workspace_.kernels.floats->filter_columns;
  const int strips = divide_up(stride_of(source.outputs), columns);
  const std::size_t size = strip_size(filter, columns);
  filter.bytes = sizeof(float) * size * strips;
  filter.memory = workspace_.arena->allocate(filter.bytes);
  workspace_.pool.run(strips, [&](int index) {
    float* strip = static_cast<float*>(filter.memory.get()) + index * size;
    std::fill_n(strip, size, 0.0F);
    std::vector<float> row(source.inputs);
    for (int column = 0; column < columns && index * columns + column < source.outputs; ++column) {
      const int output = index * columns + column;
      if (!source.bias.empty()) strip[column] = source.bias[output];
      source.read(output, row);
      for (int tap = 0; tap < taps; ++tap) {
        for (int channel = 0; channel < filter.channels; ++channel) {
          const int place =
              (channel / channel_block * taps + tap) * channel_block + channel % channel_block;
          strip[(1 + place) * columns + column] = row[tap * filter.channels + channel];
        }
      }
    }
  });
  return filter;
}

Tensor CommonBackend::convolve(const Tensor& input, const compute::Filter& filter,
                               const compute::Runs& runs, const compute::Convolution& how) {
  if (fft_size(filter) > 0) return convolve_by_fft(input, filter, runs, how);
  const FloatKernels& kernels = *workspace_.kernels.floats;
  const int places = compute::after_stride(how.across.places, how.across.stride);
  Tensor result = workspace_.tensor(input.rows, places * filter.outputs);
  const std::size_t size = strip_size(filter, kernels.filter_columns);
  const int strips = divide_up(stride_of(filter.outputs), kernels.filter_columns);
  const int strips_per_task = divide_up(weights_per_task, static_cast<int>(size));

  std::vector<FilterTask> tasks;
  for (int strip = 0; strip < strips; strip += strips_per_task) {
    for (const compute::RowRun& run : compute::host_runs(runs)) {
      for (int row = 0; row < run.rows; row += rows_per_task) {
        for (int place = 0; place < places; place += places_per_task) {
          tasks.push_back({run, row, std::min(rows_per_task, run.rows - row), strip,
                           std::min(strips, strip + strips_per_task), place,
                           std::min(places_per_task, places - place)});
        }
      }
    }
  }
  workspace_.pool.run(static_cast<int>(tasks.size()),
                      [&](int task) { kernels.convolve(input, filter, how, tasks[task], result); });
  return result;
}

}  // namespace troupe::cpu
