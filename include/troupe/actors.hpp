#pragma once

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/fwd.hpp>
#include <caf/replies_to.hpp>
#include <caf/typed_actor.hpp>
#include <cstdint>

#include "troupe/runtime.hpp"

// For hosts that have CAF actors of their own. These messages stay within the process, so there
// are no types to register.
namespace troupe {
namespace mail {

/// A caller gets any number of these with `Data`, and then one with the `Ending`.
struct Delivery {
  std::string request_id;  ///< Empty if it was refused because that id is another request's.
  Chunk chunk;
  std::uint64_t tag = 0;
};

using Caller = caf::typed_actor<caf::reacts_to<Delivery>>;

/// A refusal is delivered as an ending. If the caller dies, its requests are cancelled.
struct Submit {
  Request request;
  Caller caller;
  int credit = 16;        ///< How many `Data` may be delivered before a `Credit`.
  std::uint64_t tag = 0;  ///< The caller's own. Each delivery for this submission repeats it.
};

struct Credit {
  std::string request_id;
  int chunks = 1;
};

/// Data that has not been delivered is dropped.
struct Cancel {
  std::string request_id;
};

using Supervisor =
    caf::typed_actor<caf::reacts_to<Submit>, caf::reacts_to<Credit>, caf::reacts_to<Cancel>>;

}  // namespace mail

/// A runtime whose actors live in the host's system. Destroy it before that system. Destroying and
/// `stop` wait for actors, so do neither in a handler.
class HostedRuntime : public Runtime {
 public:
  explicit HostedRuntime(caf::actor_system& system, const RuntimeConfig& config = {});
  ~HostedRuntime();

  const mail::Supervisor& supervisor() const { return supervisor_; }

 private:
  mail::Supervisor supervisor_;
  std::future<void> gone_;
};

}  // namespace troupe

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::mail::Delivery)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::mail::Submit)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::mail::Credit)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::mail::Cancel)
