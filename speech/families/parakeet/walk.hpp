#pragma once

#include <map>

#include "models/parakeet/decoder.hpp"
#include "speech/asr/keywords/search.hpp"
#include "troupe/staged_model.hpp"

namespace troupe::speech {

/// One decode of one part: along its frames to their end, and then along the detours that its
/// keywords call for, many at a time.
class Walk {
 public:
  /// All but the frames outlive it.
  Walk(compute::Tensor frames, const parakeet::DecoderShape& shape, const KeywordTree& keywords,
       const text::TokenTable& tokens);

  int frame() const { return own_.frame; }
  std::size_t tokens() const { return tokens_; }

  /// Those that the decoder is to look ahead from.
  std::vector<parakeet::Decoding*> decodings(const compute::Sampler& sampler);
  /// Takes an outlook for each. Answers `decode`, `postprocess` for `begin_search`, or `preprocess`
  /// when it is done.
  Need hear(std::span<const parakeet::Outlook> outlooks);
  Need begin_search();

  std::vector<parakeet::Emission> emissions() const;

 private:
  /// Where a decoding stood, the token that it would take, and for how many frames.
  struct Stand {
    parakeet::Decoding decoding;
    int token = 0;
    int frames = 0;
  };

  int frames_of(int token, const Stand& stand) const;
  Need take_detours();

  const parakeet::DecoderShape& shape_;
  const text::TokenTable& table_;
  parakeet::Decoding own_;
  std::vector<std::optional<parakeet::Emission>> steps_;
  std::size_t tokens_ = 0;

  // Only with keywords.
  KeywordSearch search_;
  std::vector<Stand> before_steps_;
  std::map<int, Stand> after_detours_;
  std::map<int, std::optional<parakeet::Emission>> detour_emissions_;
  std::vector<int> open_detours_;
};

}  // namespace troupe::speech
