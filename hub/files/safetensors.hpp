#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "hub/files/model_file.hpp"

namespace troupe::hub {

inline constexpr const char* weights_file_name = "model.safetensors";
inline constexpr const char* shard_index_file_name = "model.safetensors.index.json";

/// The largest Whisper, in float32, is published as two shards. Each one costs a descriptor.
inline constexpr std::size_t max_shards = 128;

enum class ElementType { float32, float16, bfloat16, other };

struct StoredTensor {
  ElementType type = ElementType::other;
  std::string type_name;
  std::vector<std::int64_t> shape;
  std::uint64_t elements = 0;
  std::uint64_t offset = 0;  ///< From the start of the file.
  std::uint64_t bytes = 0;
};

/// The tensors of a safetensors file, checked to lie apart from one another and inside it.
std::map<std::string, StoredTensor> read_safetensors_header(const ModelFile& file);

/// The names of the tensors in each shard. A shard's name is checked to be a plain file name.
std::map<std::string, std::vector<std::string>> read_shard_index(const std::filesystem::path& path);

}  // namespace troupe::hub
