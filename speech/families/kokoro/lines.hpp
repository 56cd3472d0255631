#pragma once

#include <span>

#include "speech/families/kokoro/symbols.hpp"

// The network speaks a line at a time, and gives no sound of it until it has made all.
namespace troupe::speech {

/// About 19 s of speech. The network takes 510, but hurries through such lines.
inline constexpr std::size_t longest_kokoro_line = 300;

/// In symbols. A line may pass `wanted`, up to `most`, to end at a punctuation mark.
struct LineLimits {
  std::size_t wanted = longest_kokoro_line;
  std::size_t most = longest_kokoro_line;
};

/// For a listener who has been given about that many symbols. The first line is short, so that it
/// is heard soon, and each later one is made while those before it play.
LineLimits limits_for_listener(std::size_t symbols_before);

/// How many of the symbols the next line takes: at least one.
std::size_t line_length(std::span<const KokoroSymbol> symbols, LineLimits limits);

bool is_pause(char32_t letter);
/// Whether it is no space, punctuation mark or bracket.
bool is_sound(char32_t letter);

/// The samples from a little before the first sound to a little after the last. The network puts up
/// to half a second of silence round each line.
std::span<float> without_silent_ends(std::span<float> samples);

}  // namespace troupe::speech
