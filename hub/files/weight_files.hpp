#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "hub/files/model_file.hpp"
#include "hub/files/safetensors.hpp"
#include "hub/files/tensor_reader.hpp"

namespace troupe::hub {

/// A model's tensors, in one safetensors file or in shards. Any thread may call any member, and
/// every failure is an `Error` that names the file and the cause.
class WeightFiles {
 public:
  explicit WeightFiles(const std::filesystem::path& folder);
  /// One file, of any name.
  explicit WeightFiles(ModelFile file);

  std::span<const ModelFile> files() const { return files_; }
  bool contains(const std::string& name) const;
  /// Throws unless the tensor is there with this shape, in float32, float16 or bfloat16.
  void require(const std::string& name, const std::vector<std::int64_t>& shape) const;
  /// Fills `values` from the tensor, in row-major order; throws if one is not finite, or was
  /// never written. The file is read and not mapped, so it never counts as resident memory.
  void read(const std::string& name, std::size_t first_element, std::span<float> values) const;
  /// `require`, and then `read` on demand. The files must outlive the reader.
  TensorReader reader(const std::string& name, const std::vector<std::int64_t>& shape) const;
  /// Throws if there are more than the `layers` that config.json's `setting` gives, each named
  /// `prefix` and a number. Missing ones are found as they are read, but spare ones would be
  /// ignored and give nonsense.
  void refuse_spare_layers(const std::string& prefix, int layers, const std::string& setting) const;

 private:
  struct Entry {
    std::size_t file;
    StoredTensor tensor;
  };

  void add_single_file(ModelFile file);
  void open_shards();
  const Entry& find_readable(const std::string& name) const;
  void require_written(const std::string& name) const;

  std::filesystem::path listing_;  ///< The file that says which tensors there are.
  std::vector<ModelFile> files_;
  std::map<std::string, Entry> entries_;
  mutable std::mutex mutex_;
  mutable std::set<std::string> known_written_;  ///< Tensors whose zeros were found harmless.
};

}  // namespace troupe::hub
