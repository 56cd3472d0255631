#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hub/files/model_file.hpp"

namespace troupe::hub {

/// A file in memory, which other processes that map it share. Empty for none.
struct Mapping {
  std::shared_ptr<void> memory;
  std::size_t size = 0;

  std::string_view bytes() const { return {static_cast<const char*>(memory.get()), size}; }
};

/// A folder of files that can be made again from a model, so no failure to read or write one is an
/// error. Several processes may use it at once.
class AssetCache {
 public:
  /// Beyond this, the files that were used longest ago are removed.
  static constexpr std::uintmax_t usual_limit = std::uintmax_t{16} << 30;

  explicit AssetCache(std::filesystem::path folder, std::uintmax_t limit_bytes = usual_limit)
      : folder_(std::move(folder)), limit_bytes_(limit_bytes) {}

  Mapping map(const std::string& name) const;
  /// The file appears whole or not at all. It is not written if it would take over half of the
  /// disk's free space.
  void write(const std::string& name, std::span<const std::string_view> parts) const;

  /// A hash of all of a file's bytes, in hex. It is worked out once for each `stamp_of` the file.
  std::string content_hash(const ModelFile& file) const;

  /// All of its files, drafts among them.
  std::vector<std::filesystem::path> files() const;

 private:
  void make_room(std::uintmax_t bytes) const;

  std::filesystem::path folder_;
  std::uintmax_t limit_bytes_;
};

/// How the name of an asset starts that is made from this file. It is a hash of the file's size and
/// of samples of its bytes, so a model's assets can be found without reading all of the model.
std::string asset_prefix(const ModelFile& file);

/// Which file it is, and when it last changed. Unlike its date, no program can set that back.
std::string stamp_of(const ModelFile& file);

/// A hash that finds accidents, at about the speed of memory.
std::uint64_t quick_hash(std::span<const std::byte> bytes, std::uint64_t seed = 0);
std::string quick_hash_in_hex(std::string_view text);

}  // namespace troupe::hub
