#include "speech/families/kokoro/lines.hpp"

#include <algorithm>
#include <cmath>

#include "text/unicode.hpp"

namespace troupe::speech {
namespace {

/// Two or three words. The voices say less than that poorly.
constexpr std::size_t shortest_line = 16;
constexpr std::size_t first_line = 40;

constexpr float silence = 0.002F;        // -54 dB of full scale.
constexpr std::ptrdiff_t margin = 1200;  // 50 ms.

}  // namespace

bool is_pause(char32_t letter) { return text::is_one_of(letter, U".!?;:,—…"); }

bool is_sound(char32_t letter) { return !is_pause(letter) && !text::is_one_of(letter, U" \"“”()"); }

LineLimits limits_for_listener(std::size_t symbols_before) {
  const std::size_t wanted =
      symbols_before == 0 ? first_line : std::max(shortest_line, 2 * symbols_before);
  return {std::min(wanted, longest_kokoro_line), std::min(2 * wanted, longest_kokoro_line)};
}

std::size_t line_length(std::span<const KokoroSymbol> symbols, LineLimits limits) {
  if (symbols.size() <= limits.wanted) return symbols.size();
  const std::size_t least = std::min(shortest_line, limits.wanted / 2);
  std::size_t at_pause = 0;
  std::size_t at_space = 0;
  bool has_paused = false;
  for (std::size_t end = 1; end <= limits.most && end + least < symbols.size(); ++end) {
    const char32_t last = symbols[end - 1].letter;
    has_paused = is_pause(last) || (has_paused && !is_sound(last));
    if (end < least || (symbols[end].letter != ' ' && last != U'—')) continue;
    // The last pause within what is wanted, or else the first beyond it.
    if (has_paused && (end <= limits.wanted || at_pause == 0)) at_pause = end;
    if (end <= limits.wanted) at_space = end;
  }
  if (at_pause > 0) return at_pause;
  if (symbols.size() <= limits.most) return symbols.size();
  return at_space > 0 ? at_space : std::max<std::size_t>(1, limits.wanted);
}

std::span<float> without_silent_ends(std::span<float> samples) {
  const auto is_audible = [](float sample) { return std::abs(sample) > silence; };
  const auto first = std::ranges::find_if(samples, is_audible);
  if (first == samples.end()) return samples;
  const auto end = std::ranges::find_if(samples.rbegin(), samples.rend(), is_audible).base();
  return {first - std::min(margin, first - samples.begin()),
          end + std::min(margin, samples.end() - end)};
}

}  // namespace troupe::speech
