#pragma once

#include "models/pocket/seanet.hpp"
#include "models/pocket/transformer.hpp"

// Mimi is the codec between sound and latents. Both halves stream, in pieces of whole frames.
namespace troupe::pocket {

struct CodecState {
  KvState cache;
  History history;
};

class MimiDecoder {
 public:
  /// In one stream's piece.
  static constexpr int most_frames = 4;

  struct Piece {
    CodecState& state;
    std::span<const float> latents;
  };

  MimiDecoder(const layers::Loader& loader, const Shape& shape, int streams);

  static std::size_t stream_bytes(const compute::Backend& backend, const Shape& shape);

  /// Throws if all `streams` are open.
  CodecState open() { return {transformer_.open(ring_pages_)}; }
  /// The samples of each.
  std::vector<std::vector<float>> decode(std::span<const Piece> pieces) const;

 private:
  compute::Backend& backend_;
  int samples_per_frame_;
  int ring_pages_;
  std::vector<float> deviations_;  // The language model's latents are standardised by these.
  std::vector<float> means_;
  CausalConvolution upsampling_;
  Transformer transformer_;
  Seanet seanet_;
};

/// It has room for one stream at a time.
class MimiEncoder {
 public:
  /// In a piece.
  static constexpr int most_frames = 8;

  MimiEncoder(const layers::Loader& loader, const Shape& shape);

  CodecState open() { return {transformer_.open(ring_pages_)}; }
  /// A row of the backbone's input for each frame.
  compute::Tensor encode(std::span<const float> samples, CodecState& state) const;

 private:
  compute::Backend& backend_;
  int samples_per_frame_;
  int ring_pages_;
  Seanet seanet_;
  Transformer transformer_;
  CausalConvolution downsampling_;
  compute::Weights projection_;
};

}  // namespace troupe::pocket
