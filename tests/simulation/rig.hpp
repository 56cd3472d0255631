#pragma once

#include <array>
#include <list>

#include "tests/simulation/machine.hpp"

namespace troupe::simulation {

inline constexpr std::array all_ways{Way::serial, Way::batch, Way::continuous, Way::staged};
inline const Placement two_gpus{{"gpu0", "gpu1"}};

struct Reading {
  enum class By { handle, callback, future };

  By by = By::handle;
  Duration pause{};    ///< Before each chunk.
  bool stops = false;  ///< It reads nothing until `Rig::resume`.
};

/// One request, as its caller sees it.
struct Client {
  Script script;
  Reading reading;
  std::optional<Handle> handle;
  std::future<Reply> future;
  bool read_is_due = false;
  bool had_stopped = false;
  int data = 0;
  std::optional<Ending> ending;
  Duration submitted_at{};
  Duration ended_at{};
  std::function<void()> on_ending;

  bool succeeded() const { return ending && ending->succeeded() && data == script.data(); }
  bool cancelled() const { return ending && ending->cancelled && !ending->error; }
  bool failed_with(std::string_view words) const {
    return ending && ending->error &&
           std::string_view(ending->error->what()).find(words) != std::string_view::npos;
  }
};

/// A real runtime with a scripted adapter, in a simulated world. When it is destroyed it stops the
/// runtime, and fails the test for anything that did not hold.
class Rig {
 public:
  static constexpr const char* kind = scripted_kind;

  explicit Rig(const RuntimeConfig& config = {}, std::uint64_t seed = 0,
               const Placement& placement = {});
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig();

  /// `request` gives all but the kind, id and payload. Throws what `Runtime::submit` throws.
  Client& submit(const Script& script, Request request = {}, const Reading& reading = {});
  void take_nodes(bool local_work);
  /// It is named "n0", "n1" and so on, and begins to join when the world next runs.
  Machine& add_node(const RuntimeConfig& config = {}, ClusterConfig cluster = {});
  /// Runs until that many new nodes serve the model "", and the server does no work of its own.
  void only_route_to(int nodes, const RuntimeConfig& config = {},
                     const ClusterConfig& cluster = {});
  void resume(Client& client);
  /// As `World::run_until`, but it also hears what comes by futures.
  bool run_until(const std::function<bool()>& done, Duration limit);
  /// Runs until it has ended, or for at most an hour.
  Client& await(Client& client);
  Client& run(const Script& script, Request request = {}) {
    return await(submit(script, std::move(request)));
  }
  /// Returns whether they all have ended.
  bool await_all(Duration limit = 1h);
  /// Runs until a turn at `site` has begun with that member.
  void await_turn(Site site, const std::string& name);
  /// Stops the runtime, and checks that nothing is left.
  void finish();

  template <class Value>
  Value get(std::future<Value> future) {
    const auto ready = [&] { return future.wait_for(0s) == std::future_status::ready; };
    if (!world.run_until(ready, 24h)) throw std::runtime_error("a future was never kept");
    return future.get();
  }

  State state() { return get(runtime.state()); }
  RequestRecord record(const std::string& name) { return get(runtime.records({name})).at(0); }

  World world;
  Ledger ledger;
  std::list<Client> clients;
  Runtime runtime;
  std::list<Machine> machines;

 private:
  void plan_read(Client& client);
  void hear(Client& client, const Chunk& chunk);
  void look_at_futures();
  void report();

  std::uint64_t seed_;
  std::vector<Client*> futures_;
  int unended_ = 0;
  bool is_finishing_ = false;
};

}  // namespace troupe::simulation
