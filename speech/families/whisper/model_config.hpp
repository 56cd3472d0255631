#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "models/whisper/decoder.hpp"
#include "text/tokenizer.hpp"

namespace troupe::speech {

/// Every id is below the vocabulary's size. Text tokens are below `end`, except for those that a
/// fine-tune added, which are above `no_timestamps`.
struct SpecialTokens {
  int end = 0;
  int start = 0;
  int start_of_prompt = 0;
  int no_speech = 0;
  int no_timestamps = 0;
  // English-only models have no languages, and take no task.
  std::map<std::string, int> languages;
  int transcribe = 0;
  int translate = 0;
};

/// What a fine-tune's settings ask for. It holds unless the caller says otherwise.
struct DefaultTask {
  std::string language;  ///< One that the model knows, or empty for detection.
  bool translate = false;
};

/// What a Whisper model's folder says about it.
struct WhisperConfig {
  whisper::Shape shape;
  bool tied_output = true;  ///< The token embedding also gives the logits.
  SpecialTokens tokens;
  std::vector<int> suppressed;
  std::vector<int> suppressed_at_start;
  std::vector<whisper::AlignmentHead> alignment_heads;
  DefaultTask default_task;

  bool multilingual() const { return !tokens.languages.empty(); }
  /// Turbo and the distilled models had decoder layers cut out and were then trained to transcribe.
  /// Asked to translate, they write the spoken language. A fine-tune's settings can say otherwise.
  bool can_translate() const {
    return default_task.translate || shape.decoder.layers >= shape.encoder.layers;
  }
};

// Both throw an `Error` that names the file and the value at fault.
whisper::Shape read_whisper_shape(const std::filesystem::path& folder);
WhisperConfig read_whisper_config(const std::filesystem::path& folder,
                                  const text::Tokenizer& tokenizer);

}  // namespace troupe::speech
