#include "speech/asr/align/alignment.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "speech/asr/align/matching.hpp"
#include "speech/asr/align/script_segments.hpp"
#include "troupe/error.hpp"

namespace troupe::speech {
namespace {

/// Two calls that follow one form have about half in common, and a right script seldom under 75%.
constexpr int least_percent_in_common = 66;
constexpr float agreeing_likeness = 0.5F;

struct HeardWord {
  const Word* word;
  const TranscriptSegment* segment;
};

struct HeardText {
  std::vector<HeardWord> words;
  std::vector<Term> terms;
};

HeardText heard_text(const Transcript& transcript) {
  HeardText heard;
  for (const TranscriptSegment& segment : transcript.segments) {
    for (const Word& word : segment.words) {
      add_terms(word.text,
                {.word = static_cast<int>(heard.words.size()),
                 .probability = word.probability,
                 .follows_break = &word == &segment.words.front()},
                heard.terms);
      heard.words.push_back({&word, &segment});
    }
  }
  return heard;
}

/// How much of the shorter text is found in the longer, of which it may be an excerpt.
int percent_in_common(std::span<const Match> matches, std::size_t script_terms,
                      std::size_t heard_terms) {
  double found = 0;
  for (const Match& match : matches) {
    // However many terms a number or a compound has in either text, it counts once.
    script_terms -= match.script.size() - 1;
    heard_terms -= match.heard.size() - 1;
    // Where the model was unsure, another word than the script's says little against it.
    found += match.likeness >= agreeing_likeness ? 1 : 1 - match.heard.front().probability / 2;
  }
  const auto shorter = static_cast<double>(std::min(script_terms, heard_terms));
  const auto longer = static_cast<double>(std::max(script_terms, heard_terms));
  const double by_chance = std::floor(std::log(longer / shorter) / 2);
  return static_cast<int>(100 * std::max(0.0, found - by_chance) / shorter);
}

void require_agreement(std::span<const Match> matches, const Script& script,
                       const HeardText& heard) {
  if (heard.terms.empty())
    throw Error(ErrorCode::invalid_input, "no speech was heard, so the script cannot be timed");
  const int percent = percent_in_common(matches, script.terms.size(), heard.terms.size());
  if (percent >= least_percent_in_common) return;
  const bool is_script_shorter = script.terms.size() <= heard.terms.size();
  throw Error(ErrorCode::invalid_input,
              "the script seems to be for another recording: only " + std::to_string(percent) +
                  (is_script_shorter ? "% of its words were heard" : "% of the speech is in it"));
}

struct Times {
  double start = 0;
  double end = 0;
};

/// Shares out a time among the terms that were spoken in it, by their lengths.
void share_out(Times whole, std::span<const Term> terms, std::vector<Times>& shares) {
  const auto weight_of = [](const Term& term) { return 2.0 + term.letters + 3 * term.digits; };
  double total = 0;
  for (const Term& term : terms) total += weight_of(term);
  const auto time_at = [&](double weight) {
    return std::round(1000 * std::lerp(whole.start, whole.end, weight / total)) / 1000;
  };
  for (double before = 0; const Term& term : terms) {
    shares.push_back({time_at(before), time_at(before + weight_of(term))});
    before += weight_of(term);
  }
}

std::vector<Times> times_of_terms(const HeardText& heard) {
  std::vector<Times> times;
  for (std::span rest(heard.terms); !rest.empty();) {
    const int index = rest.front().word;
    const std::span own(rest.begin(), std::ranges::upper_bound(rest, index, {}, &Term::word));
    share_out({heard.words[index].word->start, heard.words[index].word->end}, own, times);
    rest = rest.subspan(own.size());
  }
  return times;
}

std::vector<std::optional<Placing>> place_words(std::span<const Match> matches,
                                                const Script& script, const HeardText& heard) {
  const std::vector<Times> heard_times = times_of_terms(heard);
  std::vector<std::optional<Placing>> placings(script.words.size());
  for (const Match& match : matches) {
    const Term& first = match.heard.front();
    const auto times = std::span(heard_times).subspan(&first - heard.terms.data());
    std::vector<Times> shares;
    share_out({times[0].start, times[match.heard.size() - 1].end}, match.script, shares);
    for (auto share = shares.begin(); const Term& term : match.script) {
      std::optional<Placing>& placing = placings[term.word];
      if (!placing)
        placing = {share->start, 0, first.probability * match.likeness,
                   heard.words[first.word].segment};
      placing->end = share++->end;
    }
  }
  return placings;
}

std::vector<UnscriptedSpeech> find_unscripted(std::span<const Match> matches,
                                              const HeardText& heard) {
  std::vector<bool> is_unscripted(heard.words.size());
  for (const Term& term : heard.terms) is_unscripted[term.word] = true;
  for (const Match& match : matches) {
    for (const Term& term : match.heard) is_unscripted[term.word] = false;
  }
  std::vector<UnscriptedSpeech> runs;
  for (std::size_t index = 0; index < heard.words.size(); ++index) {
    if (!is_unscripted[index]) continue;
    const Word& word = *heard.words[index].word;
    if (index == 0 || !is_unscripted[index - 1]) runs.push_back({.start = word.start});
    runs.back().text += word.text;
    runs.back().end = word.end;
  }
  for (UnscriptedSpeech& run : runs) run.text.erase(0, run.text.find_first_not_of(' '));
  return runs;
}

}  // namespace

Transcript align_script(const Script& script, Transcript heard) {
  const HeardText text = heard_text(heard);
  const std::vector<Match> matches = match_terms(script.terms, text.terms);
  require_agreement(matches, script, text);
  std::vector<TranscriptSegment> segments =
      script_segments(script, place_words(matches, script, text));
  heard.unscripted = find_unscripted(matches, text);
  heard.segments = std::move(segments);
  heard.is_aligned = true;
  return heard;
}

}  // namespace troupe::speech
