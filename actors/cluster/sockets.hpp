#pragma once

#include <sys/socket.h>

#include <chrono>
#include <string>
#include <vector>

#include "base/descriptor.hpp"

namespace troupe::actors {

struct Address {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  sockaddr* raw() { return reinterpret_cast<sockaddr*>(&storage); }
  const sockaddr* raw() const { return reinterpret_cast<const sockaddr*>(&storage); }
  bool is_loopback() const;
  /// Such as "10.0.0.2:7000" or "[::1]:7000".
  std::string text() const;
};

struct HostAndPort {
  std::string host;
  int port = 0;
};

// These throw an `Error` that names the cause. Their sockets do not block.

HostAndPort split_address(const std::string& text);
/// At least one. A name of both kinds gives IPv4 first.
std::vector<Address> resolve(const HostAndPort& name);
/// Sets the address's port if that is 0.
Descriptor listen_on(Address& address);
Descriptor connect_to(const Address& address, std::chrono::milliseconds limit);

/// What `errno` says.
std::string last_system_error();

}  // namespace troupe::actors
