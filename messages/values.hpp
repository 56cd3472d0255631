#pragma once

#include <algorithm>
#include <chrono>
#include <compare>
#include <cstdint>

#include "messages/channel.hpp"
#include "troupe/adapter.hpp"
#include "troupe/state.hpp"

// The plain values that messages carry. Nothing here knows CAF, so policies can use them.
namespace troupe::messages {

using Duration = std::chrono::nanoseconds;
using TimePoint = std::chrono::steady_clock::time_point;

/// A negative duration counts as 0.
inline double milliseconds_of(Duration duration) {
  return std::chrono::duration<double, std::milli>(std::max(duration, Duration(0))).count();
}

/// Rises in the order of arrival.
using RequestId = std::uint64_t;
/// An instance is one generation of one model, with all its replicas. Newer ones are higher.
using InstanceId = std::uint64_t;
/// Names one replica of an instance, or one attempt of a node to load it.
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

/// All that the scheduling policies know of a segment when they decide which goes first.
struct Claim {
  SegmentId segment;
  int priority = 0;
  std::optional<TimePoint> due;
  Duration served{};  ///< Device time that its request has been given.
  TimePoint waiting_since;
  Duration spent_since{};  ///< Device time since `waiting_since`.
  CallerId caller = 0;
  bool continues = false;  ///< Its request stands for a later segment of another.
  Pace pace = Pace::none;
  bool is_draft = false;

  bool operator==(const Claim&) const = default;
};

/// What an adapter or a stage tells its device about one caller's waiting work.
struct Bid {
  Activity activity = Activity::run;
  Claim claim;              ///< That of the caller's segment that ranks first.
  TimePoint waiting_since;  ///< When the bidder last had a turn, or came to have work.
  LoadId model = 0;
  bool awaits_company = false;  ///< It would rather let its batch fill first.

  bool operator==(const Bid&) const = default;
};

/// An adapter, as it is registered for one kind of request. The adapter shuts down when the last
/// copy of this pointer goes, so whatever runs its code holds one.
struct Endpoint {
  std::string kind;
  std::shared_ptr<Adapter> adapter;
  Placement placement;
  std::shared_ptr<const Codec> codec;  ///< Set only if its work may go to nodes.
  bool local_work = true;              ///< False if its work may go only to nodes.

  /// The most that one instance can ever have.
  std::size_t most_replicas() const {
    return std::max<std::size_t>(1, placement.devices.size() + placement.spares.size());
  }
  /// Whether lost work may have somewhere else to go, so that its input must be kept.
  bool can_run_again() const { return codec || most_replicas() > 1; }
};

/// The latest of each kind.
using Endpoints = std::map<std::string, std::shared_ptr<const Endpoint>>;

/// On a node, the fingerprint of the weights that its server asks for. Each gets its own instance.
using WantedFingerprint = std::optional<std::string>;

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
  int batch_limit = 0;  ///< Of those devices together.
  int room = 0;         ///< The most segments that it wants at a time.

  bool operator==(const Holding&) const = default;
};

/// A request that its adapter has accepted.
struct Submission {
  /// Ends the request if nobody has, as when its supervisor has gone.
  ~Submission() {
    if (channel && !channel->is_closed())
      channel->close(channel->decide({Error(ErrorCode::stopped, "the runtime was stopped")}));
  }

  /// Whether a segment need run no further: its request is ending, or it is an outdated draft.
  bool has_dropped(const Claim& claim) const {
    return channel->is_ending() || (claim.is_draft && claim.segment.index < first_wanted_draft);
  }
  void note_progress() const { has_progressed.store(true, std::memory_order_relaxed); }
  /// Whether the request has made any progress since the last call.
  bool take_progress() const {
    const bool data_moved = channel->take_movement();
    return has_progressed.exchange(false, std::memory_order_relaxed) || data_moved;
  }
  bool has_started() const { return started_at.load() != TimePoint::min(); }

  std::shared_ptr<const Endpoint> endpoint;
  Request request;
  Way way = Way::serial;
  std::string key;
  std::unique_ptr<Segmenter> segmenter;
  TimePoint arrival;
  std::optional<TimePoint> due;
  Pace pace = Pace::none;
  LiveSegmenter* live = nullptr;  ///< The segmenter, if the input is live.
  int most_segments = 0;          ///< As in its plan.
  std::shared_ptr<Channel> channel;
  std::optional<TimePoint> wanted_by;  ///< Its first claim's due time, if not the deadline.
  Workflow workflow;
  RequestId parent = 0;            ///< The request whose workflow submitted this one, if any did.
  int depth = 0;                   ///< How many such ancestors it has.
  bool serves_live_input = false;  ///< Its own or an ancestor's.
  // For a request that stands for a segment of another, as a child or on a node:
  Duration served{};
  bool continues = false;
  // On a node:
  WantedFingerprint wanted_fingerprint;
  bool stays = false;  ///< As in `Segmenter::Cut`.

  // Jobs that are under way can neither receive a message nor afford to send one for every step.
  mutable std::atomic<bool> has_progressed = true;
  mutable std::atomic<int> segments_in_preprocessing = 0;
  mutable std::atomic<int> first_wanted_draft = 0;
  mutable std::atomic<TimePoint> started_at = TimePoint::min();  ///< Unless it is staged.
};

/// What a sequence is opened from. If the segment may have to run again elsewhere, its request
/// keeps the input and the model gets a copy.
struct SegmentInput {
  Payload only;
  std::shared_ptr<const Payload> kept;

  Payload take() { return kept ? Payload(*kept) : std::move(only); }
};

/// Whatever uses a replica co-owns this. It is destroyed on an executor, and the order of its
/// members ensures that the model goes before its memory counts as free.
struct LoadedModel {
  std::shared_ptr<const Endpoint> endpoint;
  std::shared_ptr<void> room;  ///< Its part of the memory budget.
  LoadId id = 0;
  std::string name;
  Model::Limits limits;  ///< The model's own, lowered to the runtime's settings.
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

/// A segment on its way through a session. It is always moved, so that its sequence's KV cache is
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
  std::size_t kv_cache_bytes = 0;  ///< What its sequence last asked for.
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

/// What a child process has to say to a question.
struct Answer {
  std::string bytes;
  std::string failure;  ///< If not empty, why the process gave no answer.
};

}  // namespace troupe::messages
