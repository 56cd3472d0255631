#pragma once

#include "tests/simulation/rig.hpp"

namespace troupe::simulation {

/// The nodes of a random run and what befalls them. Each that ends is replaced.
class RandomNodes {
 public:
  using MakeConfig = std::function<RuntimeConfig(std::uint64_t seed)>;

  /// Its upsets come within `span`.
  void start(Rig& rig, MakeConfig make_config, Duration span);

  /// Whether it holds for the server's books, or for those of any node.
  bool anywhere(const std::function<bool(Ledger&)>& holds) const;
  /// That a request must survive.
  int losses() const { return losses_; }

 private:
  void add();
  void watch(Machine& machine);
  void upset(Machine& machine);
  Duration up_to(Duration longest) const;

  Rig* rig_ = nullptr;
  MakeConfig make_config_;
  int losses_ = 0;
};

}  // namespace troupe::simulation
