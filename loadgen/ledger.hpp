#pragma once

#include "loadgen/histogram.hpp"
#include "loadgen/target.hpp"
#include "loadgen/texts.hpp"

// Where outcomes are added up, in memory that does not grow with their number.
namespace troupe::load {

/// A request that is over.
struct Entry {
  const Outcome& outcome;
  const Clip& clip;
  TimePoint due;
  /// False if it was to be given up: only the quickest of those complete, which would bias times.
  bool is_timed = true;
  Heard* heard = nullptr;

  Clock::duration latency() const { return outcome.ended - outcome.committed.value_or(due); }
  bool has_latency() const { return is_timed && outcome.result == Outcome::Result::completed; }
};

class Tally {
 public:
  static constexpr std::size_t most_stages = 32;

  void add(const Entry& entry);
  /// Quick, because it leaves out the figures on texts.
  Summary glance(Seconds over) const;
  Summary summary(std::string name, Seconds over) const;

 private:
  struct Sum {
    double total = 0;
    std::int64_t count = 0;
  };

  void add_completed(const Entry& entry);

  Summary counts_;
  Histogram latency_, first_text_;
  std::map<std::string, Sum> stage_ms_;
  std::map<Heard*, std::int64_t> texts_;
};

/// A tally of everything, and one for each sort of traffic.
class Ledger {
 public:
  explicit Ledger(const std::vector<Traffic>& mix) : mix_(mix), by_traffic_(mix.size()) {}

  void add(std::size_t traffic, const Entry& entry);
  const Tally& total() const { return total_; }
  std::vector<Summary> by_traffic(Seconds over) const;

 private:
  const std::vector<Traffic>& mix_;
  Tally total_;
  std::vector<Tally> by_traffic_;
};

/// The run in equal stretches, which are joined in pairs whenever there would be too many.
class History {
 public:
  static constexpr std::size_t most_moments = 80;

  explicit History(TimePoint start) : start_(start) {}

  void add(const Entry& entry);
  void note_in_flight(TimePoint now, std::int64_t count);
  std::vector<Moment> moments(TimePoint end) const;

 private:
  struct Stretch {
    Histogram latency;
    std::int64_t completed = 0, errors = 0, in_flight = 0;
  };

  Stretch& at(TimePoint time);
  void join_pairs();

  TimePoint start_;
  Seconds width_{0.5};
  std::vector<Stretch> stretches_;
};

/// All that is counted across a run's phases.
struct Books {
  explicit Books(const std::vector<Traffic>& mix) : measured(mix) {}

  TimePoint start = Clock::now();
  Ledger measured;  ///< Without the warm-up.
  History history{start};
  Texts texts;
  std::int64_t no_ending = 0, extra_ending = 0;
};

}  // namespace troupe::load
