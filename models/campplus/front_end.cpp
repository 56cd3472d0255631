#include "models/campplus/front_end.hpp"

#include "compute/packing.hpp"
#include "models/campplus/kernels.hpp"

namespace troupe::campplus {
namespace {

/// How many frames on each side a result depends on: one for each 3 x 3 convolution in its way.
constexpr int front_end_reach = 10;

layers::Kernel square_kernel(const layers::Loader& loader, const std::string& layer,
                             const std::string& norm, int inputs, int taps) {
  const auto stored = loader.find(layer + ".weight", {FrontEnd::channels, inputs, taps, taps});
  return with_norm(kernel_across(stored, inputs, taps),
                   loader.batch_norm(norm, FrontEnd::channels));
}

/// As `convolve_depthwise` takes it.
compute::Tensor upload_by_tap(compute::Backend& backend, const layers::Kernel& kernel) {
  std::vector<float> rows;
  for (int tap = 0; tap < kernel.taps * kernel.channels; ++tap) {
    for (int output = 0; output < kernel.outputs; ++output)
      rows.push_back(kernel.at(output, tap / kernel.channels, tap % kernel.channels));
  }
  rows.insert(rows.end(), kernel.bias.begin(), kernel.bias.end());
  return backend.upload(rows, kernel.outputs);
}

}  // namespace

FrontEnd::FrontEnd(const layers::Loader& loader)
    : backend_(loader.backend),
      first_filter_(
          upload_by_tap(backend_, square_kernel(loader, "head.conv1", "head.bn1", 1, 3))) {
  const auto filter = [&](const std::string& layer, const std::string& norm, int taps) {
    return loader.load(square_kernel(loader, layer, norm, channels, taps)).filter;
  };
  for (const std::string block :
       {"head.layer1.0.", "head.layer1.1.", "head.layer2.0.", "head.layer2.1."}) {
    blocks_.push_back(
        {filter(block + "conv1", block + "bn1", 3), filter(block + "conv2", block + "bn2", 3)});
    if (block.ends_with(".0."))
      blocks_.back().shortcut = filter(block + "shortcut.0", block + "shortcut.1", 1);
  }
  last_filter_ = filter("head.conv2", "head.bn2", 3);
}

std::vector<compute::Tensor> FrontEnd::apply(std::span<const Stretch> stretches) const {
  std::vector<float> input;
  std::vector<compute::RowRun> with_margins;
  std::vector<compute::RowRun> wanted;
  for (const auto& [banks, first_frame, frames] : stretches) {
    const int row = static_cast<int>(input.size()) / bins;
    const int first = std::max(first_frame - front_end_reach, 0);
    const int end =
        std::min(first_frame + frames + front_end_reach, static_cast<int>(banks.size()) / bins);
    input.insert(input.end(), banks.begin() + first * bins, banks.begin() + end * bins);
    with_margins.push_back({row, end - first});
    wanted.push_back({row + first_frame - first, frames});
  }

  constexpr auto relu = compute::Activation::relu;
  const compute::Runs runs = compute::upload_runs(backend_, with_margins);
  compute::Tensor grid = backend_.convolve_depthwise(backend_.upload(input, bins), first_filter_,
                                                     runs, {3, 3, bins, 1, relu});
  for (const auto& [first, second, shortcut] : blocks_) {
    const compute::Tensor inner =
        convolve(grid, first, runs, shortcut ? 2 : 1, {.activation = relu});
    if (shortcut) grid = convolve(grid, *shortcut, runs, 2, {});
    grid = convolve(inner, second, runs, 1, {.addends = {&grid}, .activation = relu});
  }
  grid = convolve(grid, last_filter_, runs, 2, {.activation = relu});

  std::vector<compute::Tensor> results;
  results.reserve(wanted.size());
  for (const auto& [first_row, rows] : wanted)
    results.push_back(backend_.slice(grid, first_row, rows));
  return results;
}

compute::Tensor FrontEnd::convolve(const compute::Tensor& grid, const compute::Filter& filter,
                                   const compute::Runs& runs, int stride,
                                   compute::Convolution how) const {
  how.across = {grid.columns / channels, filter.channels / channels, stride};
  return backend_.convolve(grid, filter, runs, how);
}

}  // namespace troupe::campplus
