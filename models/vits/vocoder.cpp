#include "models/vits/vocoder.hpp"

#include <cmath>

namespace troupe::vits {
namespace {

constexpr float inner_leak = 0.1F;
constexpr float last_leak = 0.01F;
constexpr int most_samples_per_frame = 1024;

double size_of(const Convolution& layer) {
  return static_cast<double>(layer.filter.outputs) * layer.filter.channels * layer.filter.taps;
}

/// Finishes the last convolution: adds up each sample's taps, one from each neighbouring row.
std::vector<float> add_up_taps(const std::vector<float>& columns, int taps,
                               const Excerpt& samples) {
  const Span held = samples.with_margin(taps / 2);
  std::vector<float> sums(samples.wanted.size());
  for (int at = samples.wanted.first; at < samples.wanted.end; ++at) {
    float sum = 0;
    for (int tap = 0; tap < taps; ++tap) {
      const int seen = at + tap - taps / 2;
      if (seen >= held.first && seen < held.end) sum += columns[(seen - held.first) * taps + tap];
    }
    sums[at - samples.wanted.first] = 1 - 2 / (1 + std::exp(2 * sum));  // A quicker tanh.
  }
  return sums;
}

}  // namespace

Vocoder::ResidualBlock Vocoder::load_block(const Loader& loader, const std::string& name,
                                           int width) {
  const std::vector<std::string> lists = loader.contains(name + ".convs1.0.weight")
                                             ? std::vector{name + ".convs1.", name + ".convs2."}
                                             : std::vector{name + ".convs."};
  ResidualBlock block;
  block.units.resize(std::max(1, loader.count(lists.front(), ".weight")));
  for (std::size_t index = 0; index < block.units.size(); ++index) {
    for (const std::string& list : lists) {
      block.units[index].push_back(loader.convolution(list + std::to_string(index), width, width));
      block.reach += block.units[index].back().reach();
    }
  }
  return block;
}

Vocoder::Vocoder(const Loader& loader, int width)
    : first_(loader.convolution("dec.conv_pre", Loader::any, width)),
      speaker_bias_(load_speaker_biases(loader, "dec.cond", 1, first_.filter.outputs).front()) {
  const int stages = std::max(1, loader.count("dec.ups.", ".weight"));
  const int all_blocks = std::max(loader.count("dec.resblocks.", ".convs.0.weight"),
                                  loader.count("dec.resblocks.", ".convs1.0.weight"));
  require(all_blocks > 0 && all_blocks % stages == 0,
          "its vocoder has " + std::to_string(all_blocks) + " residual blocks");
  const int blocks = all_blocks / stages;
  // Blocks are only added up, and the next layer's weights make that their mean.
  const float share = 1 / static_cast<float>(blocks);

  width = first_.filter.outputs;
  stages_.reserve(stages);
  for (int index = 0; index < stages; ++index) {
    Stage& stage = stages_.emplace_back(Stage{loader.upsampling(
        std::string("dec.ups.") + std::to_string(index), width, index == 0 ? 1 : share)});
    require(stage.stride <= most_samples_per_frame / samples_per_frame_, "its frames are too long");
    work_per_frame_ += size_of(stage.products) * samples_per_frame_;
    samples_per_frame_ *= stage.stride;
    width = stage.outputs();
    for (int block = index * blocks; block < (index + 1) * blocks; ++block) {
      const ResidualBlock& added = stage.blocks.emplace_back(
          load_block(loader, std::string("dec.resblocks.") + std::to_string(block), width));
      stage.reach = std::max(stage.reach, added.reach);
      for (const auto& unit : added.units) {
        for (const Convolution& layer : unit)
          work_per_frame_ += size_of(layer) * samples_per_frame_;
      }
    }
  }

  const Kernel last = loader.kernel("dec.conv_post", 1, width);
  require(last.dilation == 1, "dec.conv_post is dilated");
  Kernel by_tap(last.taps, 1, width);
  std::ranges::transform(last.weights, by_tap.weights.begin(), [&](float w) { return w * share; });
  by_tap.bias[last.taps / 2] = last.bias.front();
  last_ = loader.load(by_tap);
}

Span Vocoder::Stage::products_for(const Excerpt& output) const {
  const Span needed = output.with_margin(reach);
  return {(needed.first + padding) / stride, (needed.end - 1 + padding) / stride + 1};
}

std::vector<Excerpt> Vocoder::plan(const Excerpt& frames) const {
  std::vector<Excerpt> wanted(stages_.size() + 1, frames);
  Excerpt& samples = wanted.back();
  samples.length *= samples_per_frame_;
  samples.wanted = {frames.wanted.first * samples_per_frame_,
                    frames.wanted.end * samples_per_frame_};
  samples.wanted = samples.with_margin(last_.filter.outputs / 2);
  for (std::size_t index = stages_.size(); index > 0; --index) {
    const Stage& stage = stages_[index - 1];
    const Span products = stage.products_for(wanted[index]);
    Excerpt& input = wanted[index - 1];
    input.length = wanted[index].length / stage.stride;
    input.wanted = {std::max(0, products.first - stage.taps + 1),
                    std::min(input.length, products.end)};
  }
  return wanted;
}

Span Vocoder::input_for(const Excerpt& frames) const {
  return plan(frames).front().with_margin(first_.reach());
}

compute::Tensor Vocoder::run_blocks(compute::Backend& backend, const Stage& stage,
                                    const compute::Tensor& input, const Excerpts& rows) {
  compute::Tensor sum;
  for (const ResidualBlock& block : stage.blocks) {
    int margin = block.reach;
    compute::Tensor hidden = input;
    for (const auto& unit : block.units) {
      const compute::Tensor residual = hidden;
      for (const Convolution& layer : unit) {
        compute::Convolution how{.leak = inner_leak};
        if (&layer == &unit.back())
          how.addends = {&residual, &unit == &block.units.back() && sum.memory ? &sum : nullptr};
        hidden = layer.apply(backend, hidden, rows.runs(backend, margin), how);
        margin -= layer.reach();
      }
    }
    sum = hidden;
  }
  return sum;
}

std::vector<std::vector<float>> Vocoder::run(compute::Backend& backend,
                                             std::span<const Job> jobs) const {
  std::vector<std::vector<Excerpt>> plans;
  std::vector<compute::Tensor> inputs;
  Excerpts rows;
  for (const Job& job : jobs) {
    const Excerpt& first = plans.emplace_back(plan(job.frames)).front();
    rows.add(first, first.with_margin(first_.reach()));
    inputs.push_back(job.input);
  }
  const auto bias = speaker_bias_.for_rows(backend, rows.speaker_of_each_row(backend));
  compute::Tensor hidden =
      first_.apply(backend, backend.concatenate(inputs), rows.runs(backend, first_.reach()),
                   {.addends = {or_null(bias)}});

  for (std::size_t index = 0; index < stages_.size(); ++index) {
    const Stage& stage = stages_[index];
    Excerpts upsampled;
    std::vector<std::int32_t> sources;
    for (std::size_t member = 0; member < jobs.size(); ++member) {
      const Span products = stage.products_for(plans[member][index + 1]);
      upsampled.add(plans[member][index + 1], {products.first * stage.stride - stage.padding,
                                               products.end * stage.stride - stage.padding});
      for (int product = products.first; product < products.end; ++product) {
        for (int at = product; at > product - stage.taps; --at)
          sources.push_back(at >= 0 && at < plans[member][index].length ? rows.row_of(member, at)
                                                                        : -1);
      }
    }
    rows = std::move(upsampled);
    hidden = run_blocks(backend, stage, stage.apply(backend, hidden, sources, inner_leak), rows);
  }

  hidden = last_.apply(backend, hidden, rows.runs(backend), {.leak = last_leak});
  std::vector<std::vector<float>> sounds(jobs.size());
  for (std::size_t member = 0; member < jobs.size(); ++member) {
    const auto [first, end] = jobs[member].frames.wanted;
    const compute::RowRun run = rows.run(member);
    sounds[member] = add_up_taps(
        backend.download(backend.slice(hidden, run.first_row, run.rows)), hidden.columns,
        {{first * samples_per_frame_, end * samples_per_frame_}, plans[member].back().length});
  }
  return sounds;
}

}  // namespace troupe::vits
