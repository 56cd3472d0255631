#include "actors/cluster/sockets.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>

#include <array>
#include <cstring>
#include <memory>

#include "base/ascii.hpp"
#include "troupe/error.hpp"

namespace troupe::actors {
namespace {

Descriptor open_socket(const Address& address) {
  return Descriptor(
      socket(address.storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

}  // namespace

std::string last_system_error() { return std::generic_category().message(errno); }

bool Address::is_loopback() const {
  const std::string name = text();
  return name.starts_with("127.") || name.starts_with("[::1]") || name.starts_with("[::ffff:127.");
}

std::string Address::text() const {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getnameinfo(raw(), size, host.data(), host.size(), port.data(), port.size(),
              NI_NUMERICHOST | NI_NUMERICSERV);
  const bool is_v6 = storage.ss_family == AF_INET6;
  return std::string(is_v6 ? "[" : "") + host.data() + (is_v6 ? "]:" : ":") + port.data();
}

HostAndPort split_address(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  HostAndPort name{text.substr(0, colon)};
  if (colon != std::string::npos)
    name.port = base::number_in<std::uint16_t>(text.substr(colon + 1)).value_or(0);
  if (name.port == 0 || name.host.empty() || name.host.find('/') != std::string::npos) {
    throw Error(ErrorCode::invalid_input,
                "the server to join must be given as HOST:PORT, not as \"" + text + "\"");
  }
  return name;
}

std::vector<Address> resolve(const HostAndPort& name) {
  std::string host = name.host;
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const int problem = getaddrinfo(host.c_str(), std::to_string(name.port).c_str(), &hints, &first);
  if (problem != 0) {
    throw Error(ErrorCode::invalid_input,
                "cannot find the host \"" + host + "\": " + gai_strerror(problem));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(first, freeaddrinfo);
  std::vector<Address> addresses;
  std::ptrdiff_t ipv4_count = 0;
  for (const addrinfo* found = first; found != nullptr; found = found->ai_next) {
    // Those of IPv4 go first.
    const auto place =
        addresses.begin() + (found->ai_family == AF_INET ? ipv4_count++ : std::ssize(addresses));
    Address& address = *addresses.insert(place, Address{.size = found->ai_addrlen});
    std::memcpy(address.raw(), found->ai_addr, address.size);
  }
  return addresses;
}

Descriptor listen_on(Address& address) {
  Descriptor socket = open_socket(address);
  const int yes = 1;
  if (socket.get() < 0 ||
      setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
      bind(socket.get(), address.raw(), address.size) != 0 ||
      listen(socket.get(), SOMAXCONN) != 0 ||
      getsockname(socket.get(), address.raw(), &address.size) != 0) {
    const std::string cause = last_system_error();
    throw Error(ErrorCode::internal, "cannot listen for nodes on " + address.text() + ": " + cause);
  }
  return socket;
}

Descriptor connect_to(const Address& address, std::chrono::milliseconds limit) {
  Descriptor socket = open_socket(address);
  int problem =
      socket.get() < 0 || connect(socket.get(), address.raw(), address.size) != 0 ? errno : 0;
  if (problem == EINPROGRESS) {
    pollfd waiting{.fd = socket.get(), .events = POLLOUT};
    socklen_t size = sizeof problem;
    problem = ETIMEDOUT;
    if (poll(&waiting, 1, static_cast<int>(limit.count())) == 1)
      getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &problem, &size);
  }
  if (problem != 0) throw Error(ErrorCode::overloaded, std::generic_category().message(problem));
  return socket;
}

}  // namespace troupe::actors
