#pragma once

#include <map>
#include <set>
#include <utility>

#include "tests/simulation/world.hpp"

namespace troupe::simulation {

inline constexpr const char* scripted_kind = "scripted";

/// Where a scripted model is called. `step` is also a serial or fixed-batch run.
enum class Site {
  plan,
  cut,
  open,
  preprocess,
  prepare,
  prefill,
  step,
  finalize,
  join,
  postprocess
};

enum class Fault {
  none,
  fails,  ///< With an error for that request alone, where the interface has one.
  throws,
  hangs,
};

/// A request's payload. Its data count from 0.
struct Script {
  static constexpr int endless = 1'000'000'000;

  /// A played reply's listener and a live input's speaker never let the model catch up.
  enum class Feed { file, played, live };

  std::string name;  ///< The request's id.
  Way way = Way::staged;
  std::string key;
  std::optional<int> segments;  ///< For the staged way, with a segmenter.
  int steps = 1;
  Duration cost = 1ms;       ///< Of each turn, and of each step of a run.
  bool emits_steps = false;  ///< Data for every step, and not one at the end.
  std::size_t cache_bytes = 1;
  int retries = 0;             ///< From finalize back to preprocess.
  bool says_finished = false;  ///< A run calls `finish`, and does not only return.
  Fault fault = Fault::none;
  Site site = Site::step;
  bool crashes_nodes = false;  ///< In its first step.
  Feed feed = Feed::file;      ///< With a segmenter.
  bool postprocesses = false;  ///< What follows finalize is decided off the device.

  int data_per_segment() const { return emits_steps ? steps : 1; }
  int data() const { return segments.value_or(1) * data_per_segment(); }
};

/// A model's name is the key of its traits; one that has none gets the defaults.
struct ModelTraits {
  std::string device = "cpu";  ///< With an empty placement.
  std::size_t bytes = 0;
  Duration load_time = 1ms;
  Fault fault = Fault::none;
  int max_batch = 0;
  std::string fingerprint;
};

/// Likewise by a device's name.
struct DeviceTraits {
  int usual_batch = 16;
  Fault load_fault = Fault::none;
  bool broken = false;  ///< Its turns and loads throw `DeviceLost`.
};

/// What the scripted models do and see. They check here all that must always hold.
struct Ledger {
  static constexpr std::size_t cache_bytes = 100;

  struct Turn {
    Site site;
    std::string model;
    Duration start;
    std::string members;  ///< Their names, run together.
    std::string device;
  };

  /// Of one request.
  struct Account {
    int load = 0;                        ///< The number of the load that ran it last.
    std::map<std::string, int> load_on;  ///< By device.
    std::map<int, int> opens;            ///< By segment.
    int emitted = 0;
    Duration device_time{};        ///< Its turns, each divided by the size of its batch.
    bool finished = false;         ///< The model said so while the ending was open.
    bool in_faulty_batch = false;  ///< With a member that threw or hung.
    bool ended = false;            ///< For its caller.
    std::map<std::string, int> turns_after_ending;  ///< By device.
  };

  void require(bool holds, const std::string& what) {
    if (!holds) violations.push_back(what + " at " + std::to_string(world.now() / 1us) + " µs");
  }

  /// `config`, with what a runtime that keeps these books needs.
  RuntimeConfig checked_config() {
    RuntimeConfig checked = config;
    // The usual grace would be a real wait for whatever a test leaves stuck.
    if (checked.stop_grace == RuntimeConfig().stop_grace) checked.stop_grace = {};
    checked.on_device_lost = [this](const std::string& device, const std::string& reason) {
      require(losses_thrown.contains(device), "a sound device is retired");
      require(losses_told.emplace(device, reason).second, "a loss is told twice");
    };
    return checked;
  }

  bool is_of_a_node() const { return crash != nullptr; }

  int batch_limit(const std::string& device) {
    return config.max_batch > 0 ? config.max_batch : devices[device].usual_batch;
  }

  /// The most that a request may be allowed, whichever replicas are loaded.
  int segment_limit() {
    if (config.max_segments_per_request > 0) return config.max_segments_per_request;
    const auto share = [&](const std::string& device) {
      return std::max(2, batch_limit(device) * 3 / 4);
    };
    int limit = placement.devices.empty() ? share("cpu") : 0;
    for (const std::string& device : placement.devices) limit += share(device);
    for (const std::string& spare : placement.spares) limit = std::max(limit, share(spare));
    return limit + segments_on_nodes;
  }

  /// Within a turn or a load.
  void use(const std::string& device) {
    if (!devices[device].broken) return;
    ++losses_thrown[device];
    throw DeviceLost("a scripted loss");
  }

  /// The members of the turns at `site`, with a space after each turn.
  std::string turns_at(Site site) const {
    std::string all;
    for (const Turn& turn : turns) all += turn.site == site ? turn.members + " " : "";
    return all;
  }

  World& world;
  RuntimeConfig config;
  Placement placement;
  std::map<std::string, ModelTraits> traits;
  std::map<std::string, DeviceTraits> devices;
  std::map<std::string, int> losses_thrown;
  std::map<std::string, std::string> losses_told;  ///< To the host, with their reasons.
  std::vector<std::string> violations;
  std::vector<Turn> turns;
  std::map<std::string, Account> accounts;
  std::set<std::string> busy_devices;
  std::multiset<std::string> loaded;
  std::multiset<std::string> loaded_on;  ///< The devices of those.
  std::size_t loaded_bytes = 0;
  int loads = 0;
  int batches_opened = 0;
  int adapters = 0;  ///< That have not shut down.
  int hangs = 0;
  bool hangs_allowed = true;
  int segments_on_nodes = 0;    ///< The most that they add to a request's limit.
  std::function<void()> crash;  ///< Set on a node.
};

std::shared_ptr<Adapter> make_scripted_adapter(Ledger& ledger);

}  // namespace troupe::simulation
