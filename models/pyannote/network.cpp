#include "models/pyannote/network.hpp"

#include <cmath>

#include "compute/packing.hpp"

namespace troupe::pyannote {
namespace {

/// As a convolution of one tap, since that can apply the leaky ReLU before it.
layers::Convolution load_pointwise(const layers::Loader& loader, const std::string& layer,
                                   int outputs, int inputs) {
  layers::Kernel kernel(outputs, 1, inputs);
  kernel.weights = loader.find(layer + ".weight", {outputs, inputs}).values();
  kernel.bias = loader.find(layer + ".bias", {outputs}).values();
  return loader.load(kernel);
}

void log_softmax(std::span<float> scores) {
  const float highest = std::ranges::max(scores);
  float sum = 0;
  for (const float score : scores) sum += std::exp(score - highest);
  const float total = highest + std::log(sum);
  for (float& score : scores) score -= total;
}

}  // namespace

Network::Network(const layers::Loader& loader) : backend_(loader.backend), sincnet_(loader) {
  constexpr int width = 128;
  for (const char* layer : {"l0", "l1", "l2", "l3"})
    lstms_.emplace_back(loader, "lstm", layer, lstms_.empty() ? SincNet::outputs : 2 * width,
                        width);
  classifier_ = {load_pointwise(loader, "linear.0", width, 2 * width),
                 load_pointwise(loader, "linear.1", width, width),
                 load_pointwise(loader, "classifier", classes, width)};
}

std::vector<std::vector<float>> Network::classify(
    std::span<const std::span<const float>> windows) const {
  std::vector<compute::Tensor> frames;
  std::vector<compute::RowRun> list;
  for (const std::span<const float> window : windows) {
    list.push_back({static_cast<int>(frames.size()) * window_frames, window_frames});
    frames.push_back(sincnet_.apply(window));
  }
  const compute::Runs runs = compute::upload_runs(backend_, list);
  compute::Tensor rows = backend_.concatenate(frames);
  for (const layers::TwoWayLstm& lstm : lstms_) rows = lstm.apply(backend_, rows, runs);
  for (const layers::Convolution& layer : classifier_)
    rows = layer.apply(backend_, rows, runs, {.leak = &layer == &classifier_.front() ? 1 : leak});

  std::vector<float> scores = backend_.download(rows);
  for (std::size_t at = 0; at < scores.size(); at += classes)
    log_softmax(std::span(scores).subspan(at, classes));
  std::vector<std::vector<float>> results;
  constexpr int values_each = window_frames * classes;
  for (auto next = scores.begin(); next != scores.end(); next += values_each)
    results.emplace_back(next, next + values_each);
  return results;
}

}  // namespace troupe::pyannote
