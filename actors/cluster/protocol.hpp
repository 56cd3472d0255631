#pragma once

#include "actors/cluster/transport.hpp"
#include "messages/values.hpp"
#include "troupe/bytes.hpp"

namespace troupe {
TROUPE_FIELDS(NodeDeviceState, name, problem, busy_seconds)
TROUPE_FIELDS(Profile, policy_wait, admission_wait, prepare_wait, dispatch_wait, queue_wait,
              finalize_wait, prepare, prefill, decode, synth, run, pack, device_share, worker_total,
              worker_residual, worker_other, request_total, steps, prepare_batch, dispatch_depth,
              figures)

namespace messages {
TROUPE_FIELDS(Holding, phase, problem, devices, batch_limit, room)
}
}  // namespace troupe

// What a transport carries, each as one frame of `to_bytes`. A node starts with `Hello` and the
// server with `Welcome`; then come `ToServer` and `ToNode`.
namespace troupe::actors::protocol {

/// Raise it with any change below `Welcome`, or in what a built-in adapter's codec writes.
inline constexpr std::uint32_t version = 2;

/// Of an encoded input or output.
inline constexpr std::size_t largest_payload = std::size_t{256} << 20;
inline constexpr std::size_t longest_name = 256;

// These two never change, so that any two versions can tell each other that they differ.

struct Hello {
  std::uint32_t version = 0;
  std::string name;
};
TROUPE_FIELDS(Hello, version, name)

struct Welcome {
  std::string refusal;  ///< Empty if the node has joined.
  bool is_final = false;
};
TROUPE_FIELDS(Welcome, refusal, is_final)

/// Numbers the segments that are sent over one transport, in rising order.
using TaskId = std::uint64_t;

/// Answered with `Holds`, and again whenever that changes, until the model is not ready.
struct Use {
  messages::LoadId model = 0;
  std::string kind;
  std::string name;
  std::string fingerprint;
};
TROUPE_FIELDS(Use, model, kind, name, fingerprint)

struct Drop {
  messages::LoadId model = 0;
};
TROUPE_FIELDS(Drop, model)

/// Answered with `Outputs` up to one with an ending, or until its model is not ready.
struct Run {
  TaskId task = 0;
  messages::LoadId model = 0;
  Way way = Way::serial;
  std::string key;
  std::string input;
  int credit = 0;  ///< Outputs that may come before `More`.
  std::string request_id;
  std::string caller;
  Labels options;
  bool stream = false;
  int priority = 0;
  std::optional<messages::Duration> time_left;  ///< The machines' clocks need not agree.
  messages::Duration served{};
  bool continues = false;
  bool stays = false;
  messages::RequestId request_number = 0;  ///< The same for all segments of a request.
  messages::Pace pace = messages::Pace::none;
  /// The time until its claim is due, if that is not its deadline.
  std::optional<messages::Duration> wanted_in;
};
TROUPE_FIELDS(Run, task, model, way, key, input, credit, request_id, caller, options, stream,
              priority, time_left, served, continues, stays, request_number, pace, wanted_in)

struct More {
  TaskId task = 0;
  int credit = 0;
};
TROUPE_FIELDS(More, task, credit)

struct Cancel {
  TaskId task = 0;
};
TROUPE_FIELDS(Cancel, task)

/// A request whose segments stay has ended, so the node lets go of its latest output.
struct Release {
  messages::RequestId request_number = 0;
};
TROUPE_FIELDS(Release, request_number)

using ToNode = std::variant<Run, More, Cancel, Use, Drop, Release>;

struct TaskEnding {
  std::optional<ErrorCode> code;
  std::string error;
  std::string finish_reason;
  Profile profile;
};
TROUPE_FIELDS(TaskEnding, code, error, finish_reason, profile)

struct Outputs {
  TaskId task = 0;
  std::vector<std::string> outputs;
  std::optional<TaskEnding> ending;
};
TROUPE_FIELDS(Outputs, task, outputs, ending)

struct Holds {
  messages::LoadId model = 0;
  messages::Holding holding;
};
TROUPE_FIELDS(Holds, model, holding)

struct Status {
  std::vector<NodeDeviceState> devices;
  std::uint64_t memory_bytes = 0;
};
TROUPE_FIELDS(Status, devices, memory_bytes)

/// The server sends no more work, and closes the transport when it has the last answer.
struct Drain {};

using ToServer = std::variant<Outputs, Holds, Status, Drain>;

inline void require_portable(std::size_t bytes, const char* what) {
  if (bytes <= largest_payload) return;
  throw Error(ErrorCode::invalid_input, std::string(what) + " has " + std::to_string(bytes) +
                                            " bytes, and at most 256 MiB pass between machines");
}

}  // namespace troupe::actors::protocol
