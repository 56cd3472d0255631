#pragma once

#include "actors/actor_base.hpp"

namespace troupe::actors {

template <class Message>
concept DeviceMessage = std::same_as<Message, Grant> || std::same_as<Message, TurnEnded> ||
                        std::same_as<Message, UseDevice>;

/// A bidder's side of its device: the standing offer, the turn under way, and which device actor is
/// the current one. The bidder passes on each `DeviceMessage` and death, and has:
///
///     vector<Bid> bids()                 one for each caller that has work
///     optional<StartTurn> plan_turn(callers)  none if their work has gone
///     void end_turn(TurnEnded&)          it must `charge`, and call `yield` or `yield_later`
///     void lose_turn(const Error&)       the turn's job may still be running
template <class Bidder>
class DeviceLink {
 public:
  explicit DeviceLink(Bidder& bidder) : bidder_(bidder) {}

  /// `device` is null while the device's actor is being restarted.
  void connect(DeviceActor device, const caf::error& reason = {}) {
    if (device == device_) return;
    device_ = std::move(device);
    offered_.clear();
    bidder_.watch(device_);
    if (std::exchange(in_turn_, false)) bidder_.lose_turn(death_of("device", reason));
    used_.clear();
  }

  void let_go() { device_ = nullptr; }

  void on_down(const caf::down_msg& down) {
    if (device_ == down.source) connect({}, down.reason);
  }

  void on(UseDevice& use) { connect(use.device); }

  void on(const Grant& grant) {
    if (!is_sender()) return;
    std::optional<StartTurn> turn = bidder_.plan_turn(grant.callers);
    if (!turn) return yield();
    in_turn_ = true;
    bidder_.send(device_, std::move(*turn));
  }

  void on(TurnEnded& ended) {
    if (!is_sender()) return;
    in_turn_ = false;
    bidder_.end_turn(ended);
  }

  /// Brings the standing offer up to date, unless a turn is under way.
  void offer() {
    if (in_turn_) return;
    std::vector<Bid> bids = bidder_.bids();
    if (!device_ || bids == offered_) return;
    offered_ = bids;
    caf::anon_send(device_, Offer{bidder_.handle(), std::move(bids)});
  }

  /// Counts a part of the turn that has ended against a caller's share of the device.
  void charge(CallerId caller, Duration time) {
    if (used_.empty() || used_.back().first != caller) used_.emplace_back(caller, Duration());
    used_.back().second += time;
  }

  /// Frees the device. The offer is sent first, so that it competes for the very next turn.
  void yield() {
    offer();
    bidder_.send(device_, Yield{bidder_.handle(), std::exchange(used_, {})});
  }

  /// Yields when the last copy of the result goes.
  std::shared_ptr<void> yield_later() {
    offer();
    return {nullptr, [device = device_, yield = Yield{bidder_.handle(), std::exchange(used_, {})}](
                         void*) { caf::anon_send(device, yield); }};
  }

 private:
  /// Messages from a device actor that has been replaced may still arrive.
  bool is_sender() const { return device_ && device_ == bidder_.current_sender(); }

  Bidder& bidder_;
  DeviceActor device_;
  std::vector<Bid> offered_;
  std::vector<std::pair<CallerId, Duration>> used_;
  bool in_turn_ = false;
};

}  // namespace troupe::actors
