#pragma once

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/replies_to.hpp>
#include <caf/typed_actor.hpp>
#include <functional>
#include <future>
#include <vector>

#include "messages/values.hpp"
#include "troupe/adapter.hpp"

// Every actor's interface, and then every message. All messages go one way: CAF tells a requester
// nothing when a promise is lost, so actors monitor one another instead.
//
//   caller -> request -> supervisor -> session -> prepare -> dispatch -> decode -> finalize
//                ^                        |          '------- take turns on a device ------'
//                '------- outputs --------'
namespace troupe::messages {

// clang-format off
#define TROUPE_MESSAGES(X)                                                                     \
  X(Admitted) X(SlotGranted) X(CutMade) X(SegmentProgress) X(Joined) X(ChunkRead) X(End)       \
  X(Alarm) X(AddAdapter) X(Preload) X(Admit) X(WantSlot) X(ReleaseSlot) X(RunSegment)          \
  X(Retire) X(ModelLoaded) X(SessionOpened) X(Stop) X(LoadModel) X(LoadEnded) X(OpenSession)   \
  X(StartSegment) X(Withdraw) X(Preprocessed) X(TurnReport) X(Enqueue) X(Grant) X(TurnEnded)   \
  X(Offer) X(Turn) X(Yield)
// clang-format on

#define TROUPE_DECLARE_MESSAGE(name) struct name;
TROUPE_MESSAGES(TROUPE_DECLARE_MESSAGE)
#undef TROUPE_DECLARE_MESSAGE

template <class... Messages>
using ActorOf = caf::typed_actor<caf::reacts_to<Messages>...>;

using RequestActor =
    ActorOf<Admitted, SlotGranted, CutMade, SegmentProgress, Joined, ChunkRead, End, Alarm>;
using SupervisorActor = ActorOf<AddAdapter, Preload, Admit, WantSlot, ReleaseSlot, RunSegment,
                                Retire, ModelLoaded, SessionOpened, Stop>;
using AdapterActor = ActorOf<LoadModel, LoadEnded, OpenSession>;
using SessionActor = ActorOf<StartSegment, Withdraw, Preprocessed, TurnReport>;
using StageActor = ActorOf<Enqueue, Withdraw, Grant, TurnEnded>;
using DeviceActor = ActorOf<Offer, Turn, TurnEnded, Yield>;

// To a request.

struct Admitted {};

/// It may cut one segment. The slot is its own until it sends `ReleaseSlot` or `Retire`.
struct SlotGranted {};

/// From a worker.
struct CutMade {
  Segmenter::Cut cut;
  std::optional<Error> error;
};

struct SegmentProgress {
  int index = 0;
  std::vector<Payload> outputs;
  bool ended = false;
  Duration device_time{};  ///< All that the segment took, once it has ended.
};

/// From a worker: data for the caller.
struct Joined {
  std::vector<Payload> data;
  bool last = false;
  std::optional<Error> error;
};

/// The caller has read a chunk, which makes room for another.
struct ChunkRead {};

/// End now, unless it has ended already.
struct End {
  Ending ending;
};

/// Never answered: a request asks this of itself, so that the timeout marks its deadline.
struct Alarm {};

// To the supervisor.

struct AddAdapter {
  std::string kind;
  std::shared_ptr<Adapter> adapter;
};

struct Preload {
  ModelKey key;
  std::shared_ptr<std::promise<void>> loaded;
};

/// Answered with `Admitted` or `End`.
struct Admit {
  RequestId id = 0;
  ModelKey key;
  RequestActor request;
};

/// A request has at most one of these unanswered.
struct WantSlot {
  Claim claim;
};

struct ReleaseSlot {
  RequestId id = 0;
};

struct RunSegment {
  Claim claim;
  Payload payload;
};

/// The request has ended: its slots are free, and its segments are not wanted.
struct Retire {
  RequestId id = 0;
};

struct ModelLoaded {
  ModelKey key;
  std::string device;
  std::optional<Error> error;
};

struct SessionOpened {
  ModelKey key;
  SessionActor session;
};

/// End every request, and quit once they have all retired.
struct Stop {};

// To an adapter.

/// Answered with `ModelLoaded`.
struct LoadModel {
  std::string name;
};

/// From the loading thread.
struct LoadEnded {
  std::string name;
  std::shared_ptr<StagedModel> model;
  StagedModel::Limits limits;
  std::optional<Error> error;
};

/// Answered with `SessionOpened`.
struct OpenSession {
  std::string name;
  DeviceActor device;
};

// To a session.

struct StartSegment {
  Claim claim;
  Payload payload;
  RequestActor request;
};

/// Drop this request's segments, each as soon as it is in no turn. Stages take this too.
struct Withdraw {
  RequestId id = 0;
};

/// From a worker.
struct Preprocessed {
  MemberProgress result;
  std::size_t cache_bytes = 0;
};

/// From a stage: the members that have left it, and the outputs of those that stay.
struct TurnReport {
  std::vector<MemberProgress> left;
  std::vector<MemberProgress> staying;
  StageActor device_holder;  ///< If set, the session yields the device for it.
};

// To a stage.

struct Enqueue {
  std::vector<Member> members;
};

/// The device is this stage's. Answered with `Turn`, or with `Yield` if its work has gone.
struct Grant {};

/// From the device's thread to the device, and on to the stage.
struct TurnEnded {
  std::vector<Progress> progress;
  std::optional<Error> error;
  Duration took{};
};

// To a device.

/// Replaces the stage's standing offer; with no bid, it has no work.
struct Offer {
  StageActor stage;
  std::optional<Bid> bid;
};

struct Turn {
  std::function<std::vector<Progress>()> run;
};

/// Frees the device. If a turn has a report, the session sends this once it has passed the members
/// on, so that they are in the very next turn of their new stages.
struct Yield {
  StageActor stage;
};

}  // namespace troupe::messages

// These never leave the process, so they need no serialisation.
#define TROUPE_LOCAL_MESSAGE(name) CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::messages::name)
TROUPE_MESSAGES(TROUPE_LOCAL_MESSAGE)
#undef TROUPE_LOCAL_MESSAGE
#undef TROUPE_MESSAGES
