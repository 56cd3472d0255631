#pragma once

#include <array>

#include "server/allowance.hpp"
#include "server/http/message.hpp"
#include "troupe/server_config.hpp"

namespace troupe::server {

/// Who has sent a request.
struct Caller {
  std::string name;  ///< The runtime shares out its time by this.
  Holder holder = 0;
  bool is_admin = false;
  /// What its own voices are kept under. It depends on the key alone, so it outlasts a restart, and
  /// it is the same for all callers without one.
  std::string owner = "no-key";

  /// Whether it may see and cancel the requests of the caller with that name.
  bool may_see(const std::string& owner) const { return is_admin || owner == name; }
};

/// Decides who may call, and with what rights. If the server has several keys or an admin key, each
/// key is a caller. Otherwise all have the admin's rights, and each address is a caller.
class Access {
 public:
  /// Throws an `Error` for a key, an origin or a host that no request could match.
  explicit Access(const ServerConfig& config);

  /// Throws `HttpError` for a foreign host or origin. Returns the headers that let an allowed page
  /// read the reply.
  Headers admit_page(const RequestHead& head) const;
  /// Throws `HttpError` unless it has a key, or none is needed.
  Caller identify(const RequestHead& head) const;
  /// The caller of a route that needs no key.
  Caller without_key(const std::string& address) const;

  /// How many share the limits. All callers without a key count as one more holder.
  std::size_t holders() const { return keeps_apart_ ? keys_.size() + 1 : 1; }
  /// How many of the holders can ask for transcriptions and speech.
  std::size_t working_holders() const {
    return keeps_apart_ && !works_without_key_ ? keys_.size() : holders();
  }

 private:
  using Digest = std::array<unsigned char, 32>;

  struct Key {
    Digest digest;
    Caller caller;
  };

  static Digest digest_of(std::string_view key);
  void add_keys(const std::vector<std::string>& keys, bool are_admins);
  const Key* find_key(std::string_view key) const;
  void check_host(const RequestHead& head) const;

  std::vector<Key> keys_;
  bool needs_key_;
  bool works_without_key_;
  bool keeps_apart_ = false;
  std::vector<std::string> origins_;
  std::vector<std::string> hosts_;
};

/// The answer to a browser that asks whether a page may send a request.
Reply preflight(const RequestHead& head);

}  // namespace troupe::server
