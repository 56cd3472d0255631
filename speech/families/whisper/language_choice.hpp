#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

// Which language a piece is in, as plain functions of the model's probabilities.
namespace troupe::speech {

/// By language code. The values add up to 1.
using LanguageOdds = std::map<std::string, float>;

struct LanguageContext {
  std::vector<std::string> allowed;     ///< Empty allows any.
  std::vector<std::string> neighbours;  ///< What is spoken before and after the piece.
  double seconds = 0;                   ///< The piece's length.
};

struct LanguageCandidate {
  std::string code;
  float probability = 0;
};

/// Weighs what the model heard by what is to be expected: the neighbours' languages most, and rare
/// ones least. Returns the allowed languages, likeliest first, or none if the model knows none.
std::vector<LanguageCandidate> rank_languages(const LanguageOdds& heard,
                                              const LanguageContext& context = {});

/// Whether no neighbour could change the first of a ranking that was made without any.
bool is_beyond_doubt(std::span<const LanguageCandidate> ranking, double seconds);

/// Scores a language together with the text that was decoded in it. The highest score wins.
float trial_score(const LanguageCandidate& language, float avg_logprob);

/// Whether a good text in this language would beat `best_score`.
bool is_worth_a_trial(const LanguageCandidate& language, float best_score);

/// Whether a piece may hold a second language, so that its parts should be probed one by one.
bool may_change_language(std::span<const LanguageCandidate> ranking, double seconds,
                         bool changes_nearby);

/// The parts from `first` up to `end`.
struct PartRun {
  int first = 0;
  int end = 0;
};

/// Where another language than `main` seems to be spoken, from a ranking for each part of a piece.
/// A false alarm costs only time, since what is cut out is then heard on its own.
std::optional<PartRun> find_other_language(std::span<const std::vector<LanguageCandidate>> parts,
                                           const std::string& main);

}  // namespace troupe::speech
