#include <caf/actor_system.hpp>
#include <caf/send.hpp>
#include <caf/typed_event_based_actor.hpp>
#include <map>
#include <set>

#include "actors/environment.hpp"
#include "actors/error_from.hpp"
#include "messages/interfaces.hpp"

namespace troupe {
namespace {

using messages::End;
using messages::GatewayActor;
using messages::Readable;

/// Stands for the supervisor towards a host's actors. It reads their requests' replies and delivers
/// as many chunks as they have given credit for, which keeps their mailboxes bounded.
class Gateway final : public GatewayActor::base {
 public:
  Gateway(caf::actor_config& config, Runtime* runtime, std::shared_ptr<std::promise<void>> gone)
      : GatewayActor::base(config), runtime_(runtime), gone_(std::move(gone)) {}

  const char* name() const override { return "troupe.gateway"; }

  behavior_type make_behavior() override {
    set_down_handler([this](const caf::down_msg& down) {
      callers_.erase(down.source);
      for (auto next = open_.begin(); next != open_.end();) {
        const auto entry = next++;
        if (entry->second.caller == down.source) forget(entry);
      }
    });
    return {[this](mail::Submit& submit) { on(submit); },
            [this](const mail::Credit& credit) {
              with_id(credit.request_id,
                      [&](Open& open) { open.credit += std::max(0, credit.chunks); });
            },
            [this](const mail::Cancel& cancel) { with_id(cancel.request_id, abandon); },
            [this](Readable readable) { deliver(open_.find(readable.number)); },
            [this](End) { quit(); }};
  }

  void on_exit() override {
    while (!open_.empty()) {
      Open& open = open_.begin()->second;
      open.credit = std::numeric_limits<int>::max();
      const auto number = open_.begin()->first;
      deliver(open_.begin());
      if (open_.contains(number)) forget(open_.begin());
    }
    for (const auto& caller : callers_) demonitor(caller);
    runtime_ = nullptr;
    if (gone_) std::exchange(gone_, nullptr)->set_value();
  }

 private:
  struct Open {
    Handle handle;
    mail::Caller caller;
    std::uint64_t tag = 0;
    std::int64_t credit = 0;
    std::optional<Chunk> next;  // Read ahead, since an ending needs no credit.
    bool abandoned = false;
    bool dropped = false;  // Some of its data, since then.
  };
  using Entry = std::map<std::uint64_t, Open>::iterator;

  static void abandon(Open& open) {
    open.handle.cancel();
    open.abandoned = true;
  }

  void on(mail::Submit& submit) {
    if (!submit.caller) return;
    const std::string id = submit.request.id;
    const auto refuse = [&](const std::string& under_id, const Error& error) {
      caf::anon_send(submit.caller, mail::Delivery{under_id, Ending{error}, submit.tag});
    };
    // Under that id, the refusal would pass for the ending of the request that has it.
    if (numbers_.contains(id))
      return refuse({}, Error(ErrorCode::invalid_input, "a live request has this id already"));
    const auto error = actors::error_from([&] {
      const std::uint64_t number = ++last_number_;
      Handle handle = runtime_->submit(std::move(submit.request),
                                       [self = caf::actor_cast<GatewayActor>(this), number] {
                                         caf::anon_send(self, Readable{number});
                                       });
      numbers_[handle.context().request_id] = number;
      open_.emplace(number, Open{std::move(handle), submit.caller, submit.tag, submit.credit});
      if (callers_.insert(submit.caller.address()).second) monitor(submit.caller);
    });
    if (error) refuse(id, *error);
  }

  template <class Change>
  void with_id(const std::string& request_id, Change change) {
    const auto number = numbers_.find(request_id);
    if (number == numbers_.end()) return;
    const auto entry = open_.find(number->second);
    change(entry->second);
    deliver(entry);
  }

  void deliver(Entry entry) {
    if (entry == open_.end()) return;
    Open& open = entry->second;
    const std::string& id = open.handle.context().request_id;
    for (; open.next || (open.next = open.handle.try_next()); open.next.reset()) {
      if (auto* ending = std::get_if<Ending>(&*open.next)) {
        if (open.dropped && !ending->error) ending->cancelled = true;
        caf::anon_send(open.caller, mail::Delivery{id, std::move(*ending), open.tag});
        return forget(entry);
      }
      open.dropped = open.abandoned;
      if (open.dropped) continue;
      if (open.credit <= 0) return;
      --open.credit;
      caf::anon_send(open.caller, mail::Delivery{id, std::move(*open.next), open.tag});
    }
  }

  void forget(Entry entry) {
    numbers_.erase(entry->second.handle.context().request_id);
    open_.erase(entry);
  }

  Runtime* runtime_;
  std::shared_ptr<std::promise<void>> gone_;
  std::map<std::uint64_t, Open> open_;
  std::map<std::string, std::uint64_t> numbers_;
  std::set<caf::actor_addr> callers_;
  std::uint64_t last_number_ = 0;
};

}  // namespace

HostedRuntime::HostedRuntime(caf::actor_system& system, const RuntimeConfig& config)
    : Runtime(actors::Host{&system}, config) {
  auto gone = std::make_shared<std::promise<void>>();
  gone_ = gone->get_future();
  supervisor_ = system.spawn<Gateway>(static_cast<Runtime*>(this), std::move(gone));
}

HostedRuntime::~HostedRuntime() {
  stop();
  caf::anon_send(caf::actor_cast<GatewayActor>(supervisor_),
                 End{});  // Every request has its ending.
  gone_.wait();
}

}  // namespace troupe
