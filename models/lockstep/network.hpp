#pragma once

#include "models/lockstep/stack.hpp"

namespace troupe::lockstep {

/// One stream's KV caches, in the encoder and in the decoder.
struct KvCaches {
  KvRing sound;
  KvRing text;
};

/// Audio8 ASR Infinite and Voxtral Realtime: each position takes a token and 80 ms of sound, and
/// gives the next token.
class Network {
 public:
  /// One stream's next positions.
  struct Feed {
    KvCaches& caches;
    std::span<const std::int32_t> tokens;  ///< At most `room`; at first, the whole prompt.
    std::span<const float> mel;            ///< `mel_rows_per_token` rows for each of them.
  };

  Network(const layers::Loader& loader, const Shape& shape, int streams);

  static std::size_t stream_bytes(const compute::Backend& backend, const Shape& shape);

  /// Throws if the caches of all `streams` are in use.
  KvCaches open() { return {encoder_.open(), decoder_.open()}; }
  int room(const KvCaches& caches) const { return decoder_.room(caches.text); }
  /// A row for each feed's last position.
  compute::Tensor logits(std::span<const Feed> feeds) const;

 private:
  compute::Tensor frames_of(std::span<const Feed> feeds) const;

  compute::Backend& backend_;
  Shape shape_;
  compute::Weights first_convolution_;
  compute::Weights second_convolution_;
  Stack encoder_;
  compute::Weights first_projection_;
  compute::Weights second_projection_;
  compute::Weights embeddings_;
  Stack decoder_;
};

}  // namespace troupe::lockstep
