#include "actors/readers.hpp"

#include "actors/error_from.hpp"

namespace troupe::actors {
namespace {

struct CallbackReader : std::enable_shared_from_this<CallbackReader> {
  /// If the runtime stopped without waiting for the callback, that still gets an ending.
  ~CallbackReader() {
    if (signals == 0 || !on_chunk) return;
    error_from([&] { on_chunk(Ending{Error(ErrorCode::stopped, "the runtime was stopped")}); });
  }

  std::shared_ptr<void> use;
  std::function<void(Chunk)> on_chunk;  // Null after the ending.
  std::shared_ptr<Executor> executor;
  std::atomic<int> signals = 0;  // Above 0 while a job is posted, and after the ending.

  // One chunk a job, so that slow callbacks share the threads.
  void post(const std::shared_ptr<Channel>& channel) {
    executor->post({[self = shared_from_this(), channel] {
      if (self->read_one(*channel)) self->post(channel);
    }});
  }

  /// Returns whether there may be more.
  bool read_one(Channel& channel) {
    const int heard = signals;
    auto chunk = channel.try_pop();
    if (!chunk) return signals.fetch_sub(heard) != heard;
    const bool is_data = std::holds_alternative<Data>(*chunk);
    if (error_from([&] { on_chunk(std::move(*chunk)); })) channel.cancel();
    if (!is_data) on_chunk = nullptr;  // What it holds goes here, and not in an actor's handler.
    return is_data;
  }
};

}  // namespace

Channel::OnReady read_to_callback(std::function<void(Chunk)> on_chunk,
                                  std::shared_ptr<Executor> executor, std::shared_ptr<void> use) {
  auto reader = std::make_shared<CallbackReader>();
  reader->use = std::move(use);
  reader->on_chunk = std::move(on_chunk);
  reader->executor = std::move(executor);
  return [reader](Channel& channel) {
    if (reader->signals++ == 0) reader->post(channel.shared_from_this());
  };
}

Reply take_reply(Channel& channel) {
  Reply reply;
  Chunk chunk = channel.pop();
  for (; std::holds_alternative<Data>(chunk); chunk = channel.pop()) {
    reply.data.push_back(std::move(std::get<Data>(chunk).payload));
  }
  reply.ending = std::move(std::get<Ending>(chunk));
  return reply;
}

Channel::OnReady read_to_promise(std::promise<Reply> promise) {
  struct Pending {
    std::promise<Reply> promise;
    std::atomic<bool> kept = false;
  };
  auto pending = std::make_shared<Pending>();
  pending->promise = std::move(promise);
  return [pending](Channel& channel) {
    if (!channel.is_closed() || pending->kept.exchange(true)) return;
    pending->promise.set_value(take_reply(channel));
  };
}

}  // namespace troupe::actors
