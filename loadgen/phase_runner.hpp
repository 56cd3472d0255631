#pragma once

#include <set>
#include <unordered_map>

#include "loadgen/arrivals.hpp"
#include "loadgen/ledger.hpp"

namespace troupe::load {

/// What a run's phases share.
struct Rig {
  Rig(const Scenario& scenario, Target& target, const Watcher& watcher)
      : scenario(scenario), target(target), watcher(watcher) {}

  const Scenario& scenario;
  Target& target;
  const Watcher& watcher;
  Dealer dealer{scenario.mix, scenario.seed};
  Random gaps{scenario.seed, Random::Use::arrivals};
  Books books{scenario.mix};
  std::uint64_t calls = 0;
  bool has_had_answer = false;
};

/// Sends one phase's requests and sees each to its end.
class PhaseRunner {
 public:
  /// The kind of error of a request that the harness could not send in time.
  static constexpr const char* not_sent = "not_sent";

  struct Result {
    PhaseReport report;
    std::vector<Summary> mix;
    /// If the watcher ended it: how many requests were under way.
    std::optional<std::size_t> interrupted_with;
  };

  PhaseRunner(Rig& rig, const Phase& phase);
  Result run();

 private:
  struct Flight {
    Call call;
    Pick pick;
    TimePoint due;
    TimePoint alarm;  ///< When it will be given up, or else when it will time out.
    bool exit_is_next = false;
  };

  struct RampPart {
    Tally due, ended;
  };

  /// When the next request is due, as far as that is known now.
  std::optional<TimePoint> next_due(TimePoint now) const;
  bool has_sent_all(TimePoint now) const;
  void send_due(TimePoint now);
  void send(TimePoint due);
  void set_alarm(Flight& flight, TimePoint when);
  void ring_alarms(TimePoint now);
  void take_answer(const Outcome& outcome);
  void land(const Outcome& outcome);
  void record(const Flight& flight, const Outcome& outcome);
  void wait();
  bool may_go_on(TimePoint now);
  Result result(TimePoint end) const;

  Rig& rig_;
  const Phase& phase_;
  TimePoint start_ = Clock::now();
  TimePoint next_look_ = start_;
  Arrivals arrivals_;
  std::int64_t sent_ = 0;
  std::unordered_map<std::uint64_t, Flight> flights_;
  std::set<std::pair<TimePoint, std::uint64_t>> alarms_;
  std::multiset<TimePoint> resting_;  ///< When each client that was told to wait comes back.

  Ledger ledger_;
  std::vector<RampPart> ramp_;
  Histogram send_delay_;
  Seconds waited_{0};
};

}  // namespace troupe::load
