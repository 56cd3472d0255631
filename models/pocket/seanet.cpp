#include "models/pocket/seanet.hpp"

#include <ranges>

#include "compute/packing.hpp"

namespace troupe::pocket {

/// Follows the makers' numbering of modules, in which each ELU outside a block takes a number too.
class Seanet::Builder {
 public:
  Builder(const layers::Loader& loader, const SeanetShape& shape, const char* prefix, int channels)
      : loader_(loader), shape_(shape), prefix_(prefix), channels_(channels) {}

  int channels() const { return channels_; }

  void convolve(int outputs, int taps, int stride = 1) {
    built_.layers_.push_back(
        {load_convolution(loader_, name_after_elu() + ".conv",
                          {outputs, channels_, taps, stride, layers::Bias::stored, outputs > 1})});
    channels_ = outputs;
  }

  void upsample(int stride) {
    built_.layers_.push_back(
        {load_upsampling(loader_, name_after_elu() + ".convtr", channels_ / 2, channels_, stride)});
    channels_ /= 2;
  }

  void add_residual_blocks() {
    const int inner = channels_ / shape_.compression;
    for (int block = 0, dilation = 1; block < shape_.residual_layers; ++block) {
      const std::string name = prefix_ + std::to_string(modules_++);
      Layer layer{
          load_convolution(loader_, name + ".block.1.conv",
                           {inner, channels_, shape_.residual_taps}),
          std::get<compute::Filter>(
              load_convolution(loader_, name + ".block.3.conv", {channels_, inner, 1}).weights)};
      layer.convolution.dilation = dilation;
      built_.layers_.push_back(layer);
      dilation *= shape_.dilation_base;
    }
  }

  Seanet finish(int outputs) {
    convolve(outputs, shape_.last_taps);
    return built_;
  }

 private:
  std::string name_after_elu() {
    if (modules_ > 0) ++modules_;
    return prefix_ + std::to_string(modules_++);
  }

  const layers::Loader& loader_;
  const SeanetShape& shape_;
  std::string prefix_;
  int channels_;
  int modules_ = 0;
  Seanet built_;
};

Seanet Seanet::decoder(const layers::Loader& loader, const SeanetShape& shape) {
  Builder builder(loader, shape, "mimi.decoder.model.", shape.width);
  builder.convolve(shape.filters << shape.ratios.size(), shape.first_taps);
  for (const int ratio : shape.ratios) {
    builder.upsample(ratio);
    builder.add_residual_blocks();
  }
  return builder.finish(1);
}

Seanet Seanet::encoder(const layers::Loader& loader, const SeanetShape& shape) {
  Builder builder(loader, shape, "mimi.encoder.model.", 1);
  builder.convolve(shape.filters, shape.first_taps);
  for (const int ratio : shape.ratios | std::views::reverse) {
    builder.add_residual_blocks();
    builder.convolve(2 * builder.channels(), 2 * ratio, ratio);
  }
  return builder.finish(shape.width);
}

compute::Tensor Seanet::apply(compute::Backend& backend, compute::Tensor rows,
                              const Streams& streams, std::size_t first_number) const {
  using compute::Activation;
  for (std::size_t index = 0; index < layers_.size(); ++index) {
    const auto& [convolution, pointwise] = layers_[index];
    const std::size_t number = first_number + index;
    // The next layer's ELU is fused into this one, unless that layer also adds its plain input.
    const bool is_fused = index + 1 < layers_.size() && !layers_[index + 1].pointwise;
    const Activation after = is_fused ? Activation::elu : Activation::none;
    if (pointwise) {
      const compute::Tensor inner = convolution.apply(
          backend, backend.activate(rows, Activation::elu), streams, number, Activation::elu);
      rows = backend.convolve(inner, *pointwise, compute::one_run(backend, rows.rows),
                              {.addends = {&rows}, .activation = after});
    } else {
      rows = convolution.apply(backend, rows, streams, number, after);
    }
  }
  return rows;
}

}  // namespace troupe::pocket
