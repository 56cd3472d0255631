#include "actors/channel.hpp"

#include <utility>

namespace troupe {
namespace actors {

void Channel::connect(std::function<void(Signal)> to_request) {
  const std::scoped_lock lock(mutex_);
  if (!ending_) to_request_ = std::move(to_request);
}

void Channel::push(Chunk chunk) {
  std::unique_lock lock(mutex_);
  if (ending_) return;
  if (auto* data = std::get_if<Data>(&chunk)) {
    data_.push_back(std::move(*data));
  } else {
    ending_ = std::get<Ending>(chunk);
    to_request_ = nullptr;
  }
  lock.unlock();
  ready_.notify_all();
  if (on_ready_) on_ready_();
}

Chunk Channel::pop() {
  std::unique_lock lock(mutex_);
  ready_.wait(lock, [&] { return ending_ || !data_.empty(); });
  return take_ready();
}

std::optional<Chunk> Channel::try_pop() {
  const std::scoped_lock lock(mutex_);
  if (!ending_ && data_.empty()) return std::nullopt;
  return take_ready();
}

Chunk Channel::take_ready() {
  if (data_.empty()) return ending_.value_or(Ending{});
  Data data = std::move(data_.front());
  data_.pop_front();
  if (to_request_) to_request_(Signal::chunk_read);
  return data;
}

void Channel::cancel() {
  const std::scoped_lock lock(mutex_);
  if (to_request_) to_request_(Signal::cancel);
}

}  // namespace actors

Handle::Handle(std::shared_ptr<actors::Channel> channel) : channel_(std::move(channel)) {}

Handle& Handle::operator=(Handle&& other) noexcept {
  const Handle replaced(std::exchange(channel_, std::move(other.channel_)));
  return *this;
}

Handle::~Handle() {
  if (channel_) cancel();
}

Chunk Handle::next() { return channel_->pop(); }
std::optional<Chunk> Handle::try_next() { return channel_->try_pop(); }
void Handle::cancel() { channel_->cancel(); }

}  // namespace troupe
