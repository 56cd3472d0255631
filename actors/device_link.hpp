#pragma once

#include "actors/actor_base.hpp"

namespace troupe::actors {

/// A bidder's side of its device: the standing offer, the turn under way, and which device actor is
/// the current one. The bidder derives from it and uses its handlers. It has a `setup_` that names
/// its owner and its first device, and:
///
///     vector<Bid> bids()                 one for each caller that has work
///     optional<StartTurn> plan_turn(callers)  none if their work has gone
///     void end_turn(TurnEnded&)          it must `charge_caller`, and `yield` or `yield_later`
///     void lose_turn(const Error&)       the turn's job may still be running
template <class Bidder>
class DeviceLink {
 public:
  void start() {
    bidder().watch(bidder().setup_.owner);
    connect(std::exchange(bidder().setup_.device, nullptr));
  }

  /// `device` is null while the device's actor is being restarted.
  void connect(DeviceActor device, const caf::error& reason = {}) {
    if (device == device_) return;
    device_ = std::move(device);
    offered_.clear();
    bidder().watch(device_);
    if (std::exchange(in_turn_, false)) bidder().lose_turn(death_of("device", reason));
    used_.clear();
  }

  void let_go() { device_ = nullptr; }

  void on_down(const caf::down_msg& down) {
    if (bidder().setup_.owner == down.source) return bidder().quit();
    if (device_ == down.source) connect({}, down.reason);
  }

  void on(UseDevice& use) { connect(use.device); }

  void on(const Grant& grant) {
    if (!is_sender()) return;
    std::optional<StartTurn> turn = bidder().plan_turn(grant.callers);
    if (!turn) return yield();
    in_turn_ = true;
    bidder().send(device_, std::move(*turn));
  }

  void on(TurnEnded& ended) {
    if (!is_sender()) return;
    in_turn_ = false;
    bidder().end_turn(ended);
  }

  /// Brings the standing offer up to date, unless a turn is under way.
  void offer() {
    if (in_turn_) return;
    std::vector<Bid> bids = bidder().bids();
    if (!device_ || bids == offered_) return;
    offered_ = bids;
    caf::anon_send(device_, Offer{bidder().handle(), std::move(bids)});
  }

  /// Counts a part of the turn that has ended against a caller's share of the device.
  void charge_caller(CallerId caller, Duration time) {
    if (used_.empty() || used_.back().first != caller) used_.emplace_back(caller, Duration());
    used_.back().second += time;
  }

  /// Frees the device. The offer is sent first, so that it competes for the very next turn.
  void yield() {
    offer();
    bidder().send(device_, Yield{bidder().handle(), std::exchange(used_, {})});
  }

  /// Yields when the last copy of the result goes.
  std::shared_ptr<void> yield_later() {
    offer();
    return {nullptr, [device = device_, yield = Yield{bidder().handle(), std::exchange(used_, {})}](
                         void*) { caf::anon_send(device, yield); }};
  }

 private:
  friend Bidder;
  DeviceLink() = default;
  Bidder& bidder() { return static_cast<Bidder&>(*this); }

  /// Messages from a device actor that has been replaced may still arrive.
  bool is_sender() { return device_ && device_ == bidder().current_sender(); }

  DeviceActor device_;
  std::vector<Bid> offered_;
  std::vector<std::pair<CallerId, Duration>> used_;
  bool in_turn_ = false;
};

}  // namespace troupe::actors
