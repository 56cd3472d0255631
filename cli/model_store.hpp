#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "speech/named_model.hpp"

namespace troupe::cli {

/// What `troupe models rm` calls all of the packed weights.
inline constexpr const char* packed_weights_name = "packed";

/// A model that has a name, and what this machine has of it.
struct StoredModel : speech::NamedModel {
  std::vector<std::filesystem::path> files;
  std::set<std::filesystem::path> packed_files;

  const std::string& name() const { return names.front(); }
  bool is_cached() const { return !files.empty(); }
};

/// The Hugging Face cache and the folder of packed weights, as they were when it was made.
class ModelStore {
 public:
  ModelStore();

  const std::filesystem::path& cache() const { return cache_; }
  const std::filesystem::path& packed_folder() const { return packed_folder_; }
  std::span<const StoredModel> models() const { return models_; }
  /// Also those of models in the user's own folders.
  std::span<const std::filesystem::path> packed_files() const { return packed_files_; }

  /// Null for a name that no model has.
  const StoredModel* find(const std::string& name) const;

  // These return the bytes that they freed, and throw as `hub::remove_cached` does.
  /// With its packed weights, unless another cached model has the same.
  std::uint64_t remove(const StoredModel& model);
  std::uint64_t remove_packed_files() const;

 private:
  std::filesystem::path cache_;
  std::filesystem::path packed_folder_;
  std::vector<std::filesystem::path> packed_files_;
  std::vector<StoredModel> models_;
};

}  // namespace troupe::cli
