#include "hub/files/safetensors.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <string_view>

#include "hub/files/json_file.hpp"

namespace troupe::hub {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors data is read as it lies");

/// Keeps every product and sum of sizes below well clear of overflow.
constexpr std::uint64_t max_tensor_elements = std::uint64_t{1} << 48;

ElementType element_type(std::string_view name) {
  if (name == "F32") return ElementType::float32;
  if (name == "F16") return ElementType::float16;
  if (name == "BF16") return ElementType::bfloat16;
  return ElementType::other;
}

std::optional<std::vector<std::int64_t>> sizes_in(const boost::json::value* list) {
  if (list == nullptr || !list->is_array()) return std::nullopt;
  std::vector<std::int64_t> sizes;
  for (const auto& size : list->get_array()) {
    if (!size.is_int64() || size.get_int64() < 0) return std::nullopt;
    sizes.push_back(size.get_int64());
  }
  return sizes;
}

StoredTensor parse_tensor(const ModelFile& file, std::uint64_t data_start, const std::string& name,
                          const boost::json::value& entry) {
  const auto fault = [&](const std::string& cause) {
    return file_error(file.path(), "tensor " + name + " " + cause);
  };
  if (!entry.is_object()) throw fault("has no description");
  const auto* type = entry.get_object().if_contains("dtype");
  auto shape = sizes_in(entry.get_object().if_contains("shape"));
  const auto range = sizes_in(entry.get_object().if_contains("data_offsets"));
  if (type == nullptr || !type->is_string()) throw fault("has no dtype");
  if (!shape) throw fault("has an invalid shape");
  if (!range || range->size() != 2 || range->front() > range->back())
    throw fault("has invalid offsets");

  StoredTensor tensor{.type = element_type(type->get_string()),
                      .type_name = std::string(type->get_string()),
                      .shape = std::move(*shape),
                      .elements = 1,
                      .offset = data_start + range->front(),
                      .bytes = static_cast<std::uint64_t>(range->back() - range->front())};
  for (const std::uint64_t size : tensor.shape) {
    if (size != 0 && tensor.elements > max_tensor_elements / size) throw fault("is too large");
    tensor.elements *= size;
  }
  const std::uint64_t width = tensor.type == ElementType::float32 ? 4 : 2;
  if (tensor.type != ElementType::other && tensor.bytes != tensor.elements * width)
    throw fault("has " + std::to_string(tensor.bytes) + " bytes, but its shape needs " +
                std::to_string(tensor.elements * width));
  return tensor;
}

void check_layout(const ModelFile& file, const std::map<std::string, StoredTensor>& tensors) {
  std::vector<const std::pair<const std::string, StoredTensor>*> in_file_order;
  for (const auto& entry : tensors)
    if (entry.second.bytes > 0) in_file_order.push_back(&entry);
  std::ranges::sort(in_file_order, {}, [](const auto* entry) { return entry->second.offset; });

  std::uint64_t end = 0;
  for (const auto* entry : in_file_order) {
    const auto& [name, tensor] = *entry;
    if (tensor.offset < end) throw file_error(file.path(), "tensor " + name + " overlaps another");
    end = tensor.offset + tensor.bytes;
  }
  if (end > file.size())
    throw file_error(file.path(), "cut off: it has " + std::to_string(file.size()) + " of " +
                                      std::to_string(end) + " bytes");
}

bool is_plain_file_name(std::string_view name) {
  const auto is_plain = [](char c) { return c > ' ' && c <= '~' && c != '/' && c != '\\'; };
  return !name.empty() && name.front() != '.' && std::ranges::all_of(name, is_plain);
}

}  // namespace

std::map<std::string, StoredTensor> read_safetensors_header(const ModelFile& file) {
  std::uint64_t header_bytes = 0;
  file.read(0, std::as_writable_bytes(std::span(&header_bytes, 1)));
  if (header_bytes > max_text_file_bytes) throw file_error(file.path(), "not a safetensors file");
  const std::uint64_t data_start = sizeof header_bytes + header_bytes;
  if (data_start > file.size()) throw file_error(file.path(), "cut off inside its header");

  std::map<std::string, StoredTensor> tensors;
  for (const auto& entry :
       parse_json_object(file.read_text(sizeof header_bytes, header_bytes), file.path())) {
    const std::string name(entry.key());
    if (name != "__metadata__") tensors[name] = parse_tensor(file, data_start, name, entry.value());
  }
  check_layout(file, tensors);
  return tensors;
}

std::map<std::string, std::vector<std::string>> read_shard_index(
    const std::filesystem::path& path) {
  const auto index = read_json_object(path);
  const auto* weight_map = index.if_contains("weight_map");
  if (weight_map == nullptr || !weight_map->is_object() || weight_map->get_object().empty())
    throw file_error(path, "it has no weight_map");

  std::map<std::string, std::vector<std::string>> shards;
  for (const auto& entry : weight_map->get_object()) {
    const std::string tensor(entry.key());
    const auto* shard = entry.value().if_string();
    if (shard == nullptr || !is_plain_file_name(*shard))
      throw file_error(path, "the shard of tensor " + tensor + " is not a file in this folder");
    shards[std::string(*shard)].push_back(tensor);
  }
  if (shards.size() > max_shards)
    throw file_error(path, "it lists more than " + std::to_string(max_shards) + " shards");
  return shards;
}

}  // namespace troupe::hub
