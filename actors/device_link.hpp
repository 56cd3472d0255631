#pragma once

#include <caf/send.hpp>

#include "messages/interfaces.hpp"

namespace troupe::actors {

/// A bidder's side of its device: the standing offer, and which device actor is the current one.
class DeviceLink {
 public:
  const messages::DeviceActor& device() const { return device_; }
  /// Null while the device is away.
  void connect(messages::DeviceActor device) {
    device_ = std::move(device);
    offered_.reset();
  }

  /// Messages from a device actor that has been replaced may still arrive.
  bool is(const caf::strong_actor_ptr& sender) const { return device_ && device_ == sender; }

  void offer(const messages::BidderActor& bidder, const std::optional<messages::Bid>& bid) {
    if (!device_ || std::exchange(offered_, bid) == bid) return;
    caf::anon_send(device_, messages::Offer{bidder, bid});
  }

 private:
  messages::DeviceActor device_;
  std::optional<messages::Bid> offered_;
};

}  // namespace troupe::actors
