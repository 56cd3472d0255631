#pragma once

#include <span>
#include <string_view>

#include "speech/families/pocket/config.hpp"

// What Kyutai has published on the hub. Its configs are only in its Python package, so the facts in
// those of release 4.0.1 are kept here for the models that have a name.
namespace troupe::speech {

struct PublishedPocket {
  std::string_view name;    ///< What users type.
  std::string_view folder;  ///< In both repositories, under languages/.
  std::string_view language;
  std::string_view usual_voice;
  std::string_view commit;  ///< Of the weights that can clone.
  std::string_view commit_without_cloning;
  std::string_view tokenizer_commit;
  // Characters that the model has never seen, by what takes their place.
  std::u32string_view dropped;
  std::u32string_view commas;
  std::u32string_view apostrophes;

  PocketConfig config() const;
};

inline constexpr std::string_view gated_pocket_repository = "kyutai/pocket-tts";
inline constexpr std::string_view open_pocket_repository =
    "kyutai/pocket-tts-without-voice-cloning";
inline constexpr std::string_view pocket_voices_commit = "a7056f505a4a8ca72d8b5fb1440071d6f1a35739";

/// The first is English.
std::span<const PublishedPocket> published_pockets();
/// The stored voices. Each model has its own prompt for each.
std::span<const std::string_view> published_pocket_voices();

}  // namespace troupe::speech
