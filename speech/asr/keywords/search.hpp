#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compute/records.hpp"
#include "speech/asr/keywords/tree.hpp"
#include "text/token_table.hpp"

namespace troupe::speech {

struct Guess {
  int token = 0;
  float logprob = 0;
};

/// The token that was chosen from a row of logits, and then the likeliest others.
std::vector<Guess> guesses_in(std::span<const float> logits, const compute::Choice& choice);

/// Finds where a model's text should have a keyword. The model first decodes as it does with no
/// keywords. Then, from each word that looks like one, it tries detours: tokens that lead down the
/// tree to that term, and on to the next token of the text. The term is taken if the detour, with a
/// bonus, is likelier than what it replaces. So half a term never gains, and no other word changes.
class KeywordSearch {
 public:
  /// A way to go on from the first `fork` steps: the detour `parent`, if any, and then `token`.
  struct Detour {
    int fork = 0;
    std::optional<int> parent;
    int token = 0;
  };

  /// The steps from `begin` to `end` give way to the tokens of these detours.
  struct Replacement {
    int begin = 0;
    int end = 0;
    std::vector<int> detours;
    /// For each of those: the mean of the tokens that give way. The guards then judge the text as
    /// they would with no keywords.
    float logprob = 0;
  };

  /// `blank` is a transducer's token for no text. The tree and the table outlive the search.
  KeywordSearch(const KeywordTree& keywords, const text::TokenTable& tokens,
                std::optional<int> blank = {});

  /// One step of the first decoding. The last is that of an end token, which has no text.
  void add_step(std::vector<Guess> guesses);
  /// Comes after the last step. With a long list it is too slow for a turn on a device.
  void begin();

  /// Up to `most` detours for the model to go on from, each to be answered by `hear` before the
  /// next call. Later words come first. None are left when the search is done.
  std::vector<int> next_detours(std::size_t most);
  const Detour& detour(int id) const { return detours_[id].way; }
  /// The detours that lead to this one, and then itself.
  std::vector<int> way_to(int id) const;
  void hear(int id, std::span<const Guess> guesses);

  /// They do not overlap, and the last in the text comes first.
  std::vector<Replacement> replacements() const;

 private:
  struct Step {
    std::vector<Guess> guesses;
    float score = 0;        ///< The sum of the log-probabilities before it.
    std::size_t place = 0;  ///< In the text.
    bool is_edge = false;   ///< Its token is no blank, and does not go on with a word.
    std::size_t known = 0;  ///< The length of the keyword that it is a part of already.
  };

  /// A term that may stand in the place of the steps from some word's start up to `end`.
  struct Candidate {
    const Keyword* keyword;
    int end;
    float bar;  ///< The score to beat, with the token at `end`.
  };

  struct Path {
    int word = 0;
    Detour way;
    std::string heard;
    float score = 0;
    std::vector<Candidate> candidates;  ///< In the tree's order.
    float promise = 0;                  ///< The most that it can gain.
  };

  /// The search from the start of one word.
  struct Start {
    int step = 0;
    bool has_capital = false;
    bool starts_sentence = false;
    std::u32string sounds;                           ///< Of the text from here on.
    std::vector<std::pair<std::size_t, int>> edges;  ///< Places in `sounds`, with their steps.
    std::vector<int> open;                           ///< Detours.
    int tries = 0;
    float gain = 0;
    std::optional<Replacement> best;
  };

  int token_at(int step) const { return steps_[step].guesses.front().token; }
  std::string_view text_between(int begin, int end) const;
  float mean_logprob(int begin, int end) const;
  void find_edges();
  void mark_known_keywords();
  Start start_at(int step) const;
  void rate(const Start& start, const Keyword& keyword, std::vector<Candidate>& candidates) const;
  std::optional<Path> extended(const Path& path, Guess guess) const;
  void try_to_rejoin(const Path& path, std::optional<int> id, std::span<const Guess> guesses);
  void follow_text(Path path);
  void open(Path path);

  const KeywordTree* keywords_;
  const text::TokenTable* tokens_;
  std::optional<int> blank_;
  std::vector<Step> steps_;
  std::string text_;
  float score_ = 0;
  std::vector<Start> starts_;
  std::vector<Path> detours_;
};

}  // namespace troupe::speech
