#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "troupe/config.hpp"
#include "troupe/request.hpp"

// What a runtime reports about itself. Times are seconds since 1970.
namespace troupe {

/// The furthest point that a request has reached. It only moves forward, and may skip.
enum class Status {
  created,
  validated,
  cpu_preparing,
  gpu_preparing,
  ready_for_prefill,
  queued,
  running,  ///< On a node, in a serial or fixed-batch run, or in a batch that is not staged.
  prefilling,
  active_decode,
  ready_for_finalize,
  finalizing,
  streaming,
  completed,  ///< Or cancelled, as `finish_reason` then says.
  failed,
};

/// "NEW" for `created`; the others' names in capitals.
std::string_view name_of(Status status);

template <class Value>
struct ByStatus {
  static constexpr int size = static_cast<int>(Status::failed) + 1;

  Value& operator[](Status status) { return values[static_cast<int>(status)]; }
  const Value& operator[](Status status) const { return values[static_cast<int>(status)]; }

  std::array<Value, size> values{};
};

/// A request that a workflow has submitted, as its parent's record lists it.
struct ChildRecord {
  std::string request_id;
  std::string endpoint_kind;
  std::string model_name;
  double submit_ts = 0;
  std::optional<double> ended_ts;
  std::optional<std::string> error;
  std::string finish_reason;
};

struct RequestRecord {
  static constexpr std::size_t listed_children = 256;

  std::string request_id;
  std::string endpoint_kind;
  std::string model_name;
  std::string caller;
  std::string backend;  ///< The way that it runs, or "workflow".
  bool response_streaming = false;
  Labels meta;
  Status status = Status::created;
  double submit_ts = 0;
  double updated_ts = 0;
  std::optional<double> deadline_ts;
  std::optional<std::string> error;
  std::string finish_reason;
  Profile profile;  ///< Its times are filled in at the ending.
  ByStatus<std::optional<double>> lifecycle_timestamps;
  std::string parent_id;  ///< Empty unless a workflow submitted it.
  std::int64_t child_count = 0;
  std::vector<ChildRecord> children;  ///< The latest, oldest first.
};

/// What a front end may add to a record. Whatever is set replaces what was there.
struct Annotation {
  Figures figures;
  std::optional<std::string> backend;
  std::optional<std::string> finish_reason;
  std::optional<std::string> error;
};

struct RegistryState {
  int active_count = 0;
  std::vector<RequestRecord> active_requests;  ///< Oldest first; at most `listed_requests`.
  std::vector<RequestRecord> recent_requests;  ///< Newest first.
  ByStatus<std::int64_t> status_counts;        ///< For the last two, all that ever ended so.
};

struct AdmissionMetric {
  std::string_view metric;
  std::int64_t value = 0;
  int limit = 0;
  bool blocks = false;
};

/// One kind of queue, summed over the loaded models.
struct QueueState {
  static constexpr std::size_t listed = 16;

  int waiting_count = 0;
  int running_count = 0;
  std::vector<std::string> waiting_request_ids;
  std::vector<std::string> running_request_ids;
  int peak_waiting = 0;
  std::int64_t total_submitted = 0;
  std::int64_t total_completed = 0;  ///< Every exit, whatever its cause.
  std::int64_t total_turns = 0;
  int most_steps = 0;  ///< That any of its members has had.
};

/// The segments that staged models hold.
struct JobsState {
  static constexpr std::size_t listed = 32;

  int job_count = 0;
  std::vector<std::string> request_ids;
  std::int64_t total_submitted = 0;
  std::int64_t total_finished = 0;
  std::size_t reserved_cache_bytes = 0;
};

/// What a turn on a device does. Steps of any continuous batch are `decode`.
enum class Activity { prepare, dispatch, decode, finalize, run };
inline constexpr int activity_count = 5;

std::string_view name_of(Activity activity);

/// How many members the turns of one activity had.
struct BatchSizes {
  /// Entry n counts turns of up to 2^n members that no earlier one does; the last counts the rest.
  std::array<std::int64_t, 10> turns{};
  std::int64_t members = 0;  ///< Of all those turns.
};

struct DeviceState {
  std::string name;
  std::string problem;  ///< Empty if it is in use.
  int restarts = 0;
  std::array<std::int64_t, activity_count> turns{};
  std::array<BatchSizes, activity_count> batch_sizes{};
  std::int64_t idle_turns = 0;  ///< Granted to a stage whose work had gone.
  double busy_seconds = 0;
  int decode_budget_remaining = 0;
  std::string_view last_stage = "idle";
  std::string_view last_reason = "init";
  double last_observed_at = 0;
};

struct ReplicaState {
  std::string device;
  std::string_view phase;  ///< "measuring", "awaiting_room", "loading", "ready" or "failed".
  std::string problem;     ///< Why it failed to load, or is gone with its device.
  std::size_t memory_bytes = 0;
  int batch_limit = 0;  ///< 0 unless it is ready.
};

struct ModelState {
  std::string endpoint_kind;
  std::string model_name;
  std::string_view phase;  ///< "measuring", "awaiting_room", "loading", "ready" or "draining".
  std::vector<ReplicaState> replicas;
  std::int64_t generation = 0;   ///< The runtime's, when this was loaded.
  std::size_t memory_bytes = 0;  ///< Of all its replicas.
  int requests = 0;
  int restarts = 0;  ///< Of its adapter and session actors.
};

/// A model as one node has it.
struct NodeModelState {
  std::string endpoint_kind;
  std::string model_name;
  std::string_view phase;  ///< "loading", "ready", "failed" or "declined".
  std::string problem;     ///< Why, for the last two.
  int batch_limit = 0;     ///< Of all the node's devices together.
  int room = 0;            ///< The most segments that the node takes.
};

struct NodeDeviceState {
  std::string name;
  std::string problem;  ///< Empty if it is in use.
  double busy_seconds = 0;
};

struct NodeState {
  std::string name;
  std::string address;
  /// "serving", "draining", or "trying" while it is kept for a segment that may bring nodes down.
  std::string_view phase;
  double joined_at = 0;
  std::vector<NodeModelState> models;
  int segments = 0;                 ///< That it holds, without those that wait for their readers.
  std::int64_t total_segments = 0;  ///< That have ended on it.
  // These two are up to a second old.
  std::vector<NodeDeviceState> devices;
  std::size_t memory_bytes = 0;
};

struct ClusterState {
  bool takes_nodes = false;
  bool local_work = true;
  std::vector<NodeState> nodes;  ///< In the order in which they joined.
  std::int64_t total_joined = 0;
  std::int64_t total_lost = 0;    ///< Nodes that went without draining.
  std::int64_t total_reruns = 0;  ///< Segments that nodes left unfinished.
};

/// Each actor adds its own part in turn, so under traffic the parts may be moments apart.
struct State {
  double observed_at = 0;
  RuntimeConfig config;
  RegistryState registry;
  std::vector<AdmissionMetric> admission;
  std::array<QueueState, activity_count> queues;
  JobsState jobs;
  std::vector<DeviceState> devices;
  std::vector<ModelState> models;
  ClusterState cluster;
  std::int64_t generation = 0;  ///< Rises with every load and reload that succeeds.
  std::size_t memory_bytes = 0;
  int slots_in_use = 0;
  int workflow_segments = 0;  ///< That count towards `max_workflow_segments`.

  const QueueState& queue(Activity activity) const { return queues[static_cast<int>(activity)]; }
  /// Whether no request is live, and no queue or device holds anything.
  bool drained() const;
};

struct TurnRecord {
  std::string device;
  std::string model_name;
  Activity activity = Activity::run;
  int members = 0;
  double started_at = 0;
  double seconds = 0;
};

/// Each device's latest turns.
using Timeline = std::vector<TurnRecord>;

std::string to_json(const State& state);
std::string to_json(const RequestRecord& record);
/// In Chrome's trace format, which Perfetto opens. The children of `records` that have ended are
/// drawn beside the devices.
std::string to_chrome_trace(const Timeline& timeline,
                            const std::vector<RequestRecord>& records = {});

}  // namespace troupe
