#pragma once

#include <functional>
#include <optional>
#include <string>

namespace troupe::actors {

/// One end of a connection between a server and a node. Frames arrive whole and in order, until it
/// ends for good. No call blocks, and any thread may make them.
class Transport {
 public:
  static constexpr std::size_t largest_frame = std::size_t{257} << 20;

  /// Gets each frame, and `nullopt` at the end. It must not call the transport.
  using Listener = std::function<void(std::optional<std::string> frame)>;

  virtual ~Transport() = default;

  /// Of the other end.
  virtual std::string address() const = 0;
  /// Call it once. The listener also gets the frames that came earlier.
  virtual void listen(Listener listener) = 0;
  virtual void send(std::string frame) = 0;
  /// The other end gets what was sent, and then the end. The listener is dropped, so it may hold an
  /// actor.
  virtual void close() = 0;
};

}  // namespace troupe::actors
