#include "hub/files/weight_files.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "hub/files/weight_checks.hpp"

namespace troupe::hub {
namespace {

/// Small enough that a block is converted and checked while it is still in the core's cache.
constexpr std::size_t block_elements = 16384;

// The two loops below have no branch and no early exit, so that they are vectorised.

void widen_bfloat16(const std::uint16_t* stored, std::span<float> values) {
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = std::bit_cast<float>(std::uint32_t{stored[i]} << 16);
}

void widen_float16(const std::uint16_t* stored, std::span<float> values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::int32_t magnitude = stored[i] & 0x7FFF;
    const std::uint32_t sign = (stored[i] & 0x8000U) << 16;
    const std::uint32_t normal = (magnitude << 13) + ((127 - 15) << 23);
    const auto subnormal = std::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
    // Masks come from sign bits, because GCC turns a comparison here back into a branch.
    const std::uint32_t is_subnormal = (magnitude - 0x0400) >> 31;
    const std::uint32_t not_finite = ((0x7BFF - magnitude) >> 31) & float_exponent;
    values[i] = std::bit_cast<float>(sign | not_finite | (subnormal & is_subnormal) |
                                     (normal & ~is_subnormal));
  }
}

void read_block(const ModelFile& file, const StoredTensor& tensor, std::size_t first_element,
                std::span<float> values) {
  if (tensor.type == ElementType::float32) {
    file.read(tensor.offset + first_element * sizeof(float), std::as_writable_bytes(values));
    return;
  }
  std::array<std::uint16_t, block_elements> stored;
  file.read(tensor.offset + first_element * sizeof(std::uint16_t),
            std::as_writable_bytes(std::span(stored).first(values.size())));
  if (tensor.type == ElementType::float16) {
    widen_float16(stored.data(), values);
  } else {
    widen_bfloat16(stored.data(), values);
  }
}

std::string shape_text(const std::vector<std::int64_t>& shape) {
  std::string text = "[";
  for (const std::int64_t size : shape)
    text.append(text.size() > 1 ? ", " : "").append(std::to_string(size));
  return text + "]";
}

Error no_weights_error(const std::filesystem::path& folder) {
  std::string cause = "no such file";
  if (file_exists(folder / "pytorch_model.bin") ||
      file_exists(folder / "pytorch_model.bin.index.json")) {
    cause += "; pytorch_model.bin is a pickle, which is not read: save the model as safetensors";
  } else if (file_exists(folder / "model.bin")) {
    cause += "; model.bin is a CTranslate2 conversion: use the model that it was made from";
  }
  return file_error(folder / weights_file_name, cause);
}

}  // namespace

WeightFiles::WeightFiles(const std::filesystem::path& folder) {
  if (file_exists(folder / weights_file_name)) {
    add_single_file(ModelFile(folder / weights_file_name));
  } else if (file_exists(folder / shard_index_file_name)) {
    listing_ = folder / shard_index_file_name;
    open_shards();
  } else {
    throw no_weights_error(folder);
  }
}

WeightFiles::WeightFiles(ModelFile file) { add_single_file(std::move(file)); }

void WeightFiles::add_single_file(ModelFile file) {
  listing_ = file.path();
  for (auto& [name, tensor] : read_safetensors_header(files_.emplace_back(std::move(file))))
    entries_[name] = {0, std::move(tensor)};
}

void WeightFiles::open_shards() {
  for (const auto& [shard, names] : read_shard_index(listing_)) {
    const ModelFile& file = files_.emplace_back(listing_.parent_path() / shard);
    const auto tensors = read_safetensors_header(file);
    for (const std::string& name : names) {
      if (!tensors.contains(name))
        throw file_error(file.path(), "no tensor " + name + ", though the index puts it here");
      entries_[name] = {files_.size() - 1, tensors.at(name)};
    }
  }
}

bool WeightFiles::contains(const std::string& name) const { return entries_.contains(name); }

const WeightFiles::Entry& WeightFiles::find_readable(const std::string& name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) throw file_error(listing_, "no tensor " + name);
  const auto& [file, tensor] = found->second;
  if (tensor.type == ElementType::other)
    throw file_error(files_[file].path(), "tensor " + name + " has type " + tensor.type_name +
                                              ", but only F32, F16 and BF16 are read");
  return found->second;
}

void WeightFiles::require(const std::string& name, const std::vector<std::int64_t>& shape) const {
  const auto& [file, tensor] = find_readable(name);
  if (tensor.shape != shape)
    throw file_error(files_[file].path(), "tensor " + name + " has shape " +
                                              shape_text(tensor.shape) + ", but the config needs " +
                                              shape_text(shape));
}

void WeightFiles::read(const std::string& name, std::size_t first_element,
                       std::span<float> values) const {
  const auto& [file, tensor] = find_readable(name);
  if (first_element > tensor.elements || values.size() > tensor.elements - first_element)
    throw file_error(files_[file].path(), "tensor " + name + " has only " +
                                              std::to_string(tensor.elements) + " elements");
  for (std::size_t done = 0; done < values.size(); done += block_elements) {
    const auto block = values.subspan(done, std::min(block_elements, values.size() - done));
    read_block(files_[file], tensor, first_element + done, block);
    const WeightScan scan = scan_weights(block);
    if (!scan.all_finite)
      throw file_error(files_[file].path(), "tensor " + name + " holds a value that is not finite");
    if (scan.has_zero_run) require_written(name);
  }
}

void WeightFiles::require_written(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  if (known_written_.contains(name)) return;
  const Entry& entry = entries_.at(name);
  const ModelFile& file = files_[entry.file];
  const auto read = [&](std::size_t first, std::span<float> values) {
    for (std::size_t done = 0; done < values.size(); done += block_elements) {
      read_block(file, entry.tensor, first + done,
                 values.subspan(done, std::min(block_elements, values.size() - done)));
    }
  };
  if (const auto fault = unwritten_part(name, entry.tensor.shape, read))
    throw file_error(file.path(), *fault);
  known_written_.insert(name);
}

TensorReader WeightFiles::reader(const std::string& name,
                                 const std::vector<std::int64_t>& shape) const {
  require(name, shape);
  return [this, name](std::size_t first, std::span<float> values) { read(name, first, values); };
}

void WeightFiles::refuse_spare_layers(const std::string& prefix, int layers,
                                      const std::string& setting) const {
  const std::string spare = prefix + std::to_string(layers) + ".";
  const auto next = entries_.lower_bound(spare);
  if (next == entries_.end() || !next->first.starts_with(spare)) return;
  throw file_error(
      listing_.parent_path() / "config.json",
      setting + " is " + std::to_string(layers) + ", but the weights have more layers");
}

}  // namespace troupe::hub
