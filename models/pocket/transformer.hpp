#pragma once

#include "compute/page_pool.hpp"
#include "models/layers/loader.hpp"
#include "models/layers/transformer.hpp"
#include "models/pocket/shape.hpp"

namespace troupe::pocket {

/// One stream's part of a transformer's KV cache.
struct KvState {
  compute::Pages pages;
  int position = 0;
};

/// What some first positions leave in a KV cache, kept on the host so that any stream can start
/// from it.
struct Prompt {
  int positions = 0;
  /// For each layer, a row for each position, with its keys and then its values.
  std::vector<std::vector<float>> layers;
};

/// Where the makers' files have a dimension of our keys. They rotate neighbouring dimensions as a
/// pair, and they store a head that is shared only once.
int stored_key_dimension(const TransformerShape& shape, int dimension);
int stored_value_dimension(const TransformerShape& shape, int dimension);

/// A causal transformer with rotary positions: the backbone, and each of Mimi's two.
class Transformer {
 public:
  struct Run {
    KvState& state;
    int rows;
  };

  Transformer(const layers::Loader& loader, const std::string& prefix,
              const TransformerShape& shape, int pages);

  /// With a window, a stream goes round these pages for ever, `most_rows` at a time.
  static int ring_pages(const TransformerShape& shape, int most_rows) {
    return compute::pages_for(shape.window + most_rows) + 1;
  }
  static std::size_t page_bytes(const compute::Backend& backend, const TransformerShape& shape) {
    return backend.page_bytes(shape.layers, shape.attention_width());
  }

  /// Throws if too few pages are free.
  KvState open(int pages) { return {pages_.take(pages)}; }
  /// Puts a prompt into a stream that has just been opened.
  void restore(const Prompt& prompt, KvState& state) const;
  /// `hidden` has each run's rows in turn, and is updated in place. Their keys and values are also
  /// added to `kept`, unless that is null.
  void run(compute::Tensor& hidden, std::span<const Run> runs, Prompt* kept = nullptr) const;

 private:
  struct Layer {
    layers::SelfAttention attention;
    layers::FeedForward feed_forward;
  };

  Layer load_layer(const layers::Loader& loader, const std::string& name) const;
  compute::Packing packing_of(std::span<const Run> runs) const;

  compute::Backend& backend_;
  TransformerShape shape_;
  std::vector<Layer> layers_;
  compute::KvCache cache_;
  compute::PagePool pages_;
};

}  // namespace troupe::pocket
