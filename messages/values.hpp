#pragma once

#include <algorithm>
#include <chrono>
#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "troupe/adapter.hpp"
#include "troupe/state.hpp"

// The plain values that messages carry. Nothing here knows CAF, so policies can use them.
namespace troupe::messages {

using Duration = std::chrono::nanoseconds;
using TimePoint = std::chrono::steady_clock::time_point;

/// Never below 0.
inline double milliseconds_of(Duration duration) {
  return std::chrono::duration<double, std::milli>(std::max(duration, Duration(0))).count();
}

/// Rises in the order of arrival.
using RequestId = std::uint64_t;
/// One generation of one model, with all its replicas. Rises in the order of creation.
using InstanceId = std::uint64_t;
/// One replica of an instance, or one try of a node to hold it.
using LoadId = std::uint64_t;
/// Stands for a caller's name, so that a claim is cheap to copy. Requests that name no caller all
/// have the same.
using CallerId = std::size_t;

inline CallerId caller_of(const Request& request) {
  return std::hash<std::string>()(request.caller);
}

struct SegmentId {
  RequestId request = 0;
  int index = 0;

  auto operator<=>(const SegmentId&) const = default;
};

/// How a call of a model or an adapter ended.
struct Outcome {
  std::optional<Error> error;
  bool device_lost = false;
};

/// Whether a reply is played as it comes.
enum class Pace : std::uint8_t {
  none,
  starting,  ///< Nothing has been heard yet, so nothing can run dry.
  playing,   ///< The due time is when its listener runs out of sound.
};

/// A segment's case for going first.
struct Claim {
  SegmentId segment;
  int priority = 0;
  std::optional<TimePoint> due;
  Duration served{};  ///< Device time that its request has been given.
  TimePoint waiting_since;
  Duration spent_since{};  ///< On the device, since `waiting_since`.
  CallerId caller = 0;
  bool continues = false;  ///< It is a later segment of a request that a node has only a part of.
  Pace pace = Pace::none;
  bool is_draft = false;

  bool operator==(const Claim&) const = default;
};

/// A bidder's case to its device, for one caller's work.
struct Bid {
  Activity activity = Activity::run;
  Claim claim;              ///< The best of that caller's.
  TimePoint waiting_since;  ///< When the bidder last had a turn, or came to have work.
  LoadId model = 0;
  bool awaits_company = false;  ///< It would rather let its batch fill first.

  bool operator==(const Bid&) const = default;
};

/// An adapter under a kind. The adapter shuts down when the last copy of this pointer goes, so
/// whatever runs its code holds one.
struct Endpoint {
  std::string kind;
  std::shared_ptr<Adapter> adapter;
  Placement placement;
  std::shared_ptr<const Codec> codec;  ///< Set only if its work may go to nodes,
  bool local_work = true;              ///< and this is false if it may go nowhere else.

  /// That one instance can ever have.
  std::size_t most_replicas() const {
    return std::max<std::size_t>(1, placement.devices.size() + placement.spares.size());
  }
  /// Whether lost work may have somewhere else to go, so that its input must be kept.
  bool can_run_again() const { return codec || most_replicas() > 1; }
};

/// On a node, the fingerprint of the weights that its server asks for. Each has its own instance.
using Edition = std::optional<std::string>;

inline Error other_weights(const std::string& model) {
  return {ErrorCode::model_unavailable,
          "the node has other weights under the name " + model + " than the server"};
}

/// What a node has to say of one model.
struct Holding {
  enum class Phase : std::uint8_t {
    loading,
    ready,
    unloadable,  ///< The load failed.
    broken,      ///< It has no device or no memory for it.
    declined,    ///< For as long as the node is joined.
  };

  Phase phase = Phase::loading;
  std::string problem;
  int devices = 0;
  int batch_limit = 0;  ///< Of those together.
  int room = 0;

  bool operator==(const Holding&) const = default;
};

/// A request that its adapter has accepted.
struct Submission {
  Submission() = default;
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;
  /// Ends the request if nobody has, as when its supervisor has gone.
  ~Submission();

  std::shared_ptr<const Endpoint> endpoint;
  Request request;
  Way way = Way::serial;
  std::string key;
  std::unique_ptr<Segmenter> segmenter;
  TimePoint arrival;
  std::optional<TimePoint> due;
  Pace pace = Pace::none;
  LiveSegmenter* live = nullptr;  ///< The segmenter, if it is one.
  int most_segments = 0;          ///< As in its plan.
  std::shared_ptr<actors::Channel> channel;
  std::optional<TimePoint> wanted_by;  ///< Its first claim's due time, if not the deadline.
  // On a node, where each segment is a request of its own:
  Edition edition;
  Duration served{};
  bool continues = false;
  bool stays = false;  ///< As in `Segmenter::Cut`.
};

/// What a sequence is opened from. If it can run again elsewhere, its request
/// keeps it, and the model gets a copy.
struct SegmentInput {
  Payload only;
  std::shared_ptr<const Payload> kept;

  Payload take() { return kept ? Payload(*kept) : std::move(only); }
};

/// Whatever uses a replica co-owns this. It is destroyed on an executor, last member first.
struct LoadedModel {
  std::shared_ptr<const Endpoint> endpoint;
  std::shared_ptr<void> room;  ///< Its part of the memory budget.
  LoadId id = 0;
  std::string name;
  Model::Limits limits;  ///< As they hold, after the runtime's settings and the placement.
  bool has_own_batch_limit = false;
  std::shared_ptr<Model> model;
};

/// A sequence, with the model that it needs. One actor or job has the use of it at a time; a job
/// co-owns it so that the job can be abandoned.
struct SequenceBox {
  std::shared_ptr<const LoadedModel> model;
  std::unique_ptr<Sequence> sequence;

  StagedModel& staged() const { return static_cast<StagedModel&>(*model->model); }
};

/// A segment on its way through a session. It is always moved, so that its sequence's cache is
/// free as soon as the session drops it.
struct Member {
  Claim claim;
  std::shared_ptr<const Submission> submission;
  std::shared_ptr<SequenceBox> box;
  int credit = 0;  ///< Outputs that it may give before it must ask for more.
  Status status = Status::cpu_preparing;
  Duration device_time{};  ///< Its share of the turns that it was in.
  TimePoint queued_at;
  std::optional<TimePoint> dispatched_at;
  Profile profile;
  std::string finish_reason;
  std::size_t cache_bytes = 0;  ///< As its sequence last asked.
};

struct MemberProgress {
  Member member;
  Progress progress;
};

/// What has become of a slot that a worker holds.
struct SlotChange {
  enum Kind { left, paused, resumed };

  SegmentId segment;
  Kind kind = left;  ///< A paused segment lends its slot out, and resumes before it leaves.
  Duration device_time{};
};

}  // namespace troupe::messages
