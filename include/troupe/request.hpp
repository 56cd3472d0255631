#pragma once

#include <any>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "troupe/error.hpp"

namespace troupe {

/// A value that only an adapter and its callers understand. The runtime never looks inside.
using Payload = std::any;

struct Request {
  std::string kind;  ///< Picks the adapter.
  std::string model;
  Payload payload;
  int priority = 0;                                 ///< Higher goes first.
  std::optional<std::chrono::nanoseconds> timeout;  ///< Counted from submission.
};

/// How a request ended. Every request gets exactly one, after all of its data.
struct Ending {
  std::optional<Error> error;
  bool cancelled = false;
};

struct Data {
  Payload payload;
};

using Chunk = std::variant<Data, Ending>;

namespace actors {
class Channel;
}

/// The caller's end of one request. It may be used from any thread and may outlive its runtime.
/// A request whose chunks are not read pauses; one whose handle is dropped is cancelled.
class Handle {
 public:
  explicit Handle(std::shared_ptr<actors::Channel> channel);
  Handle(Handle&& other) noexcept = default;
  Handle& operator=(Handle&& other) noexcept;
  ~Handle();

  /// Waits for the next chunk. Once the ending has been read, it is returned again.
  Chunk next();
  /// As `next`, but returns nothing instead of waiting.
  std::optional<Chunk> try_next();
  /// Asks for an early ending. Harmless when repeated or late.
  void cancel();

 private:
  std::shared_ptr<actors::Channel> channel_;
};

}  // namespace troupe
