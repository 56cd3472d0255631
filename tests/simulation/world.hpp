#pragma once

#include <functional>
#include <random>
#include <string_view>

#include "actors/environment.hpp"

namespace troupe::simulation {

using namespace std::chrono_literals;
using messages::Duration;

/// CAF's test scheduler, a hand-driven clock and executors, all on one thread. The seed picks the
/// order of whatever could happen at the same time, so a run replays exactly.
class World {
 public:
  enum class Death { killed, throws };

  explicit World(std::uint64_t seed);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  actors::Host host();
  /// Since the start.
  Duration now() const;
  /// From 0 up to `end`.
  int below(int end) { return static_cast<int>(random_() % end); }
  void after(Duration delay, std::function<void()> event);

  // Within a job.
  void spend(Duration time);
  /// Until `release_hung`.
  void hang();

  void release_hung();
  /// Ends one of the actors whose name is "troupe.`role`": the newest, unless `any`. Returns
  /// whether there was one.
  bool end_actor(std::string_view role, Death death = Death::killed, bool any = false);
  int live_actors() const;
  /// Whether any message, job or timer is outstanding.
  bool has_plans() const;

  /// Returns false if `limit` passes first.
  bool run_until(const std::function<bool()>& done, Duration limit);
  void run_for(Duration time) {
    run_until([] { return false; }, time);
  }

  /// Of everything that has happened, and when.
  std::uint64_t digest() const { return digest_; }

 private:
  struct Parts;

  bool step(Duration end);
  void run_an_actor();

  std::mt19937_64 random_;
  std::uint64_t digest_ = 0;
  std::unique_ptr<Parts> parts_;
};

}  // namespace troupe::simulation
