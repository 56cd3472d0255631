#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>

#include "troupe/request.hpp"

namespace troupe::messages {

/// Carries one request's reply to its reader: the data in order, and then exactly one ending. It is
/// no actor, because its readers and many of its writers are plain threads. Any thread may use it.
///
/// An ending takes two steps. Anybody may `ask_to_end`, and the first to ask decides the ending.
/// The request's actor hears of that, completes the ending, and lets the reader see it by `close`.
class Channel : public std::enable_shared_from_this<Channel> {
 public:
  /// Called outside the lock after each push, and at the close. It must not throw.
  using OnReady = std::function<void(Channel&)>;

  struct Setup {
    RequestContext context;
    bool stream = false;  ///< Whether the first data is signalled.
    int pause_at = 0;     ///< With this many unread chunks, `has_room` is false.
    int fail_at = 0;      ///< With this many, one more push fails the request.
    OnReady on_ready;
    std::shared_ptr<void> place;          ///< Counts towards `max_requests` until the close.
    bool holds_place_until_read = false;  ///< If so, it counts until the ending has been read.
  };

  enum class Signal { streaming, end };
  /// It is dropped at the close, so it may hold an actor.
  struct Listener {
    std::shared_ptr<void> use;  ///< Keeps the runtime from stopping while a signal is under way.
    std::function<void(const Channel&, Signal)> on_signal;
  };

  explicit Channel(Setup setup);

  const RequestContext& context() const { return setup_.context; }

  /// Replaces any earlier listener. If the ending is already decided, it is signalled at once.
  void connect(std::shared_ptr<const Listener> listener);

  /// The data is dropped if the ending has been decided.
  void push(Payload data);
  /// For work that starts over: drops as many of the next pushes as have been delivered so far.
  void rewind();
  /// If there is no room, `on_room` is called once when the reader has caught up. It runs under the
  /// lock, so it must not use the channel. It is dropped at the close.
  bool has_room(std::function<void()> on_room);

  /// Decides the ending and signals that, unless it has been decided already.
  void ask_to_end(Ending ending);
  void fail(const Error& error) { ask_to_end({error}); }
  void cancel() { ask_to_end({.cancelled = true, .finish_reason = "cancelled"}); }
  bool is_ending() const { return is_ending_; }
  /// Returns the decided ending. If there was none, `otherwise` becomes it, with no signal.
  Ending decide(Ending otherwise);
  /// Lets the reader see the ending. Only the first call counts.
  void close(Ending ending);
  bool is_closed();

  /// Waits for the next chunk. After the last data it returns the ending, as often as it is called.
  Chunk pop();
  std::optional<Chunk> try_pop();

  /// Whether any data has been pushed or read since the last call.
  bool take_movement();
  /// Whether a writer has been waiting for room, with nothing read, since the last call.
  bool reader_stood_still();

 private:
  Chunk take_ready();
  void announce(const OnReady* on_ready);

  Setup setup_;
  std::mutex mutex_;
  std::condition_variable ready_;
  std::shared_ptr<const OnReady> on_ready_;
  std::shared_ptr<const Listener> listener_;
  std::function<void()> on_room_;
  std::list<Data> data_;
  std::int64_t pushed_ = 0;
  std::int64_t to_skip_ = 0;
  Ending ending_;
  std::atomic<bool> is_ending_ = false;  // Set under the lock. Models read it in tight loops.
  bool closed_ = false;
  bool data_moved_ = false;
  bool reader_moved_ = false;
};

}  // namespace troupe::messages
