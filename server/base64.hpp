#pragma once

#include <openssl/evp.h>

#include <optional>
#include <string>
#include <string_view>

namespace troupe::server {

inline std::string base64_of(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()),
                              static_cast<int>(bytes.size())));
  return text;
}

/// None if it is not base64.
inline std::optional<std::string> bytes_of_base64(std::string_view text) {
  std::string bytes(text.size() / 4 * 3, '\0');
  if (text.size() % 4 != 0 || EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                              reinterpret_cast<const unsigned char*>(text.data()),
                                              static_cast<int>(text.size())) != std::ssize(bytes))
    return std::nullopt;
  const std::size_t padding =
      text.ends_with("==") ? 2 : static_cast<std::size_t>(text.ends_with('='));
  // OpenSSL takes "=" anywhere for six zero bits.
  if (text.find('=') < text.size() - padding) return std::nullopt;
  bytes.resize(bytes.size() - padding);
  return bytes;
}

}  // namespace troupe::server
