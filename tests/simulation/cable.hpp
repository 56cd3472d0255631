#pragma once

#include <deque>

#include "actors/cluster/transport.hpp"
#include "tests/simulation/world.hpp"

namespace troupe::simulation {

/// The two ends of a transport in a simulated world. Frames keep their order, with random delays.
class Cable : public std::enable_shared_from_this<Cable> {
 public:
  enum Side { server, node };

  Cable(World& world, Duration longest_delay) : world_(world), longest_delay_(longest_delay) {}

  std::shared_ptr<actors::Transport> end_of(Side side) {
    return std::make_shared<End>(shared_from_this(), side);
  }

  /// Nothing arrives before `time`.
  void hold_until(Duration time) { held_until_ = std::max(held_until_, time); }

  /// Both ends hear of it at once, and whatever was on its way is lost.
  void snap() {
    for (Inbox& inbox : inboxes_) {
      inbox.frames.assign(1, std::nullopt);
      deliver(inbox);
    }
  }

 private:
  struct Inbox {
    actors::Transport::Listener listener;
    std::deque<std::optional<std::string>> frames;
    bool has_ended = false;
  };

  class End final : public actors::Transport {
   public:
    End(std::shared_ptr<Cable> cable, Side side)
        : cable_(std::move(cable)),
          own_(cable_->inboxes_.at(side)),
          other_(cable_->inboxes_.at(1 - side)) {}

    std::string address() const override { return "a cable"; }

    void listen(Listener listener) override {
      own_.listener = std::move(listener);
      cable_->plan_delivery(own_);
    }

    void send(std::string frame) override { cable_->post(other_, std::move(frame)); }

    void close() override {
      own_ = {.has_ended = true};
      cable_->post(other_, std::nullopt);
    }

   private:
    std::shared_ptr<Cable> cable_;
    Inbox& own_;
    Inbox& other_;
  };

  void post(Inbox& inbox, std::optional<std::string> frame) {
    inbox.frames.push_back(std::move(frame));
    plan_delivery(inbox);
  }

  void plan_delivery(Inbox& inbox) {
    const Duration delay = 1us * world_.below(1 + static_cast<int>(longest_delay_ / 1us));
    world_.after(std::max(delay, held_until_ - world_.now()), [self = shared_from_this(), &inbox] {
      self->world_.now() < self->held_until_ ? self->plan_delivery(inbox) : deliver(inbox);
    });
  }

  static void deliver(Inbox& inbox) {
    for (; inbox.listener && !inbox.has_ended && !inbox.frames.empty(); inbox.frames.pop_front()) {
      inbox.has_ended = !inbox.frames.front();
      inbox.listener(std::move(inbox.frames.front()));
    }
  }

  World& world_;
  Duration longest_delay_;
  Duration held_until_{};
  std::array<Inbox, 2> inboxes_;
};

}  // namespace troupe::simulation
