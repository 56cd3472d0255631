#pragma once

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/replies_to.hpp>
#include <caf/typed_actor.hpp>
#include <functional>
#include <vector>

#include "messages/collector.hpp"
#include "messages/values.hpp"

// Every actor's interface, and then every message. All messages go one way: CAF tells a requester
// nothing when a promise is lost, so actors monitor one another instead.
//
//   caller -> supervisor -+-> adapter ----------------------------------------------+-> request
//                         +-> session -> prepare -> dispatch -> decode -> finalize -+
//                         +-> link ~~ a line ~~ agent -> a node's own supervisor ---+
//                                 adapters and stages take turns on a device
namespace troupe::messages {

// clang-format off
#define TROUPE_MESSAGES(X)                                                                      \
  X(SlotGranted) X(CutMade) X(SegmentProgress) X(Joined) X(RoomMade) X(Streaming) X(End)        \
  X(SetEndpoint) X(ManageModel) X(Admit) X(CancelById) X(WantSlot) X(ReturnSlot) X(RunSegment)  \
  X(SlotsChanged) X(Reached) X(Retire) X(Measured) X(LoadEnded) X(Unloaded) X(DeviceStuck)      \
  X(DeviceReturned) X(ReportState) X(ReportTimeline) X(ReportRecords) X(Annotate) X(Stop)       \
  X(StartSegment) X(Withdraw) X(Credit) X(UseDevice) X(Preprocessed) X(TurnReport) X(Enqueue)   \
  X(Grant) X(TurnEnded) X(Offer) X(Turn) X(Yield) X(NeedsActor) X(Urge) X(SegmentLost)       \
  X(DeviceBroken) X(Identified) X(Examine) X(NodeJoined) X(NodeHolds) X(NodeStatus)             \
  X(NodeDrains) X(UseModel) X(DropModel) X(Dismiss) X(TakeNodes) X(InputPushed) X(InputHeard) \
  X(EndInput) X(InTheWay)
// clang-format on

#define TROUPE_DECLARE_MESSAGE(name) struct name;
TROUPE_MESSAGES(TROUPE_DECLARE_MESSAGE)
#undef TROUPE_DECLARE_MESSAGE

template <class... Messages>
using ActorOf = caf::typed_actor<caf::reacts_to<Messages>...>;

// CAF tries handlers in order, so the commonest messages come first.
using RequestActor = ActorOf<End, SegmentProgress, SlotGranted, CutMade, Joined, RoomMade,
                             Streaming, SegmentLost, InputPushed, InputHeard, EndInput>;
using SupervisorActor =
    ActorOf<Admit, Retire, SlotsChanged, Reached, WantSlot, RunSegment, ReturnSlot, NeedsActor,
            CancelById, SetEndpoint, ManageModel, Measured, LoadEnded, Unloaded, DeviceStuck,
            DeviceReturned, DeviceBroken, ReportState, ReportTimeline, ReportRecords, Annotate,
            Stop, Identified, Examine, NodeJoined, NodeHolds, NodeStatus, NodeDrains, TakeNodes>;
using DeviceActor = ActorOf<Offer, Turn, TurnEnded, Yield, Urge, ReportState, ReportTimeline>;

/// What the supervisor sees of an adapter or a session.
using WorkerActor = ActorOf<StartSegment, Withdraw, Credit, UseDevice, ReportState>;
/// What a device sees of an adapter or a stage.
using BidderActor = ActorOf<Grant, TurnEnded>;

/// What the supervisor sees of a node: its link, which is one worker for all models and ways.
using NodeActor = WorkerActor::extend<caf::reacts_to<UseModel>, caf::reacts_to<DropModel>,
                                      caf::reacts_to<Dismiss>>;

using AdapterActor = WorkerActor::extend<caf::reacts_to<Grant>, caf::reacts_to<TurnEnded>>;
using SessionActor = WorkerActor::extend<caf::reacts_to<Preprocessed>, caf::reacts_to<TurnReport>>;
using StageActor = ActorOf<Enqueue, Withdraw, UseDevice, ReportState, Grant, TurnEnded, InTheWay>;

// To a request.

/// For one segment. The slot is its own until `RunSegment`, `ReturnSlot` or `Retire`.
struct SlotGranted {
  Claim claim;
  int most_segments = 1;  ///< Cut and not yet joined, from now on.
};

/// The segment's worker has gone with its device or node, and will say no more. The request asks
/// for a slot to run it again, or ends with `error`.
struct SegmentLost {
  int index = 0;
  std::optional<Error> error;  ///< None for a node's, whose tries the supervisor counts.
};

/// From an executor.
struct CutMade {
  Segmenter::Cut cut;
  std::optional<Duration> playing_time;
  std::optional<Error> error;
  Duration took{};
};

/// From a session, which wants `Credit` for the outputs of a segment that goes on.
struct SegmentProgress {
  int index = 0;
  std::vector<Payload> outputs;
  WorkerActor worker;
  std::optional<Ending> ending;  ///< The segment's own.
  Duration device_time{};        ///< With the ending.
};

/// From an executor: data for the caller.
struct Joined {
  std::vector<Payload> data;
  bool last = false;
  std::optional<Error> error;
  std::optional<Duration> playing_time;
  Duration took{};
};

/// From a live segmenter's input.
struct InputPushed {};

/// From an executor.
struct InputHeard {
  LiveSegmenter::Heard heard;
  std::optional<Error> error;
};

/// For a live request, when the runtime stops.
struct EndInput {};

// These three come from its channel.

/// The reader has caught up.
struct RoomMade {};
/// A streamed reply has its first data.
struct Streaming {};
/// The channel knows the ending.
struct End {};

// To the supervisor.

/// Any earlier endpoint of that kind takes no more requests.
struct SetEndpoint {
  std::shared_ptr<const Endpoint> endpoint;
};

/// For the reports; endpoints say where their own work may go.
struct TakeNodes {
  bool local_work = true;
};

struct ManageModel {
  enum class Action { load, reload, unload, unpin };

  Action action = Action::load;
  std::shared_ptr<const Endpoint> endpoint;
  std::string name;
  std::shared_ptr<Awaited> done;
  Edition edition;
};

/// From a node's agent: what can this runtime do with the model now? Left as it is, nothing.
struct Examine {
  std::shared_ptr<const Endpoint> endpoint;
  std::string name;
  Edition edition;
  std::shared_ptr<Collector<Holding>> report;
};

struct Admit {
  std::shared_ptr<Submission> submission;
};

/// From the channel of a request that is to end while it waits, and has no actor yet.
struct NeedsActor {
  std::string request_id;
};

struct CancelById {
  std::string request_id;
};

/// For a request's next segment; at most one is unanswered. Admission asks for the first.
struct WantSlot {
  Claim claim;
  bool replaces = false;  ///< The claim that waits. If that has been granted, nothing is wanted.
};

struct ReturnSlot {
  RequestId id = 0;
};

struct RunSegment {
  Claim claim;
  SegmentInput input;
  bool stays = false;  ///< As in `Segmenter::Cut`.
};

/// From a worker.
struct SlotsChanged {
  std::vector<SlotChange> changes;
};

struct Reached {
  std::vector<RequestId> ids;
  Status status = Status::created;
};

/// Sent before the caller sees the ending, so that whatever it asks next finds the record ended.
struct Retire {
  RequestId id = 0;
  Ending ending;
};

/// From an executor, as are the next three.
struct Identified {
  InstanceId id = 0;
  std::string fingerprint;
  std::optional<Error> error;
};

struct Measured {
  LoadId id = 0;
  std::string device;
  std::size_t bytes = 0;
  Outcome outcome;
};

struct LoadEnded {
  LoadId id = 0;
  std::string device;
  std::shared_ptr<const LoadedModel> model;
  Outcome outcome;
};

/// Its memory is free.
struct Unloaded {
  LoadId id = 0;
};

/// A device's last word.
struct DeviceStuck {
  std::string name;
  std::string problem;
};

/// The stuck turn has returned after all.
struct DeviceReturned {
  std::string name;
};

/// A turn has thrown `DeviceLost`. The device grants no more, and that turn's bidder hears nothing.
struct DeviceBroken {
  std::string name;
  std::string reason;
};

/// From a link, as are the next three. The node has left when the link has quit.
struct NodeJoined {
  NodeActor link;
  std::string name;
  std::string address;
};

/// Unless the model is ready, the link has let go of its segments and says no more of them.
struct NodeHolds {
  LoadId id = 0;
  Holding holding;
};

struct NodeStatus {
  std::vector<NodeDeviceState> devices;
  std::size_t memory_bytes = 0;
};

/// Answered with `Dismiss`.
struct NodeDrains {};

/// Passed on to every actor that has something to add.
struct ReportState {
  std::shared_ptr<Collector<State>> report;
};

struct ReportTimeline {
  std::shared_ptr<Collector<Timeline>> report;
};

struct ReportRecords {
  std::vector<std::string> request_ids;
  std::shared_ptr<Collector<std::vector<RequestRecord>>> report;
};

struct Annotate {
  std::string request_id;
  Annotation annotation;
};

/// End whatever is live after `drain`, and quit once every request has retired.
struct Stop {
  Duration drain{};
};

// To a worker. It answers each `StartSegment` with one `SlotChange::left`.

struct StartSegment {
  Claim claim;
  std::shared_ptr<const Submission> submission;
  SegmentInput input;  ///< For the staged way.
  RequestActor request;
  Duration policy_wait{};
  Duration slot_wait{};
  // For a link:
  LoadId replica = 0;
  bool stays = false;
};

/// Drop this request's segments, each as soon as it is in no turn. Stages take this too.
struct Withdraw {
  RequestId id = 0;
};

struct Credit {
  SegmentId segment;
  int outputs = 0;
};

/// The device has restarted. Stages take this too.
struct UseDevice {
  DeviceActor device;
};

// To a link.

/// Answered with `NodeHolds`.
struct UseModel {
  LoadId id = 0;
  std::string kind;
  std::string name;
  std::string fingerprint;
};

struct DropModel {
  LoadId id = 0;
};

/// No more segments follow, so the link quits after its last.
struct Dismiss {};

// To a session.

/// From an executor.
struct Preprocessed {
  MemberProgress result;
  std::size_t cache_bytes = 0;
};

/// From a stage: the members that have left it, and the outputs of those that stay.
struct TurnReport {
  std::vector<MemberProgress> left;
  std::vector<std::pair<SegmentId, std::vector<Payload>>> outputs;
  std::shared_ptr<void> device_hold;  ///< Yields the device when its last copy goes.
};

// To a stage.

struct Enqueue {
  std::vector<Member> members;
  bool more_may_follow = false;  ///< So that it is worth waiting briefly for a fuller batch.
  /// Yields the device once every stage that was sent members has made its offer.
  std::shared_ptr<void> device_hold;
};

/// Whether another caller waits for a seat that the members have. They then go ahead of the rest of
/// their own callers' work, which could otherwise keep them, and so that caller, waiting.
struct InTheWay {
  bool of_a_caller = false;
};

// To a bidder.

/// The device is the bidder's. Answered with `Turn`, or with `Yield` if its work has gone.
struct Grant {
  std::vector<CallerId> callers;  ///< Only their work may be in the turn, in this order.
};

/// From the device's thread to the device, and on to the bidder.
struct TurnEnded {
  Outcome outcome;
  Duration took{};
  int members = 0;
};

// To a device.

/// Replaces the bidder's standing offer; with no bids, it has no work.
struct Offer {
  BidderActor bidder;
  std::vector<Bid> bids;  ///< One for each caller.
};

/// The highest priority among a caller's requests to a model, while they differ. Its bids there are
/// raised to that, since an urgent request may be waiting for the slots that the others hold.
struct Urge {
  LoadId model = 0;
  CallerId caller = 0;
  std::optional<int> priority;
};

struct Turn {
  Activity activity = Activity::run;
  std::string model_name;
  std::function<int()> run;  ///< Returns how many members it served.
  /// Of a stage. If the turn is stuck they fail, since they might stop the next device too.
  std::shared_ptr<const std::vector<Member>> members;
};

/// Frees the device. If a turn has a report, this waits until the members have been passed on, so
/// that they compete for the very next turn.
struct Yield {
  BidderActor bidder;
  std::vector<std::pair<CallerId, Duration>> used;  ///< Each caller's part of the turn.
};

}  // namespace troupe::messages

// These never leave the process, so they need no serialisation.
#define TROUPE_LOCAL_MESSAGE(name) CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::messages::name)
TROUPE_MESSAGES(TROUPE_LOCAL_MESSAGE)
#undef TROUPE_LOCAL_MESSAGE
#undef TROUPE_MESSAGES
