#include <algorithm>
#include <cmath>
#include <cstdio>
#include <stdexcept>

#include "bench/gpu/measure.hpp"
#include "models/whisper/decoder.hpp"

namespace troupe::bench {
namespace {

constexpr double seconds_in_a_frame = 0.02;
constexpr int prompt_tokens = 4;
constexpr std::size_t aligned_at_once = 16;

struct NoiseWeights {
  static bool contains(const std::string& /*name*/) { return true; }
  static hub::TensorReader reader(const std::string& name, const layers::Dimensions& shape) {
    const float deviation = shape.size() > 1 ? 1 / std::sqrt(static_cast<float>(shape[1])) : 0.5F;
    return [deviation, seed = std::hash<std::string>()(name) >> 32](std::size_t first,
                                                                    std::span<float> values) {
      fill_with_noise(values, deviation, seed + first);
    };
  }
};
constexpr NoiseWeights noise_weights;

template <class Item, class Use>
void in_groups(std::vector<Item>& items, std::size_t size, Use use) {
  for (std::size_t at = 0; at < items.size(); at += size) {
    use(std::span(items).subspan(at, std::min(size, items.size() - at)));
  }
}

/// One batch of full windows, taken through every turn that the runtime would give it.
class Batch {
 public:
  Batch(const Workload& workload, compute::Backend& backend, int size)
      : workload_(workload),
        backend_(backend),
        cache_(backend.make_kv_cache(
            {workload.shape.decoder.layers, workload.shape.width, size * pages_each(workload)})),
        pool_(cache_.shape.pages),
        members_(size) {
    const int frames = workload.shape.encoder.positions;
    std::vector<float> mel((2 * frames + 1) * workload.shape.mel_bins);
    fill_with_noise(mel, 1);
    for (Member& member : members_) {
      member.sound = {mel, whisper::full_window(frames, frames),
                      pool_.take(compute::pages_for(frames))};
      member.pages = pool_.take(compute::pages_for(prompt_tokens + workload.tokens));
    }
  }

  static int pages_each(const Workload& workload) {
    return compute::pages_for(workload.shape.encoder.positions) +
           compute::pages_for(prompt_tokens + workload.tokens);
  }

  void encode(const whisper::Encoder& encoder) {
    in_groups(members_, workload_.encoded_at_once, [&](std::span<Member> group) {
      std::vector<whisper::Encoding*> encodings;
      for (Member& member : group) encodings.push_back(&member.sound);
      while (!encoder.finished(*encodings.front())) {
        encoder.advance(cache_, encodings);
        backend_.synchronize();
      }
    });
  }

  /// Feeds each member its tokens from `position` on, and adds the one that follows.
  std::vector<compute::Choice> step(const whisper::Decoder& decoder, const compute::Tensor& masks,
                                    int position) {
    auto choices = backend_.sample(decoder.logits(cache_, feeds(members_, position)), masks,
                                   std::vector<compute::Sampler>(members_.size()));
    for (std::size_t i = 0; i < members_.size(); ++i) {
      if (!std::isfinite(choices[i].logprob))
        throw std::runtime_error("the logits are not numbers");
      members_[i].tokens.push_back(choices[i].token);
    }
    return choices;
  }

  void align(const whisper::Decoder& decoder) {
    std::vector<whisper::AlignmentHead> heads(workload_.alignment_heads);
    for (int layer = workload_.shape.decoder.layers; auto& head : heads) head.layer = --layer;
    in_groups(members_, aligned_at_once, [&](std::span<Member> group) {
      for (const auto& map : decoder.attention_maps(cache_, feeds(group, 0), heads))
        map.first_frames();
    });
  }

 private:
  struct Member {
    whisper::Encoding sound;
    compute::Pages pages;
    std::vector<std::int32_t> tokens = std::vector<std::int32_t>(prompt_tokens);
  };

  static std::vector<whisper::Feed> feeds(std::span<const Member> members, int position) {
    std::vector<whisper::Feed> feeds;
    for (const Member& member : members) {
      feeds.push_back(
          {std::span(member.tokens).subspan(position), position, member.pages, member.sound});
    }
    return feeds;
  }

  const Workload& workload_;
  compute::Backend& backend_;
  compute::KvCache cache_;
  compute::PagePool pool_;
  std::vector<Member> members_;
};

struct Times {
  double encoder;
  double prompt;
  double steps;
  double alignment;
};

}  // namespace

void time_whisper(const gpu::Card& card, const Workload& workload) {
  const whisper::Shape& shape = workload.shape;
  const auto backend = gpu::make_backend(card.index);
  const layers::Loader loader(*backend, noise_weights);
  const whisper::Encoder encoder(loader, shape);
  const whisper::Decoder decoder(loader, shape, std::nullopt);
  const compute::Tensor masks =
      backend->upload(std::vector<float>(shape.vocabulary), shape.vocabulary);
  backend->synchronize();

  // All windows hold the same sound, so wherever their pages lie, each must start as the first did.
  std::optional<float> expected;
  const auto start = [&](Batch& batch) {
    for (const compute::Choice& choice : batch.step(decoder, masks, 0)) {
      if (!expected) expected = choice.logprob;
      if (std::abs(choice.logprob - *expected) > 0.05F)
        throw std::runtime_error("a window's result depends on its batch");
    }
  };
  const auto run = [&](int size) {
    Batch batch(workload, *backend, size);
    return Times{seconds_of([&] { batch.encode(encoder); }), seconds_of([&] { start(batch); }),
                 seconds_of([&] {
                   for (int i = 0; i + 1 < workload.tokens; ++i)
                     batch.step(decoder, masks, prompt_tokens + i);
                 }),
                 seconds_of([&] { batch.align(decoder); })};
  };
  std::printf(
      "\nWhisper of width %d with random weights: full windows of %d tokens each, after one run to "
      "warm up.\n\n"
      "| Batch | Encoder, ms a window | Step, ms | Alignment, ms a window | Seconds of audio a "
      "second |\n"
      "|---|---|---|---|---|\n",
      shape.width, workload.tokens);
  const std::size_t bytes_each =
      Batch::pages_each(workload) * backend->page_bytes(shape.decoder.layers, shape.width);
  for (const int size : workload.batches) {
    if (size * bytes_each * 5 / 4 > gpu::free_bytes(card.index)) {
      std::printf("| %d | does not fit | | | |\n", size);
      continue;
    }
    run(size);
    const auto [encoding, prompt, steps, alignment] = run(size);
    std::printf("| %d | %.2f | %.2f | %.2f | %.0f |\n", size, 1e3 * encoding / size,
                1e3 * steps / (workload.tokens - 1), 1e3 * alignment / size,
                size * shape.encoder.positions * seconds_in_a_frame /
                    (encoding + prompt + steps + alignment));
  }
}

}  // namespace troupe::bench
