#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace troupe {

/// A running hash.
class Digest {
 public:
  enum class Kind { sha1, sha256 };

  explicit Digest(Kind kind = Kind::sha256);

  Digest& add(std::span<const std::byte> bytes);
  Digest& add(std::string_view bytes) { return add(std::as_bytes(std::span(bytes))); }
  /// Of the bytes so far, in lower case. More may be added afterwards.
  std::string hex() const;

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

}  // namespace troupe
