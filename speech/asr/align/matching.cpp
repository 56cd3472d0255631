#include "speech/asr/align/matching.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "speech/asr/align/corridor.hpp"

// Gotoh's alignment with affine gaps, within a corridor. A gap is a run of terms that one text or
// both have alone. It costs little for its length, and least if it is whole sentences, so a missing
// sentence does not draw the words around it to chance matches.
namespace troupe::speech {
namespace {

// Scores are whole numbers, so that their sums are exact however long the texts are.
constexpr int gain_of_term = 300;
constexpr int gain_of_short_term = 150;
constexpr int cost_of_lone_term = 150;
constexpr int cost_of_term_in_gap = 10;
constexpr int cost_of_term_in_number = 20;
constexpr int cost_of_gap_edge = 200;
constexpr int saving_at_script_break = 100;
constexpr int saving_at_heard_break = 50;
/// For unlike terms. The surer the model was, the more it costs to say that it misheard.
constexpr float least_cost_of_mishearing = 30;
constexpr float most_cost_of_mishearing = 120;
constexpr int impossible = std::numeric_limits<int>::min() / 2;

/// Any two words are about so alike.
constexpr float chance_likeness = 0.3F;
constexpr float compound_likeness = 0.7F;
/// Digits say nothing of how their words are spelt, so they count as a fair match for any.
constexpr float number_likeness = 0.5F;
constexpr int most_terms_in_number = 20;

float likeness_of(std::span<const Term> script, std::span<const Term> heard) {
  Term::Outline written;
  Term::Outline spoken;
  for (const Term& term : script) written |= term.outline;
  for (const Term& term : heard) spoken |= term.outline;
  return likeness(written, spoken);
}

bool is_number_in_words(const Term& number, std::span<const Term> words) {
  return number.digits > 0 &&
         std::ssize(words) <= std::min(2 * number.digits + 1, most_terms_in_number) &&
         std::ranges::none_of(words.subspan(1), &Term::follows_break);
}

/// The best ways to reach a place, which is a count of terms in each text.
struct Way {
  // How many terms of each text its last match takes. A lone term leaves one of them at 0.
  std::uint16_t script : 5 = 0;
  std::uint16_t heard : 5 = 0;
  std::uint16_t ends_gap : 1 = 0;    // Ending a gap here beats that match.
  std::uint16_t starts_gap : 1 = 0;  // Starting a gap here beats going on with one.
  std::uint16_t gap_took_script : 1 = 0;
};

struct Scores {
  int matching = impossible;
  int in_gap = impossible;
};

class Matcher {
 public:
  Matcher(std::span<const Term> script, std::span<const Term> heard)
      : script_(script), heard_(heard), corridor_(find_corridor(script, heard)) {}

  std::vector<Match> best_matches() {
    ways_.resize(corridor_.size());
    for (int row = 0; row < std::ssize(corridor_); ++row) {
      const auto [least, most] = corridor_[row];
      recent_[row % recent_.size()].assign(most - least + 1, {});
      ways_[row].resize(most - least + 1);
      for (int column = least; column <= most; ++column) score_place(row, column);
    }
    return trace_back();
  }

 private:
  Scores scores_at(int row, int column) const {
    if (row < 0 || column < corridor_[row].least || column > corridor_[row].most) return {};
    return recent_[row % recent_.size()][column - corridor_[row].least];
  }

  int cost_of_edge(int row, int column) const {
    const bool script_breaks = row == std::ssize(script_) || script_[row].follows_break;
    const bool heard_breaks = column == std::ssize(heard_) || heard_[column].follows_break;
    return cost_of_gap_edge - (script_breaks ? saving_at_script_break : 0) -
           (heard_breaks ? saving_at_heard_break : 0);
  }

  static int gain_of(const Term& written, const Term& spoken, float alike) {
    const int full = written.is_short && spoken.is_short ? gain_of_short_term : gain_of_term;
    if (written.spelling == spoken.spelling) return full;
    const float cost =
        std::lerp(least_cost_of_mishearing, most_cost_of_mishearing, spoken.probability);
    const float share = std::max(0.0F, alike - chance_likeness);
    return static_cast<int>(share * (static_cast<float>(full) + cost) - cost);
  }

  /// Calls `offer` with the counts of terms and the gain of each match that can end at a place.
  void for_each_match(int row, int column, const auto& offer) const {
    offer(1, 0, -cost_of_lone_term);
    offer(0, 1, -cost_of_lone_term);
    if (row == 0 || column == 0) return;
    const Term& written = script_[row - 1];
    const Term& spoken = heard_[column - 1];
    const float alike = likeness(written.outline, spoken.outline);
    offer(1, 1, gain_of(written, spoken, alike));

    const auto offer_compound = [&](int rows, int columns, const Term& whole,
                                    std::span<const Term> parts) {
      const float joined = likeness(whole.outline, parts[0].outline | parts[1].outline);
      if (joined < compound_likeness || joined <= alike ||
          joined <= likeness(whole.outline, parts[0].outline))
        return;
      offer(rows, columns, static_cast<int>(joined * joined * gain_of_term));
    };
    if (row > 1) offer_compound(2, 1, spoken, script_.subspan(row - 2, 2));
    if (column > 1) offer_compound(1, 2, written, heard_.subspan(column - 2, 2));

    for (int n = 1; n <= row && is_number_in_words(spoken, script_.subspan(row - n, n)); ++n)
      offer(n, 1, -n * cost_of_term_in_number);
    for (int n = 1; n <= column && is_number_in_words(written, heard_.subspan(column - n, n)); ++n)
      offer(1, n, -n * cost_of_term_in_number);
  }

  void score_place(int row, int column) {
    Way way;
    int matching = row == 0 && column == 0 ? 0 : impossible;
    for_each_match(row, column, [&](int rows, int columns, int gain) {
      const int score = scores_at(row - rows, column - columns).matching + gain;
      if (score <= matching) return;
      matching = score;
      way.script = rows;
      way.heard = columns;
    });
    const int past_script = scores_at(row - 1, column).in_gap;
    const int past_heard = scores_at(row, column - 1).in_gap;
    const int in_gap = std::max(past_script, past_heard) - cost_of_term_in_gap;
    const int edge = cost_of_edge(row, column);
    way.gap_took_script = past_script > past_heard;
    way.ends_gap = in_gap - edge > matching;
    way.starts_gap = matching - edge >= in_gap;
    const int index = column - corridor_[row].least;
    ways_[row][index] = way;
    recent_[row % recent_.size()][index] = {std::max(matching, in_gap - edge),
                                            std::max(in_gap, matching - edge)};
  }

  std::vector<Match> trace_back() const {
    std::vector<Match> matches;
    auto row = static_cast<int>(script_.size());
    auto column = static_cast<int>(heard_.size());
    for (bool is_in_gap = false; row > 0 || column > 0;) {
      const Way way = ways_[row][column - corridor_[row].least];
      is_in_gap = is_in_gap ? !way.starts_gap : way.ends_gap;
      if (is_in_gap) {
        --(way.gap_took_script ? row : column);
        continue;
      }
      row -= way.script;
      column -= way.heard;
      if (way.script == 0 || way.heard == 0) continue;
      Match match{script_.subspan(row, way.script), heard_.subspan(column, way.heard)};
      match.likeness = likeness_of(match.script, match.heard);
      if ((match.script[0].digits > 0) != (match.heard[0].digits > 0))
        match.likeness = std::max(match.likeness, number_likeness);
      matches.push_back(match);
    }
    std::ranges::reverse(matches);
    return matches;
  }

  std::span<const Term> script_;
  std::span<const Term> heard_;
  std::vector<Reach> corridor_;
  // A row for each count of the script's terms, and in it a column for each count of heard ones.
  std::vector<std::vector<Way>> ways_;
  std::array<std::vector<Scores>, most_terms_in_number + 1> recent_;  // The last rows.
};

}  // namespace

std::vector<Match> match_terms(std::span<const Term> script, std::span<const Term> heard) {
  return Matcher(script, heard).best_matches();
}

}  // namespace troupe::speech
