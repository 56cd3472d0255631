#pragma once

#include <sys/socket.h>

#include <cerrno>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Messages between two processes on one machine, over a stream socket. Each has its size in front.
namespace troupe {

inline constexpr std::uint32_t longest_frame = 1 << 20;

/// Calls `send` or `recv` until it has moved all the bytes. False if the socket ends first.
template <class Call, class Byte>
bool transfer_all(Call call, int socket, Byte* bytes, std::size_t size) {
  while (size > 0) {
    const ssize_t moved = call(socket, bytes, size, MSG_NOSIGNAL);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    bytes += moved;
    size -= moved;
  }
  return true;
}

/// False if the socket has ended, or the message is too long.
inline bool send_frame(int socket, std::string_view message) {
  if (message.size() > longest_frame) return false;
  const auto size = static_cast<std::uint32_t>(message.size());
  std::string frame(reinterpret_cast<const char*>(&size), sizeof size);
  frame += message;
  return transfer_all(send, socket, frame.data(), frame.size());
}

/// None if the socket ends, or announces a message that is too long.
inline std::optional<std::string> receive_frame(int socket) {
  std::uint32_t size = 0;
  if (!transfer_all(recv, socket, reinterpret_cast<char*>(&size), sizeof size) ||
      size > longest_frame)
    return std::nullopt;
  std::string message(size, '\0');
  if (!transfer_all(recv, socket, message.data(), size)) return std::nullopt;
  return message;
}

}  // namespace troupe
