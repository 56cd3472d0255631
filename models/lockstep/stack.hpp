#pragma once

#include "compute/page_pool.hpp"
#include "models/layers/loader.hpp"
#include "models/layers/transformer.hpp"
#include "models/lockstep/shape.hpp"

namespace troupe::lockstep {

/// One stream's KV cache in one stack. It is a ring buffer, so it never grows.
struct KvRing {
  compute::Pages pages;
  std::int64_t position = 0;
  std::int64_t dropped = 0;                ///< Positions that have left the window together.
  std::vector<compute::Tensor> kept_rows;  ///< By layer: the kept positions, before RoPE.
};

class Stack {
 public:
  /// What differs between the encoder's and the two decoders' files.
  struct Naming {
    std::string prefix;
    std::string first_norm;
    std::string second_norm;
    std::string biases;  ///< Which of q, k, v, o and d (down_proj) have a bias.
    /// Gives factors for the gains of a layer's second norm. May be null.
    std::function<std::vector<float>(const std::string& layer)> factors;
  };

  struct Run {
    KvRing& ring;
    int rows;
  };

  Stack(const layers::Loader& loader, const StackShape& shape, const Naming& naming, int streams);

  /// Throws if the caches of all `streams` are in use.
  KvRing open() { return {pages_.take(compute::pages_for(shape_.window))}; }
  /// How many rows its next run may have.
  int room(const KvRing& ring) const;
  /// `input` has each run's rows in turn, as has the result, which is not yet normalised.
  compute::Tensor run(const compute::Tensor& input, std::span<const Run> runs) const;
  const compute::Norm& last_norm() const { return last_norm_; }

 private:
  struct Layer {
    compute::Norm attention_norm;
    compute::Weights query;
    compute::Weights key_value;
    compute::Weights output;
    layers::FeedForward feed_forward;
  };
  struct Round;

  int slot_of(std::int64_t position) const;
  void roll(KvRing& ring) const;
  compute::Tensor attend(int layer, const compute::Tensor& queries, const compute::Tensor& pairs,
                         std::span<const Round> rounds) const;

  compute::Backend& backend_;
  StackShape shape_;
  std::vector<Layer> layers_;
  compute::Norm last_norm_;
  compute::KvCache cache_;
  compute::PagePool pages_;
};

}  // namespace troupe::lockstep
