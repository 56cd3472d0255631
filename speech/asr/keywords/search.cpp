#include "speech/asr/keywords/search.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/ascii.hpp"
#include "base/utf8.hpp"
#include "speech/asr/keywords/likeness.hpp"
#include "speech/asr/words.hpp"
#include "text/unicode.hpp"
#include "text/word_breaks.hpp"
#include "troupe/transcription.hpp"

namespace troupe::speech {
namespace {

/// No bonus makes up for a token that is this much less likely than the chosen one.
constexpr float guess_reach = 22;
constexpr std::size_t most_guesses = 128;
/// For each word. With the above, this bounds the time and the memory of a search.
constexpr int most_tries = 64;

bool starts_with_capital(std::string_view text) {
  text = base::trimmed(text);
  return !text.empty() && text::is_capital(base::first_character(text).code.value_or(0));
}

bool is_inside_word(std::string_view before, std::string_view after) {
  const std::u32string left = base::code_points(before);
  const std::u32string right = base::code_points(after);
  return !left.empty() && !right.empty() && text::is_letter_or_digit(left.back()) &&
         text::is_letter_or_digit(right.front()) && !text::starts_word(before, after);
}

}  // namespace

std::vector<Guess> guesses_in(std::span<const float> logits, const compute::Choice& choice) {
  const float chosen = logits[choice.token];
  std::vector<Guess> guesses{{choice.token, choice.logprob}};
  float least = choice.logprob - guess_reach;
  const auto keep_likeliest = [&] {
    const auto end = guesses.begin() + most_guesses;
    std::ranges::nth_element(guesses.begin() + 1, end, guesses.end(), std::greater(),
                             &Guess::logprob);
    least = end->logprob;
    guesses.erase(end, guesses.end());
  };
  for (int token = 0; token < std::ssize(logits); ++token) {
    const float logprob = logits[token] - chosen + choice.logprob;
    if (logprob <= least || token == choice.token) continue;
    // A token that the sampler may not choose can be likelier than all that it may.
    guesses.push_back({token, std::min(0.0F, logprob)});
    if (guesses.size() == 2 * most_guesses) keep_likeliest();
  }
  if (guesses.size() > most_guesses) keep_likeliest();
  return guesses;
}

KeywordSearch::KeywordSearch(const KeywordTree& keywords, const text::TokenTable& tokens,
                             std::optional<int> blank)
    : keywords_(&keywords), tokens_(&tokens), blank_(blank) {}

void KeywordSearch::add_step(std::vector<Guess> guesses) {
  const Guess chosen = guesses.front();
  steps_.push_back({std::move(guesses), score_, text_.size()});
  score_ += chosen.logprob;
  text_ += tokens_->text(chosen.token);
}

std::string_view KeywordSearch::text_between(int begin, int end) const {
  return std::string_view(text_).substr(steps_[begin].place,
                                        steps_[end].place - steps_[begin].place);
}

float KeywordSearch::mean_logprob(int begin, int end) const {
  float sum = 0;
  float count = 0;
  for (int step = begin; step < end; ++step) {
    if (token_at(step) == blank_) continue;
    sum += steps_[step].guesses.front().logprob;
    ++count;
  }
  return sum / std::max(count, 1.0F);
}

void KeywordSearch::begin() {
  find_edges();
  mark_known_keywords();
  for (int step = 0; step + 1 < std::ssize(steps_); ++step) {
    if (!steps_[step].is_edge) continue;
    starts_.push_back(start_at(step));
    const Start& start = starts_.back();
    Path path{
        static_cast<int>(starts_.size()) - 1, {.fork = start.step}, "", steps_[start.step].score};
    for (const Keyword& keyword : keywords_->under("")) rate(start, keyword, path.candidates);
    follow_text(std::move(path));
  }
}

void KeywordSearch::find_edges() {
  constexpr std::size_t character_bytes = 4;
  const std::string_view text = text_;
  for (Step& step : steps_) {
    if (step.guesses.front().token == blank_) continue;
    const auto after = text.substr(step.place, character_bytes);
    if (!after.empty() && base::is_continuation_byte(after.front())) continue;
    const std::size_t reach = std::min(step.place, character_bytes);
    const auto before = text.substr(step.place - reach, reach);
    step.is_edge = !is_inside_word(before, after);
  }
}

void KeywordSearch::mark_known_keywords() {
  for (int begin = 0; begin < std::ssize(steps_); ++begin) {
    for (int end = begin + 1; steps_[begin].is_edge && end < std::ssize(steps_); ++end) {
      if (!steps_[end].is_edge) continue;
      const std::string_view heard = text_between(begin, end);
      const std::string key = Spelling(heard).key;
      if (keywords_->under(key).empty()) break;
      if (keywords_->find(heard) == nullptr) continue;
      for (int step = begin; step < end; ++step)
        steps_[step].known = std::max(steps_[step].known, key.size());
    }
  }
}

KeywordSearch::Start KeywordSearch::start_at(int step) const {
  Start start{.step = step};
  const std::string_view before = base::trimmed(text_between(0, step));
  start.has_capital = starts_with_capital(std::string_view(text_).substr(steps_[step].place));
  start.starts_sentence = before.empty() || ends_sentence(before.substr(before.rfind(' ') + 1));
  // The term may start in the blanks before the word.
  while (start.step > 0 && token_at(start.step - 1) == blank_) --start.step;
  for (int begin = step, end = step + 1; end < std::ssize(steps_); ++end) {
    if (!steps_[end].is_edge) continue;
    const std::u32string more =
        sounds_of(Spelling(text_between(std::exchange(begin, end), end)).key);
    if (more.empty()) continue;
    start.sounds += more;
    start.edges.emplace_back(start.sounds.size(), end);
    if (start.sounds.size() > TranscriptionOptions::longest_keyword) break;
  }
  return start;
}

void KeywordSearch::rate(const Start& start, const Keyword& keyword,
                         std::vector<Candidate>& candidates) const {
  const std::u32string& sounds = keyword.sounds;
  const std::vector<int> edits = edits_to_beginnings(sounds, start.sounds);
  int least = most_edits(sounds.size());
  for (const auto& [place, end] : start.edges) {
    if (place < edits.size()) least = std::min(least, edits[place]);
  }
  for (const auto& [place, end] : start.edges) {
    if (place >= edits.size()) break;
    if (edits[place] != least) continue;
    // A keyword that the model wrote gives way only to a longer one, of several words.
    const auto replaced = std::span(steps_).first(end).subspan(start.step);
    const std::size_t known = std::ranges::max_element(replaced, {}, &Step::known)->known;
    if (known > 0 && (known >= keyword.spelling.key.size() || keyword.spelling.breaks.empty()))
      continue;
    const std::string_view heard = text_between(start.step, end);
    if (numbers_differ(keyword.text, heard)) continue;
    const bool is_name =
        start.has_capital && (!start.starts_sentence || starts_with_capital(keyword.text));
    const float own_score = steps_[end].score + steps_[end].guesses.front().logprob;
    const float bonus = keyword_bonus(
        {.length = sounds.size(),
         .edits = least,
         .has_ending = place > sounds.size() && start.sounds.starts_with(sounds),
         .is_same_name = is_name && sound_alike(keyword.spelling.key, Spelling(heard).key),
         .logprob = own_score - steps_[start.step].score},
        keywords_->size());
    if (bonus > 0) candidates.push_back({&keyword, end, own_score - bonus});
  }
}

std::optional<KeywordSearch::Path> KeywordSearch::extended(const Path& path, Guess guess) const {
  const Start& start = starts_[path.word];
  const std::string_view piece = tokens_->text(guess.token);
  if (piece.empty() && guess.token != blank_) return std::nullopt;
  // The term starts as the word does, after a space or not, unless it starts the text.
  const std::size_t place = steps_[start.step].place;
  if (path.heard.empty() && !piece.empty() && place > 0 &&
      (piece[0] == ' ') != (text_[place] == ' '))
    return std::nullopt;
  Path next{path.word,
            {path.way.fork, {}, guess.token},
            path.heard + std::string(piece),
            path.score + guess.logprob};
  const Spelling heard(next.heard);
  if (heard.key.empty() && !next.heard.empty() && next.heard != " ") return std::nullopt;
  const auto branch = std::ranges::equal_range(
      path.candidates, std::string_view(heard.key), {}, [&](const Candidate& candidate) {
        return std::string_view(candidate.keyword->spelling.key).substr(0, heard.key.size());
      });
  std::ranges::copy_if(
      branch, std::back_inserter(next.candidates), [&](const Candidate& candidate) {
        return next.score - candidate.bar > start.gain && candidate.keyword->begins_with(heard);
      });
  if (next.candidates.empty()) return std::nullopt;
  next.promise = next.score - std::ranges::min(next.candidates, {}, &Candidate::bar).bar;
  return next;
}

void KeywordSearch::try_to_rejoin(const Path& path, std::optional<int> id,
                                  std::span<const Guess> guesses) {
  Start& start = starts_[path.word];
  for (const auto& [keyword, end, bar] : path.candidates) {
    const auto next = std::ranges::find(guesses, token_at(end), &Guess::token);
    if (next == guesses.end() || end < path.way.fork) continue;
    const float gain = path.score + next->logprob - bar;
    if (gain <= start.gain || !keyword->is_written_as(path.heard)) continue;
    start.gain = gain;
    start.best = {path.way.fork, end, id ? way_to(*id) : std::vector<int>(),
                  mean_logprob(path.way.fork, end)};
  }
}

/// Along the text the guesses are known, so the model is not asked.
void KeywordSearch::follow_text(Path path) {
  while (path.way.fork + 1 < std::ssize(steps_)) {
    const std::vector<Guess>& guesses = steps_[path.way.fork].guesses;
    try_to_rejoin(path, std::nullopt, guesses);
    for (const Guess guess : guesses | std::views::drop(1)) {
      if (auto detour = extended(path, guess)) open(std::move(*detour));
    }
    auto next = extended(path, guesses.front());
    if (!next) return;
    path = std::move(*next);
    ++path.way.fork;
  }
}

void KeywordSearch::open(Path path) {
  starts_[path.word].open.push_back(static_cast<int>(detours_.size()));
  detours_.push_back(std::move(path));
}

std::vector<int> KeywordSearch::next_detours(std::size_t most) {
  std::vector<int> ids;
  const auto promise_of = [&](int id) { return detours_[id].promise; };
  for (Start& start : std::views::reverse(starts_)) {
    if (start.open.empty()) continue;
    const auto best = std::ranges::max_element(start.open, {}, promise_of);
    if (promise_of(*best) <= start.gain || ++start.tries > most_tries) {
      start.open.clear();
      continue;
    }
    ids.push_back(*best);
    start.open.erase(best);
    if (ids.size() == most) break;
  }
  return ids;
}

std::vector<int> KeywordSearch::way_to(int id) const {
  std::vector<int> way;
  for (std::optional<int> each = id; each; each = detour(*each).parent) way.push_back(*each);
  std::ranges::reverse(way);
  return way;
}

void KeywordSearch::hear(int id, std::span<const Guess> guesses) {
  // Only its way is needed from now on.
  const Path path = std::exchange(detours_[id], {.way = detour(id)});
  try_to_rejoin(path, id, guesses);
  for (const Guess guess : guesses) {
    auto next = extended(path, guess);
    if (!next) continue;
    next->way.parent = id;
    open(std::move(*next));
  }
}

std::vector<KeywordSearch::Replacement> KeywordSearch::replacements() const {
  std::vector<const Start*> by_gain;
  by_gain.reserve(starts_.size());
  for (const Start& start : starts_) by_gain.push_back(&start);
  std::ranges::sort(by_gain, {},
                    [](const Start* start) { return std::pair(-start->gain, start->step); });
  std::vector<Replacement> chosen;
  std::vector<bool> is_taken(steps_.size());
  for (const Start* start : by_gain) {
    if (!start->best) continue;
    const auto begin = is_taken.begin() + start->step;
    const auto end = is_taken.begin() + start->best->end;
    if (std::find(begin, end, true) != end) continue;
    std::fill(begin, end, true);
    chosen.push_back(*start->best);
  }
  std::ranges::sort(chosen, std::greater(), &Replacement::begin);
  return chosen;
}

}  // namespace troupe::speech
