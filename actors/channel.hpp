#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

#include "troupe/request.hpp"

namespace troupe::actors {

/// Carries one request's chunks to its caller, and the caller's signals back.
class Channel {
 public:
  enum class Signal { chunk_read, cancel };

  explicit Channel(std::function<void()> on_ready) : on_ready_(std::move(on_ready)) {}

  /// `to_request` is dropped at the ending, so that a handle holds no actor beyond it.
  void connect(std::function<void(Signal)> to_request);
  /// Ignores whatever follows the first ending.
  void push(Chunk chunk);

  Chunk pop();
  std::optional<Chunk> try_pop();
  void cancel();

 private:
  Chunk take_ready();

  std::function<void()> on_ready_;
  std::mutex mutex_;
  std::condition_variable ready_;
  std::function<void(Signal)> to_request_;
  std::deque<Data> data_;
  std::optional<Ending> ending_;
};

}  // namespace troupe::actors
