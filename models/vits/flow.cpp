#include "models/vits/flow.hpp"

namespace troupe::vits {

Flow::Coupling::Coupling(const Loader& loader, const std::string& name, int width,
                         bool is_flipped) {
  // PyTorch splits the channels, and reverses them between couplings. Here the channels stay put:
  // the weights are reordered instead, and are zero for the half that they do not touch.
  const int half = width / 2;
  const auto place_of = [&](int channel) { return is_flipped ? width - 1 - channel : channel; };
  const Kernel reading = loader.kernel(name + ".pre", Loader::any, half);
  const int hidden = reading.outputs;
  const Kernel writing = loader.kernel(name + ".post", half, hidden);
  Kernel wide_reading(hidden, 1, width);
  Kernel wide_writing(width, 1, hidden);
  wide_reading.bias = reading.bias;
  for (int channel = 0; channel < half; ++channel) {
    wide_writing.bias[place_of(half + channel)] = -writing.bias[channel];
    for (int i = 0; i < hidden; ++i) {
      wide_reading.at(i, 0, place_of(channel)) = reading.at(i, 0, channel);
      wide_writing.at(place_of(half + channel), 0, i) = -writing.at(channel, 0, i);
    }
  }
  first = loader.load(wide_reading);
  last = loader.load(wide_writing);

  const int count = std::max(1, loader.count(name + ".enc.in_layers.", ".weight"));
  const auto biases = load_speaker_biases(loader, name + ".enc.cond_layer", count, 2 * hidden);
  layers.resize(count);
  for (int index = 0; index < count; ++index) {
    const bool is_last = index + 1 == count;
    const Kernel outputs = loader.kernel(name + ".enc.res_skip_layers." + std::to_string(index),
                                         is_last ? hidden : 2 * hidden, hidden);
    require(outputs.taps == 1, name + " has a skip layer with a kernel size other than 1");
    layers[index] = {
        loader.convolution(name + ".enc.in_layers." + std::to_string(index), 2 * hidden, hidden),
        biases[index],
        is_last ? std::nullopt : std::optional(loader.load(outputs.some_outputs(0, hidden))),
        loader.load(outputs.some_outputs(outputs.outputs - hidden, hidden))};
  }
}

Flow::Flow(const Loader& loader, int width) {
  const int count = loader.count("flow.flows.", ".pre.weight", 2);
  require(count > 0 && count % 2 == 0, "its flow has " + std::to_string(count) + " couplings");
  couplings_.reserve(count);
  for (int index = count - 1; index >= 0; --index) {
    const Coupling& coupling = couplings_.emplace_back(
        loader, std::string("flow.flows.") + std::to_string(2 * index), width, index % 2 == 1);
    for (const Layer& layer : coupling.layers) reach_ += layer.gated.reach();
  }
}

compute::Tensor Flow::run(compute::Backend& backend, compute::Tensor sample,
                          const Excerpts& frames) const {
  const compute::Indices speakers = frames.speaker_of_each_row(backend);
  int margin = reach_;
  compute::Runs runs = frames.runs(backend, margin);
  for (const Coupling& coupling : couplings_) {
    compute::Tensor hidden = coupling.first.apply(backend, sample, runs);
    std::optional<compute::Tensor> sum;
    for (const Layer& layer : coupling.layers) {
      const auto bias = layer.speaker_bias.for_rows(backend, speakers);
      const compute::Tensor gated =
          backend.gate(layer.gated.apply(backend, hidden, runs, {.addends = {or_null(bias)}}),
                       compute::Gate::tanh_times_sigmoid);
      margin -= layer.gated.reach();
      runs = frames.runs(backend, margin);
      if (layer.residual)
        hidden = layer.residual->apply(backend, gated, runs, {.addends = {&hidden}});
      sum = layer.skip.apply(backend, gated, runs, {.addends = {or_null(sum)}});
    }
    if (sum) sample = coupling.last.apply(backend, *sum, runs, {.addends = {&sample}});
  }
  return sample;
}

}  // namespace troupe::vits
