#include "speech/families/whisper/language_choice.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <string_view>
#include <tuple>

namespace troupe::speech {
namespace {

/// Whisper saw little of the other languages, and much of that was mislabelled. It takes accented
/// English for Welsh and noise for Nynorsk.
constexpr std::array<std::string_view, 43> common_languages{
    "ar", "bg", "bn", "ca", "cs", "da", "de", "el", "en", "es", "et", "fa", "fi", "fr", "he",
    "hi", "hr", "hu", "id", "it", "ja", "ko", "lt", "lv", "ms", "nl", "no", "pl", "pt", "ro",
    "ru", "sk", "sl", "sr", "sv", "ta", "th", "tl", "tr", "uk", "ur", "vi", "zh"};

// Prior weights, against 1 for a common language.
constexpr float rare_weight = 0.1F;
constexpr float english_weight = 1.5F;  // It is most often spoken with another language's accent.
constexpr float neighbour_weight = 10;
constexpr float neighbour_weight_if_short = 300;
/// On a word or two the model rules languages out that it should not.
constexpr float least_neighbour_probability = 0.001F;

constexpr double short_seconds = 2;
constexpr float text_weight = 3;

bool contains(const auto& codes, std::string_view code) {
  return std::ranges::find(codes, code) != codes.end();
}

float probability_in(std::span<const LanguageCandidate> ranking, const std::string& code) {
  const auto found = std::ranges::find(ranking, code, &LanguageCandidate::code);
  return found == ranking.end() ? 0 : found->probability;
}

struct Run {
  float sum = 0;
  int first = 0;
  int end = 0;
};

/// The consecutive parts whose values have the largest sum.
Run best_run(int parts, const std::function<float(int)>& value_of) {
  Run best;
  Run open;
  for (int part = 0; part < parts; ++part) {
    if (open.sum <= 0) open = {.first = part};
    open.sum += value_of(part);
    open.end = part + 1;
    if (open.sum > best.sum) best = open;
  }
  return best;
}

}  // namespace

std::vector<LanguageCandidate> rank_languages(const LanguageOdds& heard,
                                              const LanguageContext& context) {
  // Whoever lists a rare language expects it.
  const bool is_narrowed = !context.allowed.empty() && context.allowed.size() < heard.size();
  std::vector<LanguageCandidate> ranking;
  float sum = 0;
  for (const auto& [code, probability] : heard) {
    if (!context.allowed.empty() && !contains(context.allowed, code)) continue;
    float weight = std::max(probability, 1e-30F);
    if (contains(context.neighbours, code)) {
      weight = (weight + least_neighbour_probability) *
               (context.seconds < short_seconds ? neighbour_weight_if_short : neighbour_weight);
    } else if (code == "en") {
      weight *= english_weight;
    } else if (!is_narrowed && !contains(common_languages, code)) {
      weight *= rare_weight;
    }
    ranking.push_back({code, weight});
    sum += weight;
  }
  for (LanguageCandidate& language : ranking) language.probability /= sum;
  std::ranges::sort(ranking, [](const LanguageCandidate& one, const LanguageCandidate& other) {
    return std::tie(other.probability, one.code) < std::tie(one.probability, other.code);
  });
  return ranking;
}

bool is_beyond_doubt(std::span<const LanguageCandidate> ranking, double seconds) {
  return ranking.size() == 1 || (seconds >= short_seconds && ranking.front().probability >= 0.95F);
}

float trial_score(const LanguageCandidate& language, float avg_logprob) {
  return std::log(language.probability) + text_weight * avg_logprob;
}

bool is_worth_a_trial(const LanguageCandidate& language, float best_score) {
  constexpr float least_probability = 0.02F;
  constexpr float good_logprob = -0.2F;
  return language.probability >= least_probability &&
         trial_score(language, good_logprob) > best_score;
}

bool may_change_language(std::span<const LanguageCandidate> ranking, double seconds,
                         bool changes_nearby) {
  // A few seconds of another language leave only a trace in the odds for the whole.
  constexpr float trace = 0.002F;
  return seconds >= 2 * short_seconds && ranking.size() > 1 &&
         (changes_nearby || ranking[1].probability >= trace);
}

std::optional<PartRun> find_other_language(std::span<const std::vector<LanguageCandidate>> parts,
                                           const std::string& main) {
  constexpr float least_evidence = 0.5F;
  const auto count = static_cast<int>(parts.size());
  Run run;
  for (const auto& part : parts) {
    const std::string& other = part.front().code;
    // The model says English wherever it hears little.
    const float margin = other == "en" ? 0.35F : 0.05F;
    run = std::ranges::max(run,
                           best_run(count,
                                    [&](int i) {
                                      return probability_in(parts[i], other) -
                                             probability_in(parts[i], main) - margin;
                                    }),
                           {}, &Run::sum);
  }
  if (run.sum < least_evidence) return std::nullopt;
  // What lies before or after that run may be only a pause, which is not worth a cut.
  const auto holds_main = [&](const auto& part) { return probability_in(part, main) >= 0.4F; };
  return PartRun{std::ranges::any_of(parts.first(run.first), holds_main) ? run.first : 0,
                 std::ranges::any_of(parts.subspan(run.end), holds_main) ? run.end : count};
}

}  // namespace troupe::speech
