#pragma once

#include <map>

#include "actors/supervisor/instance.hpp"
#include "actors/supervisor/parent.hpp"

namespace troupe::actors {

/// Has replicas measured and loaded on executors, and counts their memory until they are destroyed.
class Loading {
 public:
  explicit Loading(const Parent& parent);
  ~Loading();

  /// Answered with `Identified`.
  void identify(const Instance& instance) const;
  /// Answered with `Measured`.
  void measure(const Instance& instance, const Instance::Replica& replica) const;
  /// Answered with `LoadEnded`, and in the end with `Unloaded`.
  void load(const Instance& instance, const Instance::Replica& replica);
  /// Holds `token` until the memory of that model's instances, up to `last`, is free.
  void hold_until_unloaded(const Endpoint& endpoint, const std::string& name,
                           const std::shared_ptr<void>& token,
                           InstanceId last = std::numeric_limits<InstanceId>::max());
  void note_unloaded(LoadId id) { resident_.erase(id); }

  std::size_t budget() const { return budget_; }
  std::size_t used_bytes() const;

 private:
  struct Outlet;
  struct Resident {
    InstanceId instance = 0;
    std::string kind;
    std::string name;
    std::size_t bytes = 0;
    std::vector<std::shared_ptr<void>> tokens;
  };

  const Parent& parent_;
  std::size_t budget_;
  std::shared_ptr<Outlet> outlet_;
  std::map<LoadId, Resident> resident_;
};

}  // namespace troupe::actors
