#include "base/digest/digest.hpp"

#include <openssl/evp.h>

#include <array>

#include "troupe/error.hpp"

namespace troupe {
namespace {

void check(int openssl_result) {
  if (openssl_result != 1) throw Error(ErrorCode::internal, "OpenSSL could not compute a hash");
}

auto new_context() {
  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (!context) throw std::bad_alloc();
  return context;
}

}  // namespace

Digest::Digest(Kind kind) : context_(new_context()) {
  check(EVP_DigestInit_ex(context_.get(), kind == Kind::sha1 ? EVP_sha1() : EVP_sha256(), nullptr));
}

Digest& Digest::add(std::span<const std::byte> bytes) {
  check(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()));
  return *this;
}

std::string Digest::hex() const {
  const auto copy = new_context();
  check(EVP_MD_CTX_copy_ex(copy.get(), context_.get()));
  std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
  unsigned length = 0;
  check(EVP_DigestFinal_ex(copy.get(), bytes.data(), &length));

  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : std::span(bytes).first(length))
    text += {digits[byte >> 4], digits[byte & 15]};
  return text;
}

}  // namespace troupe
