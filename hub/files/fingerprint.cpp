#include "hub/files/fingerprint.hpp"

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <vector>

#include "base/digest/digest.hpp"
#include "hub/files/json_file.hpp"
#include "hub/files/model_file.hpp"

namespace troupe::hub {
namespace {

constexpr std::uint64_t block_bytes = 1 << 20;

std::string hash_of(const std::filesystem::path& path) {
  Digest hash;
  if (path.extension() == ".json") return hash.add(serialize(read_json_object(path))).hex();
  if (path.extension() == ".txt") {
    std::string text = read_text_file(path);
    std::erase(text, '\r');
    return hash.add(text).hex();
  }
  const ModelFile file(path);
  std::vector<std::byte> block;
  for (std::uint64_t offset = 0; offset < file.size(); offset += block.size()) {
    block.resize(std::min(block_bytes, file.size() - offset));
    file.read(offset, block);
    hash.add(block);
  }
  return hash.hex();
}

}  // namespace

std::string fingerprint_files(const std::function<void()>& open_model) {
  std::string lines;
  for (const std::filesystem::path& path : files_opened_by(open_model))
    lines += hash_of(path) + " " + path.filename().string() + "\n";
  return lines;
}

}  // namespace troupe::hub
