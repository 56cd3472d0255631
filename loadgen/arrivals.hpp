#pragma once

#include <random>

#include "troupe/load.hpp"

// What is sent and when, as functions of the seed alone.
namespace troupe::load {

/// Uses only a standard engine, since the standard distributions differ between libraries.
class Random {
 public:
  enum class Use : std::uint32_t { arrivals, mix, failures };

  Random(std::uint64_t seed, Use use);
  /// From 0 up to 1.
  double share() { return static_cast<double>(engine_() >> 11U) * 0x1p-53; }

 private:
  std::mt19937_64 engine_;
};

/// The clients or the rate of a phase, at a time from its start.
double load_at(const Phase& phase, Seconds time);

/// When an open loop's requests are due, from the start of its phase.
class Arrivals {
 public:
  Arrivals(const Phase& phase, Random& random);

  /// None once the phase's duration is over. Its `requests` are for the caller to count.
  std::optional<Seconds> next() const;
  void pop();

 private:
  Seconds next_of_burst() const;
  Seconds next_of_rate() const;
  double gap();

  const Phase& phase_;
  Random& random_;
  double expected_ = 0;  ///< How many requests the rate adds up to when its next one is due.
  std::int64_t sent_in_bursts_ = 0;
};

struct Pick {
  enum class Exit { none, cancel, hang_up };

  std::size_t traffic = 0;
  const Clip* clip = nullptr;
  Exit exit = Exit::none;
  Seconds exit_after{0};
};

/// Picks each request of a mix: its sort of traffic, its clip, and whether it is given up.
class Dealer {
 public:
  Dealer(const std::vector<Traffic>& mix, std::uint64_t seed);
  Pick next();

 private:
  const Clip* draw(std::size_t traffic);

  const std::vector<Traffic>& mix_;
  Random random_;
  std::vector<double> summed_weights_;
  std::vector<std::vector<const Clip*>> undealt_;
};

}  // namespace troupe::load
