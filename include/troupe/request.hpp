#pragma once

#include <any>
#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "troupe/error.hpp"
#include "troupe/profile.hpp"

namespace troupe {

/// A value that only an adapter and its callers understand. The runtime never looks inside.
using Payload = std::any;

using Labels = std::map<std::string, std::string>;

struct Request {
  static constexpr int highest_priority = 100;
  /// For `model`, `caller`, `id`, a key, and all of `meta` together.
  static constexpr std::size_t longest_text = 4096;

  std::string kind;  ///< Picks the adapter.
  std::string model;
  Payload payload;
  int priority = 0;                                 ///< From -100 to 100. Higher goes first.
  std::optional<std::chrono::nanoseconds> timeout;  ///< Counted from submission.
  std::string caller;  ///< Callers that wait for one model get equal shares of its time.
  std::string id;      ///< Empty for a random one. That of a live request is refused.
  std::optional<std::string> batch_key;  ///< For fixed batches, in place of the adapter's key.
  bool stream = false;                   ///< Whether the caller uses data before the ending.
  Labels options;                        ///< For the adapter.
  Labels meta;                           ///< For the state report.
};

/// What is known of a request once it is submitted.
struct RequestContext {
  std::string request_id;
  std::string endpoint_kind;
  std::string model_name;
  double queued_at = 0;  ///< Seconds since 1970.
  std::string batch_key;
};

/// How a request ended. Every request gets exactly one, after all of its data.
struct Ending {
  std::optional<Error> error;
  bool cancelled = false;
  std::string finish_reason;  ///< The model's own word for it, if any.
  Profile profile;

  bool succeeded() const { return !error && !cancelled; }
};

struct Data {
  Payload payload;
};

using Chunk = std::variant<Data, Ending>;

/// All of a request's chunks.
struct Reply {
  std::vector<Payload> data;
  Ending ending;
};

namespace messages {
class Channel;
}

/// The caller's end of one request. It may be used from any thread and may outlive its runtime.
/// A request whose chunks are not read pauses; one whose handle is dropped is cancelled.
class Handle {
 public:
  explicit Handle(std::shared_ptr<messages::Channel> channel);
  Handle(Handle&& other) noexcept = default;
  Handle& operator=(Handle&& other) noexcept;
  ~Handle();

  const RequestContext& context() const;
  /// Waits for the next chunk. Once the ending has been read, it is returned again.
  Chunk next();
  /// As `next`, but returns nothing instead of waiting.
  std::optional<Chunk> try_next();
  /// Asks for an early ending. Harmless when repeated or late.
  void cancel();

 private:
  std::shared_ptr<messages::Channel> channel_;
};

}  // namespace troupe
