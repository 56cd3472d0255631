#include "models/vits/durations.hpp"

#include <cmath>

namespace troupe::vits {
namespace {

// A spline is the identity beyond `spline_bound`, and no bin or slope is smaller than `least`.
constexpr double spline_bound = 5;
constexpr double least = 1e-3;

/// Where bins of these relative sizes begin and end.
std::vector<double> knots(std::span<const float> logits, double scale) {
  const double highest = std::ranges::max(logits);
  const auto weight = [&](float logit) { return std::exp((logit - highest) * scale); };
  double sum = 0;
  for (const float logit : logits) sum += weight(logit);
  const double free_share = 1 - least * static_cast<double>(logits.size());
  std::vector<double> places(logits.size() + 1, -spline_bound);
  for (std::size_t bin = 0; bin < logits.size(); ++bin)
    places[bin + 1] =
        places[bin] + 2 * spline_bound * (least + free_share * weight(logits[bin]) / sum);
  return places;
}

/// The x that a rational-quadratic spline (Durkan and others, 2019) takes to `y`. `shape` holds its
/// bins' widths, their heights, and the slopes between them.
float undo_spline(double y, std::span<const float> shape, double scale) {
  if (!(std::abs(y) < spline_bound)) return static_cast<float>(y);
  const std::size_t bins = (shape.size() + 1) / 3;
  const auto xs = knots(shape.first(bins), scale);
  const auto ys = knots(shape.subspan(bins, bins), scale);
  std::size_t bin = 0;
  while (bin + 1 < bins && y >= ys[bin + 1]) ++bin;
  const auto slope_at = [&](std::size_t knot) {
    if (knot == 0 || knot == bins) return 1.0;
    return least + std::log1p(std::exp(static_cast<double>(shape[2 * bins + knot - 1])));
  };
  const double width = xs[bin + 1] - xs[bin];
  const double height = ys[bin + 1] - ys[bin];
  const double chord = height / width;
  const double rise = y - ys[bin];
  // The share of the bin is a root of a t² + b t - chord x rise, where a + b = height x chord.
  const double b = height * slope_at(bin) - rise * (slope_at(bin) + slope_at(bin + 1) - 2 * chord);
  const double a = height * chord - b;
  const double root = std::sqrt(std::max(0.0, b * b + 4 * a * chord * rise));
  return static_cast<float>(xs[bin] + width * 2 * chord * rise / (b + root));
}

/// A depthwise convolution as a full one. It is too small a part of the work to be worth an
/// operation of its own.
Kernel on_the_diagonal(const Kernel& each) {
  Kernel full(each.outputs, each.taps, each.outputs);
  full.dilation = each.dilation;
  full.bias = each.bias;
  for (int channel = 0; channel < each.outputs; ++channel) {
    for (int tap = 0; tap < each.taps; ++tap)
      full.at(channel, tap, channel) = each.at(channel, tap, 0);
  }
  return full;
}

}  // namespace

DurationPredictor::Block::Block(const Loader& loader, const std::string& name, int channels,
                                int width, int outputs)
    : first(loader.convolution(name + ".pre", width, channels)),
      last(loader.convolution(name + ".proj", outputs, first.filter.outputs)) {
  width = first.filter.outputs;
  layers.resize(std::max(1, loader.count(name + ".convs.convs_sep.", ".weight")));
  for (std::size_t index = 0; index < layers.size(); ++index) {
    const auto part = [&](const char* list) {
      return name + ".convs." + list + "." + std::to_string(index);
    };
    layers[index] = {loader.load(on_the_diagonal(loader.kernel(part("convs_sep"), width, 1))),
                     load_norm(loader, part("norms_1"), width),
                     loader.convolution(part("convs_1x1"), width, width),
                     load_norm(loader, part("norms_2"), width)};
  }
}

compute::Tensor DurationPredictor::Block::run(compute::Backend& backend,
                                              const compute::Tensor& input,
                                              const compute::Tensor* addend,
                                              const compute::Runs& runs) const {
  compute::Tensor hidden = first.apply(backend, input, runs, {.addends = {addend}});
  for (const Layer& layer : layers) {
    const compute::Tensor mixed =
        backend.normalize(layer.along.apply(backend, hidden, runs), layer.first_norm,
                          {.activation = compute::Activation::gelu});
    hidden = backend.normalize(layer.across.apply(backend, mixed, runs), layer.second_norm,
                               {.activation = compute::Activation::gelu, .addend = &hidden});
  }
  return last.apply(backend, hidden, runs);
}

DurationPredictor::DurationPredictor(const Loader& loader, int text_width)
    : context_(loader, "dp", text_width, Loader::any, Loader::any),
      speaker_bias_(
          load_speaker_biases(loader, "dp.cond", 1, context_.first.filter.outputs).front()),
      mean_(loader.find("dp.flows.0.m", {2, 1}).values()[0]),
      scale_(std::exp(-loader.find("dp.flows.0.logs", {2, 1}).values()[0])) {
  // Flips lie between the splines, and the first spline is used only in training.
  for (int index = 3;; index += 2) {
    const std::string name = std::string("dp.flows.") + std::to_string(index);
    if (index > 3 && !loader.contains(name + ".pre.weight")) break;
    const auto added = splines_.emplace(splines_.begin(), loader, name, 1,
                                        context_.last.filter.outputs, Loader::any);
    require(added->last.filter.outputs % 3 == 2, name + ".proj does not describe a spline");
  }
}

std::vector<float> DurationPredictor::run(compute::Backend& backend, const compute::Tensor& text,
                                          const Excerpts& sentences, Noise noise) const {
  const compute::Runs runs = sentences.runs(backend);
  const auto bias = speaker_bias_.for_rows(backend, sentences.speaker_of_each_row(backend));
  const compute::Tensor context = context_.run(backend, text, or_null(bias), runs);
  auto& [kept, changed] = noise;
  for (const Block& spline : splines_) {
    std::swap(kept, changed);
    const auto shapes =
        backend.download(spline.run(backend, backend.upload(kept, 1), &context, runs));
    const std::size_t size = spline.last.filter.outputs;
    for (std::size_t row = 0; row < changed.size(); ++row) {
      changed[row] = undo_spline(changed[row], std::span(shapes).subspan(row * size, size),
                                 1 / std::sqrt(context.columns));
    }
  }
  for (float& value : changed) value = std::exp((value - mean_) * scale_);
  return changed;
}

}  // namespace troupe::vits
