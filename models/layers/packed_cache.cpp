#include "models/layers/packed_cache.hpp"

#include <array>
#include <cstring>

namespace troupe::layers {
namespace {

// A file is this signature, a record for each matrix, and then the matrices. Each of them starts
// on a cache line.
constexpr std::string_view packed_signature = "TRPACK01";
constexpr std::array<char, 64> line_of_zeros{};
/// A variant that no filter has, since their counts of taps are odd.
constexpr int exact_matrix = 2;
/// Added to a filter's taps, of which none has so many.
constexpr int for_long_runs = 1 << 20;

struct PackedRecord {
  std::uint64_t offset;
  std::uint64_t bytes;
  std::uint64_t checksum;  ///< Of the bytes, from a seed that says which matrix they stand for.
};

std::string_view padding_after(std::size_t bytes) {
  return {line_of_zeros.data(), (0 - bytes) % line_of_zeros.size()};
}

std::uint64_t checksum_of(const void* memory, std::size_t bytes, std::uint64_t seed) {
  return hub::quick_hash({static_cast<const std::byte*>(memory), bytes}, seed);
}

/// A hash of a matrix's size, its bias and three of its rows. It tells when a changed config, or
/// another release, makes another matrix from the same files. `variant` is for
/// whatever else its bytes depend on.
std::uint64_t seed_for(const compute::WeightSource& source, int variant) {
  const std::array size{source.outputs, source.inputs, variant};
  std::uint64_t seed = hub::quick_hash(std::as_bytes(std::span(size)));
  std::vector<float> row(source.inputs);
  for (const int output : {0, source.outputs / 3, source.outputs - 1}) {
    source.read(output, row);
    seed = hub::quick_hash(std::as_bytes(std::span(row)), seed);
  }
  return hub::quick_hash(std::as_bytes(std::span(source.bias)), seed);
}

}  // namespace

PackedCache::PackedCache(compute::Backend& backend, std::span<const hub::ModelFile> sources,
                         hub::AssetCache assets)
    : backend_(backend), sources_(sources), assets_(std::move(assets)), stamps_at_start_(stamps()) {
  std::uint64_t source_bytes = 0;
  for (const hub::ModelFile& file : sources) source_bytes += file.size();
  std::string key = backend.packed_layout();
  if (key.empty() || source_bytes < least_source_bytes) return;
  for (const hub::ModelFile& file : sources) key.append(" ").append(assets_.content_hash(file));
  name_ = hub::asset_prefix(sources.front()) +
          hub::quick_hash_in_hex(key.append(packed_signature)) + ".packed";
  stored_ = assets_.map(name_);
}

compute::Weights PackedCache::load(const compute::WeightSource& source) {
  const Block block = find_or_pack(source, source.is_exact ? exact_matrix : 0, [&] {
    const compute::Weights weights = backend_.load(source);
    return Block{weights.memory, weights.bytes};
  });
  return {block.memory, source.outputs, source.inputs, block.bytes, source.is_exact};
}

compute::Filter PackedCache::load_filter(const compute::WeightSource& source, int taps) {
  const Block block = find_or_pack(source, taps + (source.has_long_runs ? for_long_runs : 0), [&] {
    const compute::Filter filter = backend_.load_filter(source, taps);
    return Block{filter.memory, filter.bytes};
  });
  return {block.memory, source.outputs, source.inputs / taps,
          taps,         block.bytes,    source.has_long_runs};
}

compute::Tensor PackedCache::derive(const compute::WeightSource& source, int columns,
                                    const std::function<compute::Tensor()>& make) {
  const Block block = find_or_pack(source, -columns, [&] {
    const compute::Tensor tensor = make();
    return Block{tensor.memory, tensor.bytes};
  });
  return {block.memory, source.outputs, columns, block.bytes};
}

PackedCache::Block PackedCache::find_or_pack(const compute::WeightSource& source, int variant,
                                             const std::function<Block()>& pack) {
  if (name_.empty()) return pack();
  const std::uint64_t seed = seed_for(source, variant);
  Block block = stored_block(blocks_.size(), seed);
  if (!block.memory) {
    block = pack();
    has_packed_ = true;
  }
  block.seed = seed;
  return blocks_.emplace_back(block);
}

PackedCache::Block PackedCache::stored_block(std::size_t index, std::uint64_t seed) const {
  const std::size_t place = packed_signature.size() + index * sizeof(PackedRecord);
  if (!stored_.bytes().starts_with(packed_signature) || place + sizeof(PackedRecord) > stored_.size)
    return {};
  auto* const start = static_cast<std::byte*>(stored_.memory.get());
  PackedRecord record{};
  std::memcpy(&record, start + place, sizeof record);
  if (record.offset > stored_.size || record.bytes > stored_.size - record.offset ||
      checksum_of(start + record.offset, record.bytes, seed) != record.checksum) {
    return {};
  }
  return {{stored_.memory, start + record.offset}, record.bytes};
}

void PackedCache::save() const {
  // If a source changed meanwhile, the matrices are not those of the hash in the file's name.
  if (!has_packed_ || stamps() != stamps_at_start_) return;
  std::vector<PackedRecord> records(blocks_.size());
  std::vector<std::string_view> parts{
      packed_signature,
      {reinterpret_cast<const char*>(records.data()), std::span(records).size_bytes()}};
  std::size_t offset = parts[0].size() + parts[1].size();
  for (auto record = records.begin(); const auto& [memory, bytes, seed] : blocks_) {
    offset += parts.emplace_back(padding_after(offset)).size();
    *record++ = {offset, bytes, checksum_of(memory.get(), bytes, seed)};
    offset += parts.emplace_back(static_cast<const char*>(memory.get()), bytes).size();
  }
  assets_.write(name_, parts);
}

std::string PackedCache::stamps() const {
  std::string all;
  for (const hub::ModelFile& file : sources_) all += hub::stamp_of(file) + "\n";
  return all;
}

}  // namespace troupe::layers
