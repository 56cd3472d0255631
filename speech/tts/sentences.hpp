#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "troupe/staged_model.hpp"
#include "troupe/synthesis.hpp"

// What goes between a synthesis's request and its session.
namespace troupe::speech {

/// The payload of a segment. Its sound depends on nothing else.
struct SentenceTask {
  std::string text;
  SynthesisOptions options;       ///< Its lexicon has only the terms that are in this text.
  std::uint32_t index = 0;        ///< Of the segment in its request.
  bool is_played = false;         ///< Somebody listens to the reply as it comes.
  std::uint32_t text_before = 0;  ///< The bytes of the request's text before this sentence.
  /// What the family's `read_voice` gave, if it has one. So a node needs no file of a voice.
  std::shared_ptr<const std::string> voice;
};

/// A segment's outputs, in order; none if it holds nothing to say. Where they are cut depends on
/// the segment alone, so a second run gives the same stretches.
struct Stretch {
  std::vector<float> samples;  ///< Mono, from -1 to 1.
  int sample_rate = 0;
  std::uint32_t index = 0;  ///< That of its task.
  /// If `options.words` asks for them. Their times count from this stretch's start, and may reach
  /// beyond its end.
  std::vector<SpokenWord> words;
  std::string warning;  ///< For the caller; usually empty.
};

/// Gives a stretch as the output of a turn, with how long it plays.
inline void add_stretch(Progress& progress, Stretch stretch) {
  progress.plays_for +=
      std::chrono::nanoseconds(std::chrono::seconds(stretch.samples.size())) / stretch.sample_rate;
  progress.outputs.emplace_back(std::move(stretch));
}

}  // namespace troupe::speech
