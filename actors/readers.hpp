#pragma once

#include <future>

#include "actors/environment.hpp"

// Ways to read a channel for a caller that does not read it itself.
namespace troupe::actors {

/// Calls `on_chunk` on `executor`, one chunk at a time. `use` is held until the last call ends.
Channel::OnReady read_to_callback(std::function<void(Chunk)> on_chunk,
                                  std::shared_ptr<Executor> executor, std::shared_ptr<void> use);

/// All that a closed channel holds.
Reply take_reply(Channel& channel);

/// Reads everything at the ending.
Channel::OnReady read_to_promise(std::promise<Reply> promise);

}  // namespace troupe::actors
