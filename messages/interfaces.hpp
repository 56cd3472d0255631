#pragma once

#include "messages/collector.hpp"
#include "messages/models.hpp"
#include "troupe/actors.hpp"

// Every actor's interface, and then every message. All messages go one way: CAF tells a requester
// nothing when a promise is lost, so actors monitor one another instead.
//
//          model manager
//                 |
//   caller -> supervisor -+-> adapter ----------------------------------------------+-> request
//                         +-> session -> prepare -> dispatch -> decode -> finalize -+
//                         +-> link ~~ transport ~~ agent -> the node's supervisor --+
//                         +-> workflow -> child requests, to the supervisor ------+
//                                 adapters and stages take turns on a device
//
// The reply itself reaches the caller through the request's `Channel`.
namespace troupe::messages {

// clang-format off
#define TROUPE_MESSAGES(X)                                                                        \
  X(SlotGranted) X(SegmentLost) X(CutMade) X(SegmentProgress) X(Joined) X(InputPushed)            \
  X(InputHeard) X(EndInput) X(RoomMade) X(Streaming) X(End) X(SetEndpoint) X(TakeNodes)           \
  X(ManageModel) X(Examine) X(Admit) X(NeedsActor) X(CancelById) X(WantSlot) X(ReturnSlot)        \
  X(RunSegment) X(SlotsChanged) X(Reached) X(Retire) X(Identified) X(Measured) X(LoadEnded)       \
  X(Unloaded) X(DeviceStuck) X(DeviceReturned) X(DeviceBroken) X(NodeJoined) X(NodeHolds)         \
  X(NodeStatus) X(NodeDrains) X(ReportState) X(ReportTimeline) X(ReportRecords) X(Annotate)       \
  X(Stop) X(StartSegment) X(Withdraw) X(Credit) X(UseDevice) X(Preprocessed) X(TurnReport)        \
  X(Enqueue) X(InTheWay) X(Grant) X(TurnEnded) X(Offer) X(InheritPriority) X(StartTurn) X(Yield)  \
  X(UseModel) X(DropModel) X(Dismiss) X(Frame) X(Readable) X(ModelNews) X(StateReady)             \
  X(LeaveWithin) X(AddPeer) X(Ask) X(Answered) X(ModelsChanged) X(OpenModel) X(ModelUsage)       \
  X(DeviceTrouble) X(StepMade)
// clang-format on

#define TROUPE_DECLARE_MESSAGE(name) struct name;
TROUPE_MESSAGES(TROUPE_DECLARE_MESSAGE)
#undef TROUPE_DECLARE_MESSAGE

template <class... Messages>
using ActorOf = caf::typed_actor<caf::reacts_to<Messages>...>;

// CAF tries handlers in order, so the commonest messages come first.

/// Keeps one request's deadline, has its input cut and its outputs joined, and delivers its ending.
using RequestActor = ActorOf<End, SegmentProgress, SlotGranted, CutMade, Joined, RoomMade,
                             Streaming, SegmentLost, InputPushed, InputHeard, EndInput>;
/// Admits requests, schedules their segments onto replicas, and restarts whatever dies.
using SupervisorActor =
    ActorOf<Admit, Retire, SlotsChanged, Reached, WantSlot, RunSegment, ReturnSlot, NeedsActor,
            CancelById, SetEndpoint, ManageModel, ModelsChanged, DeviceStuck, DeviceReturned,
            DeviceBroken, ReportState, ReportTimeline, ReportRecords, Annotate, Stop, Examine,
            NodeJoined, NodeHolds, NodeStatus, NodeDrains, TakeNodes>;
/// Decides which models are in memory and on which devices. It loads, evicts and unloads them.
using ModelManagerActor = ActorOf<ModelUsage, OpenModel, ManageModel, Identified, Measured,
                                  LoadEnded, Unloaded, DeviceBroken, DeviceTrouble>;
/// Lends one device to its bidders, a turn at a time.
using DeviceActor =
    ActorOf<Offer, StartTurn, TurnEnded, Yield, InheritPriority, ReportState, ReportTimeline>;

/// What the supervisor sees of an adapter, a session, a workflow or a link.
using WorkerActor = ActorOf<StartSegment, Withdraw, Credit, UseDevice, ReportState>;
/// What a device sees of an adapter or a stage.
using BidderActor = ActorOf<Grant, TurnEnded>;

/// Runs one replica's serial runs, fixed batches and continuous batches.
using AdapterActor = WorkerActor::extend_with<BidderActor>;
/// Gives a staged replica's segments their KV cache, and sends each to the stage that it needs.
using SessionActor = WorkerActor::extend_with<ActorOf<Preprocessed, TurnReport>>;
/// Batches the segments that wait for one stage of a session.
using StageActor = ActorOf<Enqueue, Withdraw, UseDevice, ReportState, Grant, TurnEnded, InTheWay>;
/// Serves one segment of a workflow's request, by submitting child requests and reading them.
using WorkflowActor = WorkerActor::extend_with<ActorOf<StepMade, Readable>>;

/// Stands for a node on its server, as one worker for all models and ways.
using LinkActor = WorkerActor::extend_with<ActorOf<UseModel, DropModel, Dismiss, Frame>>;
/// On a node, submits what the server sends to the node's own supervisor.
using AgentActor = ActorOf<Frame, Readable, ModelNews, StateReady, LeaveWithin>;
/// Carries frames between machines. Its peers are other machines' exchanges, so it is untyped. From
/// a peer it takes `open_atom`, then pieces of frames as `(string, bool is_last)`, and
/// `close_atom`. From its own machine it takes `AddPeer`.
using ExchangeActor = caf::actor;

/// Submits and reads requests for a host's own actors.
using GatewayActor = mail::Supervisor::extend_with<ActorOf<Readable, End>>;
/// Gives questions to a pool of child processes, and replaces those that fail.
using ProcessSupervisorActor = ActorOf<Ask, Answered, End>;

// To a request.

/// The request may cut one segment. It holds the slot until `RunSegment`, `ReturnSlot` or `Retire`.
struct SlotGranted {
  Claim claim;
  int most_segments = 1;  ///< How many it may have cut and not yet joined.
};

/// The segment's worker has gone with its device or node, and will say no more. The request asks
/// for a slot to run it again, or ends with `error`.
struct SegmentLost {
  int index = 0;
  std::optional<Error> error;  ///< None if a node was lost: the supervisor counts those tries.
};

/// From an executor: the segmenter has cut the next segment.
struct CutMade {
  Segmenter::Cut cut;
  std::optional<Duration> playing_time;
  std::optional<Error> error;
  Duration took{};
};

/// From a worker: a segment's outputs. Unless it has ended, answer them with `Credit`.
struct SegmentProgress {
  int index = 0;
  std::vector<Payload> outputs;
  WorkerActor worker;
  std::optional<Ending> ending;  ///< Of the segment, not of the request.
  Duration device_time{};        ///< Set with the ending.
};

/// From an executor: data for the caller.
struct Joined {
  std::vector<Payload> data;
  bool last = false;
  std::optional<Error> error;
  std::optional<Duration> playing_time;
  Duration took{};
};

/// More live input has arrived.
struct InputPushed {};

/// From an executor: the live segmenter has looked at its new input.
struct InputHeard {
  LiveSegmenter::Heard heard;
  std::optional<Error> error;
};

/// The runtime is stopping, so a live request must finish with the input that it has.
struct EndInput {};

/// From the channel, as are the next two. The reader has caught up.
struct RoomMade {};
/// A streamed reply has its first data.
struct Streaming {};
/// The ending is decided, so the actor quits. A gateway and a process supervisor quit on it too.
struct End {};

// To the supervisor.

/// Registers an adapter. Any earlier one of that kind takes no more requests.
struct SetEndpoint {
  std::shared_ptr<const Endpoint> endpoint;
};

/// Nodes may join from now on. It only affects reports: each endpoint says where its work may go.
struct TakeNodes {
  bool local_work = true;
};

/// Passed on to the model manager. `load` pins the model: it then stays when idle, until `unpin`.
struct ManageModel {
  enum class Action { load, reload, unload, unpin };

  Action action = Action::load;
  ModelKey model;
  std::shared_ptr<Awaited> done;
};

/// From a node's agent: what can this runtime do with the model now? No answer means nothing.
struct Examine {
  ModelKey model;
  std::shared_ptr<Collector<Holding>> report;
};

/// A new request, from a caller or a workflow.
struct Admit {
  std::shared_ptr<Submission> submission;
};

/// From the channel of a request that is to end while it waits, and has no actor yet.
struct NeedsActor {
  std::string request_id;
};

/// From `Runtime::cancel`.
struct CancelById {
  std::string request_id;
};

/// Asks for a slot for a request's next segment, one at a time. The first needs no asking.
struct WantSlot {
  Claim claim;
  bool replaces = false;  ///< It only updates the claim that is waiting, if one still is.
};

/// The cut gave no segment, so the slot is free again.
struct ReturnSlot {
  RequestId id = 0;
};

/// Has a segment that was cut for a granted slot sent to a worker.
struct RunSegment {
  Claim claim;
  SegmentInput input;
  bool stays = false;  ///< As in `Segmenter::Cut`.
};

/// From a worker: segments have left it, paused or resumed.
struct SlotsChanged {
  std::vector<SlotChange> changes;
};

/// Moves these requests' records on to a status.
struct Reached {
  std::vector<RequestId> ids;
  Status status = Status::created;
};

/// A request has ended. It is sent before the caller sees that, so its record is never behind.
struct Retire {
  RequestId id = 0;
  Ending ending;
};

/// From the model manager: all instances as they now are, oldest first.
struct ModelsChanged {
  std::vector<ModelInstance> instances;
  std::map<std::string, std::string> lost_devices;  ///< With the reasons.
  std::int64_t generation = 0;
  std::size_t memory_bytes = 0;
  bool is_answer = false;        ///< To the supervisor's `ManageModel` or `OpenModel`.
  std::optional<Error> refusal;  ///< Of an `OpenModel`. With none, the newest instance is for it.
};

/// A turn has lasted beyond `turn_limit`. The device's actor quits after sending this.
struct DeviceStuck {
  std::string name;
  std::string problem;
};

/// The stuck turn has returned after all.
struct DeviceReturned {
  std::string name;
};

/// A turn has thrown `DeviceLost`. The device grants no more, and that turn's bidder hears nothing.
/// Passed on to the model manager; the loss takes effect with its next `ModelsChanged`.
struct DeviceBroken {
  std::string name;
  std::string reason;
};

/// From a link, as are the next three. The node stays joined until the link quits.
struct NodeJoined {
  LinkActor link;
  std::string name;
  std::string address;
};

/// A model's state on the node. Unless it is ready, the link has dropped the model's segments.
struct NodeHolds {
  LoadId id = 0;
  Holding holding;
};

/// The node's figures, for the state report.
struct NodeStatus {
  std::vector<NodeDeviceState> devices;
  std::size_t memory_bytes = 0;
};

/// The node wants to leave once its work is done. Answered with `Dismiss`.
struct NodeDrains {};

/// Passed on to every actor that has something to add.
struct ReportState {
  std::shared_ptr<Collector<State>> report;
};

/// Passed on to the devices, which add their latest turns.
struct ReportTimeline {
  std::shared_ptr<Collector<Timeline>> report;
};

/// Asks for the records of these active or recent requests.
struct ReportRecords {
  std::vector<std::string> request_ids;
  std::shared_ptr<Collector<std::vector<RequestRecord>>> report;
};

/// Adds a host's own facts to a request's record.
struct Annotate {
  std::string request_id;
  Annotation annotation;
};

/// Fails the requests that are left after `drain`. The supervisor quits once all have retired.
struct Stop {
  Duration drain{};
};

// To the model manager.

/// A request has found no instance of its model that takes requests, so one is to be loaded.
struct OpenModel {
  ModelKey model;
};

/// What the supervisor knows of an instance, whenever that changes. It may give the instance more
/// requests before it hears that the instance is closed, so only `is_drained` is final.
struct ModelUsage {
  InstanceId id = 0;
  bool has_requests = false;
  bool is_drained = false;   ///< It is closed and has no requests, so it may be unloaded.
  bool is_replaced = false;  ///< Its adapter is, and no more requests for that one are held back.
  bool is_on_a_node = false;
  std::string refusal;  ///< If no node has it or is loading it, why one of them refused it.

  bool operator==(const ModelUsage&) const = default;
};

/// A device is stuck or has died too often, so it cannot be a spare; with no problem, it can again.
struct DeviceTrouble {
  std::string name;
  std::optional<Error> problem;
  TimePoint until;
};

/// From an executor, as are the next three: the fingerprint of an instance's weights.
struct Identified {
  InstanceId id = 0;
  std::string fingerprint;
  std::optional<Error> error;
};

/// The memory that a replica will need.
struct Measured {
  LoadId id = 0;
  std::string device;
  std::size_t bytes = 0;
  Outcome outcome;
};

/// A replica has loaded, or has failed to.
struct LoadEnded {
  LoadId id = 0;
  std::string device;
  std::shared_ptr<const LoadedModel> model;
  Outcome outcome;
};

/// A replica has been destroyed, so its memory is free.
struct Unloaded {
  LoadId id = 0;
};

// To a worker.

/// Answered in the end with one `SlotChange::left`.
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

/// The segment may give this many more outputs. One that has paused for its reader goes on.
struct Credit {
  SegmentId segment;
  int outputs = 0;
};

/// The device has restarted. Stages take this too.
struct UseDevice {
  DeviceActor device;
};

// To a session.

/// From an executor: a segment's work off the device is done.
struct Preprocessed {
  MemberProgress result;
  std::size_t kv_cache_bytes = 0;
};

/// From a stage: the members that have left it, and the outputs of those that stay.
struct TurnReport {
  std::vector<MemberProgress> left;
  std::vector<std::pair<SegmentId, std::vector<Payload>>> outputs;
  std::shared_ptr<void> device_hold;  ///< Yields the device when its last copy goes.
};

// To a workflow.

/// From an executor: the workflow has said what to do next.
struct StepMade {
  std::shared_ptr<const Submission> parent;  ///< Keeps the adapter for as long as the step lives.
  WorkflowStep step;
  std::vector<std::shared_ptr<Submission>> children;  ///< The step's, as far as they are accepted.
  std::optional<Error> refusal;                       ///< Of the child after those.
  std::optional<Error> error;                         ///< Of the workflow itself.
  Duration took{};
};

// To a stage.

/// Segments that need this stage next.
struct Enqueue {
  std::vector<Member> members;
  bool more_may_follow = false;  ///< So that it is worth waiting briefly for a fuller batch.
  /// Yields the device once every stage that was sent members has made its offer.
  std::shared_ptr<void> device_hold;
};

/// Whether a caller with no seat in the batch is waiting for one. While one is, the stage's members
/// outrank their own callers' other work, which would otherwise delay the freeing of their seats.
struct InTheWay {
  bool of_a_caller = false;
};

// To a bidder.

/// The device is the bidder's. Answered with `StartTurn`, or with `Yield` if its work has gone.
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

/// Raises a caller's bids on a model to the highest priority among its requests there, since an
/// urgent one may be waiting for the slots that the others hold. With no priority, this ends.
struct InheritPriority {
  LoadId model = 0;
  CallerId caller = 0;
  std::optional<int> priority;
};

/// The work for a granted turn. Answered with `TurnEnded`.
struct StartTurn {
  Activity activity = Activity::run;
  std::string model_name;
  std::function<int()> run;  ///< Returns how many members it served.
  /// Set by a stage. If the turn is stuck they fail, since they might stop the next device too.
  std::shared_ptr<const std::vector<Member>> members;
};

/// Frees the device. If a turn has a report, this waits until the members have been passed on, so
/// that they compete for the very next turn.
struct Yield {
  BidderActor bidder;
  std::vector<std::pair<CallerId, Duration>> used;  ///< Each caller's part of the turn.
};

// To a link.

/// Has the node load a model. Answered with `NodeHolds`.
struct UseModel {
  LoadId id = 0;
  std::string kind;
  std::string name;
  std::string fingerprint;
};

/// The node may unload that model.
struct DropModel {
  LoadId id = 0;
};

/// No more segments follow, so the link quits after its last.
struct Dismiss {};

/// From the transport, to an agent too: one encoded message of the protocol between machines.
struct Frame {
  std::optional<std::string> bytes;  ///< None once the transport has ended.
};

// To an agent.

/// The request that the receiver knows by this number has a chunk to read. A gateway takes it too,
/// and a workflow once its child has ended.
struct Readable {
  std::uint64_t number = 0;
};

/// A `ManageModel` or an `Examine` for this model has been answered.
struct ModelNews {
  LoadId model = 0;
};

/// A `ReportState` has been answered.
struct StateReady {};

/// Leave the server once the work is done, or after `drain`.
struct LeaveWithin {
  Duration drain{};
};

/// To an exchange: where to pass what this peer sends.
struct AddPeer {
  ExchangeActor peer;
  std::function<void(std::string piece, bool is_last)> on_piece;
  std::function<void()> on_end;
};

// To a process supervisor.

/// A question for any of its processes.
struct Ask {
  std::string question;
  std::shared_ptr<std::promise<Answer>> answer;
  bool is_retry = false;
};

/// From the thread that waited for a process.
struct Answered {
  std::size_t child = 0;
  Answer answer;
  std::optional<Error> error;  ///< The process could not be started.
};

}  // namespace troupe::messages

// These never leave the process, so they need no serialisation.
#define TROUPE_LOCAL_MESSAGE(name) CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::messages::name)
TROUPE_MESSAGES(TROUPE_LOCAL_MESSAGE)
#undef TROUPE_LOCAL_MESSAGE
#undef TROUPE_MESSAGES
