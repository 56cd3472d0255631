#include "loadgen/arrivals.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace troupe::load {
namespace {

constexpr Seconds never{std::numeric_limits<double>::infinity()};

/// The change of load in a second.
double slope(const Phase& phase) {
  if (!phase.ramp_to || !phase.duration) return 0;
  return (*phase.ramp_to - (phase.clients + phase.rate)) / phase.duration->count();
}

std::mt19937_64 seeded(std::uint64_t seed, Random::Use use) {
  std::seed_seq words{static_cast<std::uint32_t>(seed), static_cast<std::uint32_t>(seed >> 32U),
                      static_cast<std::uint32_t>(use)};
  return std::mt19937_64(words);
}

}  // namespace

Random::Random(std::uint64_t seed, Use use) : engine_(seeded(seed, use)) {}

double load_at(const Phase& phase, Seconds time) {
  const Seconds within = std::min(time, phase.duration.value_or(time));
  return phase.clients + phase.rate + slope(phase) * within.count();
}

Arrivals::Arrivals(const Phase& phase, Random& random)
    : phase_(phase), random_(random), expected_(phase.even ? 0 : gap()) {}

std::optional<Seconds> Arrivals::next() const {
  const Seconds due = std::min(next_of_burst(), next_of_rate());
  if (due < phase_.duration.value_or(never)) return due;
  return std::nullopt;
}

void Arrivals::pop() {
  if (next_of_burst() <= next_of_rate()) {
    ++sent_in_bursts_;
  } else {
    expected_ += gap();
  }
}

Seconds Arrivals::next_of_burst() const {
  if (phase_.burst == 0) return never;
  const std::int64_t whole_bursts = sent_in_bursts_ / phase_.burst;
  return whole_bursts == 0 ? Seconds(0) : whole_bursts * phase_.burst_every.value_or(never);
}

/// Solves rate * t + slope * t² / 2 = expected, in the form that also holds with no slope.
Seconds Arrivals::next_of_rate() const {
  const double square = phase_.rate * phase_.rate + 2 * slope(phase_) * expected_;
  if (square <= 0) return expected_ == 0 && slope(phase_) > 0 ? Seconds(0) : never;
  return Seconds(2 * expected_ / (phase_.rate + std::sqrt(square)));
}

double Arrivals::gap() { return phase_.even ? 1 : -std::log(1 - random_.share()); }

Dealer::Dealer(const std::vector<Traffic>& mix, std::uint64_t seed)
    : mix_(mix), random_(seed, Random::Use::mix), undealt_(mix.size()) {
  double sum = 0;
  summed_weights_.reserve(mix.size());
  for (const Traffic& traffic : mix) {
    sum += traffic.weight;
    summed_weights_.push_back(sum);
  }
}

Pick Dealer::next() {
  Pick pick;
  pick.traffic =
      std::ranges::lower_bound(summed_weights_, random_.share() * summed_weights_.back()) -
      summed_weights_.begin();
  pick.clip = draw(pick.traffic);
  const Traffic& traffic = mix_[pick.traffic];
  const double chance = random_.share();
  if (chance < traffic.cancels + traffic.hang_ups) {
    pick.exit = chance < traffic.cancels ? Pick::Exit::cancel : Pick::Exit::hang_up;
    pick.exit_after = random_.share() * traffic.give_up_within;
  }
  return pick;
}

const Clip* Dealer::draw(std::size_t traffic) {
  std::vector<const Clip*>& deck = undealt_[traffic];
  if (deck.empty()) {
    for (const Clip& clip : mix_[traffic].clips) deck.push_back(&clip);
  }
  std::swap(deck[static_cast<std::size_t>(random_.share() * deck.size())], deck.back());
  const Clip* clip = deck.back();
  deck.pop_back();
  return clip;
}

}  // namespace troupe::load
