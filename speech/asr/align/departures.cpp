#include "speech/asr/align/departures.hpp"

#include <algorithm>
#include <map>

#include "base/ascii.hpp"
#include "base/printable.hpp"
#include "base/utf8.hpp"
#include "speech/asr/align/script_segments.hpp"
#include "speech/asr/parts.hpp"
#include "text/unicode.hpp"

namespace troupe::speech {
namespace {

std::string quoted_opening(std::string_view passage) {
  constexpr std::size_t most_characters = 60;
  const std::u32string characters = base::code_points(base::trimmed(passage));
  return '"' + base::printable(text::to_utf8(characters.substr(0, most_characters))) +
         (characters.size() > most_characters ? "...\"" : "\"");
}

}  // namespace

std::vector<std::string> departures_from_script(const Transcript& aligned) {
  std::multimap<double, std::string> by_time;
  std::ptrdiff_t unspoken = 0;
  for (const TranscriptSegment& segment : aligned.segments) {
    unspoken += std::ranges::count_if(segment.words, &Word::is_unspoken);
    if (!segment.is_unspoken) continue;
    by_time.emplace(segment.start, "at " + seconds_text(segment.start) + ", the script's " +
                                       quoted_opening(segment.text) +
                                       " was not heard, and has no subtitles");
  }
  std::ptrdiff_t unscripted = 0;
  for (const UnscriptedSpeech& speech : aligned.unscripted) {
    std::vector<Term> terms;
    add_terms(speech.text, {}, terms);
    unscripted += std::ssize(terms);
    if (std::ssize(terms) < least_words_in_passage) continue;
    by_time.emplace(speech.start, sound_between(speech.start, speech.end) +
                                      " is not in the script: " + quoted_opening(speech.text));
  }
  std::vector<std::string> warnings;
  for (auto& [time, warning] : by_time) {
    if (warnings.size() < most_warnings) warnings.push_back(std::move(warning));
  }
  if (unspoken + unscripted > 0) {
    warnings.push_back("words of the script that were not heard: " + std::to_string(unspoken) +
                       "; words heard that it lacks: " + std::to_string(unscripted) +
                       "; JSON marks each");
  }
  return warnings;
}

}  // namespace troupe::speech
