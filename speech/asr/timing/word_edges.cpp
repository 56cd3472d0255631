#include "speech/asr/timing/word_edges.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "speech/asr/timing/sounds.hpp"

// A forced alignment by Viterbi's algorithm, of each word's sounds and of the pauses between words.
// A path pays for frames that are unlike their sound, for sounds of unusual length, for each pause,
// and for edges that are far from the model's. Times are in frames.
namespace troupe::speech::timing {
namespace {

constexpr double frame_seconds = audio::seconds_of(audio::band_frame_samples);
constexpr int furthest_move = 45;
constexpr int shortest_pause = 5;

constexpr float weight_of_frame = 0.2F;
constexpr float least_odds = 0.05F;  // A letter may be silent, or stand for another sound.
constexpr float bonus_of_silent_frame = 0.04F;
/// Where the model heard no word, a pause may hold music or another voice for little.
constexpr float cost_of_sound_in_pause = 0.03F;
constexpr float cost_of_pause = 2.5F;
constexpr float weight_of_length = 2.7F;
constexpr float weight_of_start = 0.6F;
constexpr float weight_of_end = 0.5F;
constexpr float usual_error = 8;
/// Models count a pause to either word, so an edge moves through silence for less.
constexpr float discount_of_silence = 0.8F;
constexpr float cost_of_empty_word = 100;
constexpr float unreachable = std::numeric_limits<float>::infinity();

struct Frames {
  int begin = 0;
  int end = 0;
};

/// For each frame from `first` on, the cheapest path on which a sound or a pause ends there.
struct Edge {
  int first = 0;
  std::vector<float> costs;
  std::vector<int> starts;  // Of that sound or pause.

  explicit Edge(Frames range)
      : first(range.begin), costs(range.end - range.begin + 1, unreachable), starts(costs.size()) {}

  int last() const { return first + static_cast<int>(costs.size()) - 1; }
};

/// The words' times less `lag`, with starts and ends that never fall.
std::vector<Frames> frames_of(std::span<Word* const> words, double start, int lag, int length) {
  const auto frame_at = [&](double time, int least) {
    const auto frame = static_cast<int>(std::lround((time - start) / frame_seconds));
    return std::clamp(frame - lag, least, length);
  };
  std::vector<Frames> spans;
  for (Frames last; const Word* word : words) {
    last.begin = frame_at(word->start, last.begin);
    last.end = frame_at(word->end, std::max(last.begin, last.end));
    spans.push_back(last);
  }
  return spans;
}

std::vector<bool> covered_by(std::span<const Frames> words, int length) {
  std::vector<bool> covered(length);
  for (const auto [begin, end] : words)
    std::fill(covered.begin() + std::min(begin, length - 1),
              covered.begin() + std::min(end + 1, length), true);
  return covered;
}

class EdgeFinder {
 public:
  EdgeFinder(std::span<Word* const> words, std::span<const HeardFrame> heard)
      : length_(static_cast<int>(heard.size())) {
    for (const Word* word : words) sounds_.push_back(spelt_sounds(word->text));
    for (std::vector<float>& sums : cost_before_) sums = {0};
    for (const HeardFrame& frame : heard) {
      std::array<float, sound_count> costs{};
      std::ranges::transform(frame.odds, costs.begin(), [](float odds) {
        return -weight_of_frame * std::log(odds + least_odds);
      });
      costs[silence] -= bonus_of_silent_frame;
      for (std::size_t sound = 0; sound < costs.size(); ++sound)
        cost_before_.at(sound).push_back(cost_before_.at(sound).back() + costs.at(sound));
      pause_costs_.push_back(
          {costs[silence],
           std::min(costs[silence], std::ranges::min(costs) + cost_of_sound_in_pause)});
      distance_.push_back(distance_.back() + 1 - discount_of_silence * frame.silence_probability);
    }
  }

  /// The best frames for the words, near those `given`.
  std::vector<Frames> find(std::span<const Frames> given) {
    const std::vector<bool> covered = covered_by(given, length_);
    for (int frame = 0; frame < length_; ++frame) {
      const auto [in_word, outside] = pause_costs_[frame];
      cost_before_[silence][frame + 1] =
          cost_before_[silence][frame] + (covered[frame] ? in_word : outside);
    }
    edges_ = {Edge({0, 0})};
    edges_[0].costs[0] = 0;
    for (std::size_t word = 0; word < given.size(); ++word) {
      const Frames range{std::max(0, given[word].begin - furthest_move),
                         std::min(length_, given[word].end + furthest_move)};
      add_pause(range, word == 0 ? 0 : cost_of_pause);
      draw_towards(given[word].begin, weight_of_start);
      const float stretch = stretch_of(word, given);
      for (const SpeltSound& spelt : sounds_[word])
        add_sound(spelt.sound, spelt.frames * stretch, &spelt == sounds_[word].data());
      draw_towards(given[word].end, weight_of_end);
    }
    add_pause({length_, length_}, 0);
    return trace_back();
  }

 private:
  struct PauseCost {
    float in_word;
    float outside;
  };

  /// How much longer than usual a word's sounds are, by its pace and that of the words around it.
  float stretch_of(std::size_t word, std::span<const Frames> given) const {
    const auto pace = [&](std::size_t reach, float steadying) {
      float usual = steadying;
      float taken = steadying;
      for (std::size_t i = word - std::min(word, reach); i <= word + reach && i < given.size();
           ++i) {
        float own = 0;
        for (const SpeltSound& spelt : sounds_[i]) own += spelt.frames;
        usual += own;
        taken += std::min(3 * own, distance_[given[i].end] - distance_[given[i].begin]);
      }
      return taken / usual;
    };
    return 0.8F * std::pow(pace(2, 20), 0.6F) * std::pow(pace(0, 8), 0.1F);
  }

  /// The pause may also be left out.
  void add_pause(Frames range, float cost) {
    const Edge& from = edges_.back();
    const std::vector<float>& before = cost_before_[silence];
    Edge to(range);
    float best = unreachable;
    int best_start = from.first;
    for (int start = from.first, end = to.first; end <= to.last(); ++end) {
      for (; start <= std::min(from.last(), end - shortest_pause); ++start) {
        const float own = from.costs[start - from.first] - before[start];
        if (own < best) best_start = start;
        best = std::min(best, own);
      }
      const float paused = best + before[end] + cost;
      const float unpaused = end <= from.last() ? from.costs[end - from.first] : unreachable;
      to.costs[end - to.first] = std::min(paused, unpaused);
      to.starts[end - to.first] = unpaused <= paused ? end : best_start;
    }
    edges_.push_back(std::move(to));
  }

  void add_sound(Sound sound, float usual_frames, bool starts_word) {
    const Edge& from = edges_.back();
    const std::vector<float>& before = cost_before_.at(sound);
    Edge to({from.first, from.last()});
    const int longest = std::min(static_cast<int>(3 * usual_frames) + 22, to.last() - to.first);
    // Lengths are the outer loop, so that the inner one is vectorised.
    std::vector<float> entries(from.costs.size());
    std::ranges::transform(from.costs, std::span(before).subspan(from.first), entries.begin(),
                           std::minus());
    const auto count = static_cast<int>(entries.size());
    for (int length = 0; length <= longest; ++length) {
      const float ratio = std::log((static_cast<float>(length) + 3) / (usual_frames + 3));
      const float cost =
          weight_of_length * ratio * ratio + (starts_word && length == 0 ? cost_of_empty_word : 0);
      const int first_start = from.first - length;
      for (int end = length; end < count; ++end) {
        const float own = entries[end - length] + cost;
        const int is_better = -static_cast<int>(own < to.costs[end]);
        to.starts[end] += is_better & (first_start + end - to.starts[end]);
        to.costs[end] = std::min(to.costs[end], own);
      }
    }
    std::ranges::transform(to.costs, std::span(before).subspan(to.first), to.costs.begin(),
                           std::plus());
    edges_.push_back(std::move(to));
  }

  /// Charges the last edge for its distance from a frame: squared while that is small.
  void draw_towards(int frame, float weight) {
    for (int own = edges_.back().first; float& cost : edges_.back().costs) {
      const float error = (distance_[own++] - distance_[frame]) / usual_error;
      cost += weight * (std::sqrt(1 + error * error) - 1);
    }
  }

  std::vector<Frames> trace_back() const {
    std::vector<Frames> found(sounds_.size());
    auto edge = edges_.rbegin();
    int frame = length_;
    const auto step_back = [&] {
      frame = edge->starts[frame - edge->first];
      ++edge;
    };
    for (std::size_t word = found.size(); word-- > 0;) {
      step_back();
      found[word].end = frame;
      for (std::size_t sound = 0; sound < sounds_[word].size(); ++sound) step_back();
      found[word].begin = frame;
    }
    return found;
  }

  int length_;
  std::vector<std::vector<SpeltSound>> sounds_;              // Of each word.
  std::array<std::vector<float>, sound_count> cost_before_;  // Running sums over the frames.
  std::vector<PauseCost> pause_costs_;
  std::vector<float> distance_{0};  // From the first frame, with silence counting for less.
  std::vector<Edge> edges_;
};

/// How much later the model's starts are as a rule. A few words tell little, so they count for
/// less.
int lag_of(std::span<const Frames> given, std::span<const Frames> found) {
  std::vector<int> lags;
  // The first word's start is often just that of the piece.
  for (std::size_t word = 1; word < given.size(); ++word)
    lags.push_back(given[word].begin - found[word].begin);
  if (lags.empty()) return 0;
  const auto median = lags.begin() + std::ssize(lags) / 2;
  std::ranges::nth_element(lags, median);
  const auto count = static_cast<double>(lags.size());
  return static_cast<int>(std::lround(*median * count / (count + 3)));
}

/// A word that fades out is unlike its last letter by the end, so it takes what is audible after
/// it.
void add_fades(std::span<Frames> words, std::span<const HeardFrame> heard) {
  constexpr int longest_fade = 25;
  for (std::size_t index = 0; index < words.size(); ++index) {
    int& end = words[index].end;
    const int next =
        index + 1 < words.size() ? words[index + 1].begin : static_cast<int>(heard.size());
    for (const int limit = std::min(next, end + longest_fade);
         end < limit && heard[end].is_audible;)
      ++end;
  }
}

}  // namespace

void fit_word_edges(std::span<Word* const> words, std::span<const audio::BandLevels> levels,
                    double start) {
  if (words.empty() || levels.empty()) return;
  const auto length = static_cast<int>(levels.size());
  const std::vector<Frames> given = frames_of(words, start, 0, length);
  const std::vector<HeardFrame> heard = hear_sounds(levels, covered_by(given, length));
  EdgeFinder finder(words, heard);
  std::vector<Frames> found = finder.find(given);
  if (const int lag = lag_of(given, found); lag != 0)
    found = finder.find(frames_of(words, start, lag, length));
  add_fades(found, heard);
  for (std::size_t index = 0; index < words.size(); ++index) {
    words[index]->start = start + frame_seconds * found[index].begin;
    words[index]->end = start + frame_seconds * found[index].end;
  }
}

}  // namespace troupe::speech::timing
