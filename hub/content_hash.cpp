#include "hub/content_hash.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "base/digest/digest.hpp"
#include "hub/files/model_file.hpp"

namespace troupe::hub {
namespace {

constexpr std::string_view hex_digits = "0123456789abcdef";
constexpr std::size_t sha1_digits = 40;
constexpr std::size_t sha256_digits = 64;
constexpr std::uint64_t block_bytes = 1 << 20;

std::string digest(Digest::Kind kind, std::string_view prefix, const ModelFile& file,
                   const std::function<void()>& on_block) {
  Digest hash(kind);
  hash.add(prefix);
  std::vector<std::byte> block;
  for (std::uint64_t offset = 0; offset < file.size(); offset += block.size()) {
    block.resize(std::min(block_bytes, file.size() - offset));
    file.read(offset, block);
    hash.add(block);
    on_block();
  }
  return hash.hex();
}

}  // namespace

bool is_hash(std::string_view text) {
  return (text.size() == sha1_digits || text.size() == sha256_digits) &&
         text.find_first_not_of(hex_digits) == std::string_view::npos;
}

bool has_hash(const std::filesystem::path& file, std::string_view hash,
              const std::function<void()>& on_block) {
  using enum Digest::Kind;
  const ModelFile content(file);
  const std::string git_prefix = "blob " + std::to_string(content.size()) + '\0';
  if (hash.size() == sha1_digits) return digest(sha1, git_prefix, content, on_block) == hash;
  return digest(sha256, "", content, on_block) == hash ||
         digest(sha256, git_prefix, content, on_block) == hash;
}

}  // namespace troupe::hub
