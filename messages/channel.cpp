#include "messages/channel.hpp"

#include <utility>

namespace troupe::messages {

Channel::Channel(Setup setup) : setup_(std::move(setup)) {
  if (setup_.on_ready) on_ready_ = std::make_shared<OnReady>(std::exchange(setup_.on_ready, {}));
}

void Channel::connect(std::shared_ptr<const Listener> listener) {
  const std::scoped_lock lock(mutex_);
  if (closed_) return;
  listener_ = std::move(listener);
  if (is_ending_) listener_->on_signal(*this, Signal::end);
}

bool Channel::has_room(std::function<void()> on_room) {
  const std::scoped_lock lock(mutex_);
  if (is_ending_ || std::ssize(data_) < setup_.pause_at) return true;
  if (!std::exchange(on_room_, std::move(on_room))) reader_moved_ = true;
  return false;
}

bool Channel::take_movement() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(data_moved_, false);
}

bool Channel::reader_stood_still() {
  const std::scoped_lock lock(mutex_);
  return !std::exchange(reader_moved_, false) && on_room_;
}

void Channel::push(Payload data) {
  std::unique_lock lock(mutex_);
  if (is_ending_) return;
  if (to_skip_ > 0) {
    --to_skip_;
    return;
  }
  if (std::ssize(data_) >= setup_.fail_at) {
    lock.unlock();
    return fail(Error(ErrorCode::overloaded, "the reply is more than max_buffered_chunks (" +
                                                 std::to_string(setup_.fail_at) +
                                                 ") ahead of its reader"));
  }
  data_.push_back({std::move(data)});
  ++pushed_;
  data_moved_ = true;
  if (listener_ && std::exchange(setup_.stream, false))
    listener_->on_signal(*this, Signal::streaming);
  const auto on_ready = on_ready_;
  lock.unlock();
  announce(on_ready.get());
}

void Channel::rewind() {
  const std::scoped_lock lock(mutex_);
  to_skip_ = pushed_;
}

void Channel::ask_to_end(Ending ending) {
  std::unique_lock lock(mutex_);
  if (is_ending_) return;
  ending_ = std::move(ending);
  is_ending_ = true;
  const auto listener = listener_;
  lock.unlock();  // Or the actor would wake up only to wait for the lock.
  if (listener) listener->on_signal(*this, Signal::end);
}

Ending Channel::decide(Ending otherwise) {
  const std::scoped_lock lock(mutex_);
  if (!is_ending_.exchange(true)) ending_ = std::move(otherwise);
  return ending_;
}

void Channel::close(Ending ending) {
  std::unique_lock lock(mutex_);
  if (std::exchange(closed_, true)) return;
  is_ending_ = true;
  ending_ = std::move(ending);
  on_room_ = nullptr;
  listener_ = nullptr;
  if (!setup_.holds_place_until_read) setup_.place = nullptr;
  const auto on_ready = std::exchange(on_ready_, nullptr);
  lock.unlock();
  announce(on_ready.get());
}

bool Channel::is_closed() {
  const std::scoped_lock lock(mutex_);
  return closed_;
}

void Channel::announce(const OnReady* on_ready) {
  ready_.notify_all();
  if (on_ready != nullptr) (*on_ready)(*this);
}

Chunk Channel::pop() {
  std::unique_lock lock(mutex_);
  ready_.wait(lock, [&] { return closed_ || !data_.empty(); });
  return take_ready();
}

std::optional<Chunk> Channel::try_pop() {
  const std::scoped_lock lock(mutex_);
  if (!closed_ && data_.empty()) return std::nullopt;
  return take_ready();
}

Chunk Channel::take_ready() {
  if (data_.empty()) {
    setup_.place = nullptr;
    return ending_;
  }
  data_moved_ = reader_moved_ = true;
  Data data = std::move(data_.front());
  data_.pop_front();
  if (on_room_ && std::ssize(data_) <= setup_.pause_at / 2) std::exchange(on_room_, nullptr)();
  return data;
}

}  // namespace troupe::messages
